"""A second reading of the rules: plain, slow, and sharing nothing with the engine. Positions and moves are JSON."""

import copy
import itertools
from collections import Counter

DEFAULTS = {
    "hand_size": 12,
    "values": 15,
    "jokers": 2,
    "max_jokers_per_play": 3,
    "jokers_after_turn": False,
    "bomb_rotation": "every_trick",
    "bombs": [
        {"shape": "run", "length": 2, "suits": "same"},
        {"shape": "set", "length": 2, "suits": "same"},
        {"shape": "run", "length": 3, "suits": "same"},
        {"shape": "set", "length": 3, "suits": "any"},
        {"shape": "run", "length": 4, "suits": "any"},
        {"shape": "set", "length": 4, "suits": "any"},
    ],
    "turns": True,
    "joker_penalty": 1,
    "new_round": "reset",
    "first_leader": "rotate",
    "rounds": 4,
    "card_penalty": 1,
    "out_bonus": 0,
    "run_suits": "any",
    "all_joker_plays": True,
    "play_after_turn": "required",
    "max_jokers_per_bomb": "as_play",
}
PATTERNS = [("single", 1), *((shape, length) for shape in ("set", "run") for length in (2, 3, 4))]
PASS = {"action": "pass"}


def value(card):
    return int(card[:-1])


def in_order(cards):
    return sorted(cards, key=lambda card: (value(card), card[-1]))


def deck(rules):
    return [f"{number}{suit}" for number in range(1, rules["values"] + 1) for suit in "aabb"]


def without(cards, gone):
    rest = list(cards)
    for card in gone:
        rest.remove(card)
    return rest


def hand_size(rules, players):
    size = rules["hand_size"]
    return size if isinstance(size, int) else size.get(str(players), 12)


def rounds_of(rules, players):
    count = rules["rounds"]
    return count if isinstance(count, int) else count.get(str(players), 4)


def steps(pattern):
    """How far above the low each of a pattern's cards lies."""
    if "counts" in pattern:
        return [step for step, count in enumerate(pattern["counts"]) for _ in range(count)]
    return list(range(pattern["length"])) if pattern["shape"] == "run" else [0] * pattern["length"]


def described(pattern):
    above = steps(pattern)
    if set(above) == {0}:
        return {"shape": "set" if len(above) > 1 else "single", "length": len(above)}
    if above == list(range(len(above))):
        return {"shape": "run", "length": len(above)}
    return {"shape": "pattern", "length": len(above), "counts": pattern["counts"]}


def suits_allowed(suits, shape, rule):
    if rule in ("same", "a", "b"):
        return len(set(suits)) == 1 and rule in ("same", suits[0])
    if rule == "alternating" and shape == "run":
        return all(one != two for one, two in itertools.pairwise(suits))
    return rule == "any" or abs(suits.count("a") - suits.count("b")) <= 1


def ways(hand, jokers, pattern, low, most_jokers, suit_rule="any"):
    """Each distinct (hand cards, jokers): declare a suit for every place, and fill any of them with jokers."""
    values, shape = [low + step for step in steps(pattern)], described(pattern)["shape"]
    if (Counter(values) - Counter(map(value, hand))).total() > len(jokers):
        return []
    found = set()
    for suits in itertools.product("ab", repeat=len(values)):
        if suits_allowed(suits, shape, suit_rule):
            faces = [f"{number}{suit}" for number, suit in zip(values, suits, strict=True)]
            for wild in range(min(most_jokers, len(jokers), len(values)) + 1):
                for cards in itertools.combinations(faces, len(values) - wild):
                    if all(cards.count(card) <= hand.count(card) for card in cards):
                        found |= {
                            (tuple(in_order(cards)), spent) for spent in itertools.combinations(in_order(jokers), wild)
                        }
    return sorted(found)


def legal_moves(position, rules):
    hand, jokers, table, most = position["hand"], position["jokers"], position["table"], rules["max_jokers_per_play"]

    def moves(action, pattern, wanted, hand=hand, jokers=jokers, most=most, **more):
        formation = described(pattern)
        suit_rule = rules["run_suits"] if formation["shape"] == "run" else "any"
        suit_rule = pattern["suits"] if action == "bomb" else suit_rule
        return [
            {"action": action, **formation, "low": low, "cards": list(cards), "jokers": list(spent), **more}
            for low in range(1, rules["values"] + 1 - max(steps(pattern)))
            if wanted(low)
            for cards, spent in ways(hand, jokers, pattern, low, most, suit_rule)
            if cards or rules["all_joker_plays"]
        ]

    if table is None:
        return [move for shape, length in PATTERNS for move in moves("play", {"shape": shape, "length": length}, bool)]

    def beats(high):
        return lambda low: low > table["low"] if high else low < table["low"]

    high = position["tide"] == "high"
    found = [PASS, *moves("play", table, beats(high))]
    if rules["turns"] and not position["turned"]:
        for take in sorted(set(jokers)):
            wild = most if rules["jokers_after_turn"] else 0
            found += moves("turn", table, beats(not high), [*hand, take], without(jokers, [take]), wild, take=take)
            if rules["play_after_turn"] == "optional":
                found.append({"action": "turn", "take": take})
    if rules["bombs"] and not position["bombed"]:
        bomb = rules["bombs"]["ABCDEFGH".index(position["bomb"])]
        wild = most if rules["max_jokers_per_bomb"] == "as_play" else rules["max_jokers_per_bomb"]
        found += moves("bomb", bomb, lambda low: low in bomb.get("lows", [low]), most=wild)
    return found


def key(move):
    return repr(sorted((name, part) for name, part in move.items() if name != "seat"))


def humblest(moves, position):
    """The fewest jokers, then the weakest; suit a first and the lowest jokers."""
    return min(
        moves, key=lambda move: (len(move.get("jokers", [])), weakness(move, position), ties(move)), default=None
    )


def weakness(move, position):
    if move == PASS:
        return -99
    if "low" not in move:
        return 99
    return move["low"] if (position["tide"] == "high") != (move["action"] == "turn") else -move["low"]


def face(card):
    return value(card), card[-1]


def ties(move):
    if "low" not in move:
        return ()
    starts_with_b = [card[-1] for card in move["cards"]]
    return len(move["jokers"]), move["shape"] == "run", starts_with_b, list(map(face, move["jokers"]))


def greedy(position, moves):
    """Among `moves`; None if greedy has no answer there."""

    def weakest(action, wanted):
        found = [move for move in moves if move["action"] == action and "low" in move and wanted(move)]
        return min(
            found, key=lambda move: (face(move.get("take", "0a")), weakness(move, position), ties(move)), default=None
        )

    if position["table"] is None:
        longest = max(move["length"] for move in moves if not move["jokers"])
        return weakest("play", lambda move: not move["jokers"] and move["length"] == longest)
    return (
        weakest("play", lambda move: not move["jokers"])
        or weakest("bomb", lambda move: not move["jokers"])
        or weakest("turn", bool)
        or weakest("play", lambda move: len(move["jokers"]) == 1 and move["cards"])
        or (PASS if PASS in moves else None)
    )


class Round:
    def __init__(self, rules, deal, jokers, leader, tide="high", bomb=0):
        self.rules, self.players = rules, len(deal)
        self.hands = [without(cards, laid) for cards, laid in zip(deal, jokers, strict=True)]
        self.jokers = [list(laid) for laid in jokers]
        self.seat, self.tide, self.bomb, self.seen, self.over = leader, tide, bomb, [], False
        self.clear()

    def clear(self):
        self.table, self.turned, self.bombed, self.passed = None, False, False, set()

    def copy(self):
        return copy.deepcopy(self, {id(self.rules): self.rules})

    def position(self):
        return {
            "hand": in_order(self.hands[self.seat]),
            "jokers": in_order(self.jokers[self.seat]),
            "table": self.table,
            "tide": self.tide,
            "bomb": "ABCDEFGH"[self.bomb] if self.rules["bombs"] else None,
            "turned": self.turned,
            "bombed": self.bombed,
        }

    def moves(self):
        return legal_moves(self.position(), self.rules)

    def rotate_bombs(self, when):
        if self.rules["bombs"] and self.rules["bomb_rotation"] == when:
            self.bomb = (self.bomb + 1) % len(self.rules["bombs"])

    def make(self, move):
        seat = self.seat
        if move["action"] == "turn":
            self.jokers[seat].remove(move["take"])
            self.hands[seat].append(move["take"])
            self.tide, self.turned = {"high": "low", "low": "high"}[self.tide], True
        if "low" not in move:
            self.passed.add(seat)
        else:
            if move["action"] == "bomb":
                self.bombed = True
                self.rotate_bombs("when_played")
            self.hands[seat] = without(self.hands[seat], move["cards"])
            self.jokers[seat] = without(self.jokers[seat], move["jokers"])
            self.seen += move["cards"]
            self.table, self.last = described(move) | {"low": move["low"]}, seat
            self.over = not self.hands[seat]
        if len(self.passed) == self.players - 1:
            self.seat = self.last
            self.clear()
            self.rotate_bombs("every_trick")
        elif not self.over:
            later = [(seat + step) % self.players for step in range(1, self.players)]
            self.seat = next(other for other in later if other not in self.passed)
        return self

    def scores(self):
        def cost(card):
            penalty = self.rules["card_penalty"]
            return (
                value(card) if penalty == "value" else penalty if isinstance(penalty, int) else penalty[value(card) - 1]
            )

        return [
            -sum(map(cost, hand)) - self.rules["joker_penalty"] * len(laid) if hand else self.rules["out_bonus"]
            for hand, laid in zip(self.hands, self.jokers, strict=True)
        ]

    def margin(self, seat):
        scores = self.scores()
        return scores[seat] - (sum(scores) - scores[seat]) / (self.players - 1)

    def finish_greedily(self):
        while not self.over:
            self.make(greedy(self.position(), self.moves()))
        return self


def walk(rounds, rules):
    """Follow `onda replay --json`, checking the rules, and yield each (record, round, move) before it is made."""
    before, totals, led = None, [], 0
    for record in rounds:
        players, number = len(record["deal"]), record["round"]
        assert number < rounds_of(rules, players)
        assert all(len(cards) == hand_size(rules, players) for cards in record["deal"])
        assert all(len(cards) == rules["jokers"] for cards in record["jokers"])
        assert not Counter(sum(record["deal"], [])) - Counter(deck(rules))
        leader = before.seat if number and rules["first_leader"] == "winner" else number % players
        totals = [one + two for one, two in zip(totals, before.scores(), strict=True)] if number else [0] * players
        if number and rules["first_leader"] == "loser":
            leader = min(((led + step) % players for step in range(1, players + 1)), key=totals.__getitem__)
        led = leader
        kept = (before.tide, before.bomb) if number and rules["new_round"] == "keep" else ()
        now = Round(rules, record["deal"], record["jokers"], leader, *kept)
        assert record["leader"] == leader
        for move in record["moves"]:
            assert not now.over and move["seat"] == now.seat
            yield record, now, {name: part for name, part in move.items() if name != "seat"}
            now.make(move)
        assert now.over and record["scores"] == now.scores()
        spent = [card for move in record["moves"] for card in move.get("jokers", [])]
        assert Counter(sum(record["deal"], [])) == Counter(sum(now.hands + now.jokers, now.seen + spent))
        before = now


def all_deals(rules):
    """Each distinct deal to two players, with its chance."""
    cards, size = deck(rules), rules["hand_size"]
    found = Counter(
        (first, second)
        for first in itertools.combinations(cards, size)
        for second in itertools.combinations(without(cards, first), size)
    )
    return {deal: count / found.total() for deal, count in found.items()}
