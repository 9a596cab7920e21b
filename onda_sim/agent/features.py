"""What `expert` notices: about the decision, about the position after each choice, and about each possible joker.

A feature is declared once, with the size of each of its parts, and owns a row of weights for each combination of their
levels. A level past the last counts as the last. A value's *rank* is its distance from the best value under a tide.
"""

import math
from typing import NamedTuple

import numpy as np

from ..game.cards import LANE, value_of
from ..game.formations import Tide, better_lows
from ..game.moves import Action
from ..game.patterns import Shape
from ..jit.declare import hot
from ..jit.primitives import select
from ..view.cards import Card, Cards, Values
from ..view.moves import Move
from ..view.public import Bomb, Seat
from ..view.view import View
from .network import Rows, feature_row


class FeatureTable:
    """Hands out rows. `layout` is stored with the weights, so that weights for other features are refused."""

    def __init__(self) -> None:
        self.layout: dict[str, dict[str, int]] = {}
        self.rows = 0

    def add(self, name: str, **sizes: int) -> tuple[int, ...]:
        if name in self.layout:
            raise ValueError(f"the feature {name} is declared twice")
        self.layout[name], first = sizes, self.rows
        self.rows += math.prod(sizes.values())
        return first, *sizes.values()


PLUG_IN = True  # compiled along with the strategy that calls it, whose parameters it may read
LAYING = 4  # the action of laying down jokers, after the four kinds of move
PATTERNS = 8  # nothing, a single, sets of 2 to 4, runs of 2 to 4
NO_RANK = 15
NO_SEAT = -1
FOR_POINTS, LAST_ROUND, EARLY = 0, 1, 3  # a stage is the number of rounds left

NETWORK = FeatureTable()
# The decision, which all its choices share
OPPONENT = NETWORK.add("opponent", place=6, cards=11, jokers=3, role=3)
THREAT = NETWORK.add("threat", cards=7, jokers=3, role=3, players=4)
SHOWN = NETWORK.add("shown", cards=3, rank=9)
TIDE_SETTER = NETWORK.add("tide_setter", who=4, tide=2, this_trick=2, shortest=4)
UNSEEN = NETWORK.add("unseen", best=10, worst=10)
BOMB_CARDS = NETWORK.add("bomb_cards", pattern=PATTERNS, suited=2, next_pattern=PATTERNS, stays=2)
RULES = NETWORK.add("rules", jokers_a_play=3, joker_penalty=4, turns=3)
STANDING = NETWORK.add("standing", stage=4, lead=13)
OUT_NOW = NETWORK.add("out_now", lead=10, leader_cards=6)
RIVAL = NETWORK.add("rival", stage=4, lead=5, cards=5, role=3)
# The cards that a choice leaves
WORST_VALUES = NETWORK.add("worst_values", copies=243)
MIDDLE_VALUES = NETWORK.add("middle_values", copies=243)
BEST_VALUES = NETWORK.add("best_values", copies=243)
PLAN = NETWORK.add("plan", plays=10, cards=16)
WILD_PLAN = NETWORK.add("wild_plan", plays=7, jokers=4, gaps=3, leaves_trick=2)
SHORT_RUNS = NETWORK.add("short_runs", rank=8, turned_rank=8, count=3)
LONG_RUNS = NETWORK.add("long_runs", rank=8, turned_rank=8, of_four=2)
SETS = NETWORK.add("sets", rank=8, turned_rank=8, of_three=3)
LOOSE = NETWORK.add("loose", count=5, rank=8, turned_rank=4)
WINNERS = NETWORK.add("winners", count=4, turned_count=4, plays=6)
JOKER_FACES = NETWORK.add("joker_faces", rank=8, turned_rank=16)
JOKER_FIT = NETWORK.add("joker_fit", in_runs=3, in_sets=3, with_loose=3, turned=2)
FIRST_BOMB = NETWORK.add("first_bomb", pattern=PATTERNS, reach=4, rank=4, this_trick=2)
LATER_BOMBS = NETWORK.add("later_bombs", second=5, third=5, plays=5)
FINISH = NETWORK.add("finish", pattern=PATTERNS, spare_jokers=3, table=3, leaves_trick=2)
SAFETY = NETWORK.add("safety", lead=10, shortest=4)
# The choice itself, and the trick after it
MOVE = NETWORK.add("move", action=5, pattern=PATTERNS, jokers=3, leading=2)
HEIGHT = NETWORK.add("height", pattern=PATTERNS, rank=15, turned=2)
RIVALS = NETWORK.add("rivals", pattern=PATTERNS, count=7, again=4)
RISK = NETWORK.add("risk", length=4, rank=4, opposing_jokers=5, turned=2, bombed=2)
TRICK = NETWORK.add("trick", action=5, opponents=5, turned=2, bombed=2, unbeaten=2)
BLOCK = NETWORK.add("block", leaves_trick=2, pattern=PATTERNS, shortest=6, passed_on_it=3)
# A first glance at a move, which picks the few that are rated in full
GLANCE_WORST = NETWORK.add("glance_worst", copies=243)
GLANCE_MIDDLE = NETWORK.add("glance_middle", copies=243)
GLANCE_BEST = NETWORK.add("glance_best", copies=243)
GLANCE_PLAN = NETWORK.add("glance_plan", plays=7, cards=11, jokers=3)
GLANCE_MOVE = NETWORK.add("glance_move", action=4, pattern=PATTERNS, jokers=2, leading=2, bombed=2)
GLANCE_HEIGHT = NETWORK.add("glance_height", length=3, rank=15, turned=2)
# The gates, which say how much each unit counts
TABLE_GATE = NETWORK.add("table_gate", players=4, opponents_in_trick=5)
THREAT_GATE = NETWORK.add("threat_gate", cards=8, role=3)
STANDING_GATE = NETWORK.add("standing_gate", stage=4, lead=7)
CHOICE_GATE = NETWORK.add("choice_gate", action=5, plays=6, tide=2)
GLANCE_GATE = NETWORK.add("glance_gate", action=4, plays=6, tide=2)

SCREEN = FeatureTable()  # one number a row: how likely a dealt card is to be laid down
NEARBY = SCREEN.add("nearby", copies=243)
OWN_CARD = SCREEN.add("own_card", rank=15, suited_neighbours=3, twin=2, company=2)


def _packed_copies(values: int, tide: int) -> int:
    """A byte each for the worst, the middle and the best five values: a number in base 3, the best value first."""
    from_worst = f"{values:015b}"[:: -1 if tide == Tide.HIGH else 1]
    return sum(int(from_worst[5 * part : 5 * part + 5][::-1], 3) << 8 * part for part in range(3))


def _pattern(shape: int, length: int) -> int:
    """A bomb that is no ordinary formation counts as a run of 4."""
    if length > 4 or shape > Shape.RUN:
        return PATTERNS - 1
    return length + 3 * (shape == Shape.RUN)


# By tide, for the lower and then the upper byte of a set of values. The entries of the two bytes add up.
_BYTES = [byte << shift & LANE for shift in (0, 8) for byte in range(256)]
COPIES = np.array([_packed_copies(values, tide) for tide in Tide for values in _BYTES], np.int32)
PATTERN_OF = np.array([_pattern(shape, length) for shape in Shape for length in range(8)], np.uint8)
EACH_SEAT = 0x0001_0001_0001_0001  # `Scene.passes` has 16 bits for each opponent


class Scene(NamedTuple):
    """What the choices of one decision have in common."""

    unseen: Cards
    shortest: int  # the fewest cards of any opponent
    shortest_seat: int
    shortest_in_trick: int
    jokers_in_trick: int
    passes: int  # for each opponent in the trick, a bit for each tide and pattern on which it has passed
    tide_setter: int  # the seat that turned last
    holder: int  # the seat whose cards lie on the table
    stage: int
    lead: int  # over the best of the others' scores
    leader_seat: int
    lead_if_out: int  # the same, if the round ended now with the player out
    lead_if_caught: int  # and with the shortest hand out, before the player's own loss


def pattern_of(shape: int, length: int) -> int:
    """Here and below, a mask that changes nothing tells LLVM a range, so that bounds checks and clamps drop out."""
    return int(PATTERN_OF[8 * shape + length & 31]) & 7


def rank_of(lows: Values, tide: int, highest_low: int) -> int:
    """The rank of the best of some lows. A mark at `NO_RANK` stands behind them, and is found if there are none."""
    from_top = 16 - Values((lows.bits << 16 - highest_low | 1) & 0xFFFF).highest
    from_bottom = Values(lows.bits | 1 << NO_RANK).lowest - 1
    return select(tide, from_top, from_bottom)


def beside(values: Values) -> Values:
    return Values(values.bits << 1 | values.bits >> 1)


def copies_by_five(once: int, twice: int, tide: int) -> tuple[int, int, int]:
    """None, one or more cards, for each of the worst, the middle and the best five of fifteen values.

    Each is below 243, so it picks a feature's row without `feature_row`'s clamp.
    """
    lower, upper = 512 * (tide & 1), 512 * (tide & 1) + 256
    copies = int(COPIES[lower + (once & 255)]) + int(COPIES[upper + (once >> 8 & 255)])
    copies += int(COPIES[lower + (twice & 255)]) + int(COPIES[upper + (twice >> 8 & 255)])
    return copies & 255, copies >> 8 & 255, copies >> 16 & 255


def copies_of_values(hand: Cards, tide: int, top: int) -> tuple[int, int, int]:
    """In a small deck, the worst values are missing."""
    missing = (15 - top) * tide
    return copies_by_five(hand.values().bits << missing, hand.values(at_least=2).bits << missing, tide)


def read_history(view: View) -> tuple[int, int]:
    """The passes so far, and the seat that turned last."""
    passes, pattern, turns, tide_setter = 0, 0, 0, NO_SEAT
    for past in view.history:
        turns ^= past.action == Action.TURN
        tide_setter = past.seat if past.action == Action.TURN else tide_setter
        pattern = select(past.length, pattern_of(past.shape, past.length), pattern)
        passed = (past.action == Action.PASS) & (past.seat != view.seat)
        passes |= int(passed) << (16 * (past.seat - (past.seat > view.seat)) + 8 * turns + pattern & 63)
    # They were filed by the number of turns, and the round may have begun at either tide.
    swapped = (passes & 255 * EACH_SEAT) << 8 | passes >> 8 & 255 * EACH_SEAT
    return select(turns ^ view.tide, swapped, passes), tide_setter


def scene_of(view: View, to_win: bool) -> Scene:
    shortest, shortest_seat, shortest_in_trick, jokers_in_trick = 99, 0, 99, 0
    best_score, leader_seat, best_total, holder, in_trick = -9999, 0, -9999, NO_SEAT, 0
    for other in view.others:
        if other.hand_size < shortest:
            shortest, shortest_seat = other.hand_size, other.seat
        shortest_in_trick = min(shortest_in_trick, other.hand_size + 99 * other.passed)
        jokers_in_trick += select(other.passed, 0, other.jokers_left)
        holder = select(other.passed, holder, other.seat)
        in_trick |= select(other.passed, 0, 0xFFFF << 16 * (other.seat - (other.seat > view.seat)))
        if other.score > best_score:
            best_score, leader_seat = other.score, other.seat
        best_total = max(best_total, other.score - other.hand_size - view.rules.joker_penalty * other.jokers_left)
    passes, tide_setter = read_history(view)
    return Scene(
        view.unseen,
        shortest,
        shortest_seat,
        shortest_in_trick,
        jokers_in_trick,
        passes & in_trick,
        tide_setter,
        NO_SEAT if view.leading else holder,
        min(view.rules.rounds - view.round, EARLY) if to_win else FOR_POINTS,
        view.score - best_score if to_win else 0,
        leader_seat,
        view.score - best_total,
        view.score - max(best_total, view.player(shortest_seat).score),
    )


def role_of(other: Seat, scene: Scene) -> int:
    """0 if still to play in this trick, 1 if passed, and 2 for whoever holds it."""
    return other.passed + 2 * (other.seat == scene.holder)


def opponent_row(view: View, scene: Scene, place: int) -> int:
    """By place after the player. A lone opponent, and an empty place, have rows of their own."""
    if place >= len(view.others):
        return feature_row(OPPONENT, 5, 0, 0, 0)
    other = view.others[place]
    return feature_row(
        OPPONENT, place if len(view.others) > 1 else 4, other.hand_size, other.jokers_left, role_of(other, scene)
    )


def decision_rows(view: View, scene: Scene) -> Rows:
    rules, threat, bomb, coming = view.rules, view.player(scene.shortest_seat), view.bomb, view.coming_bomb(1)
    highest = len(scene.unseen.with_values(Values(7 << max(rules.values - 3, 0))))
    lowest = len(scene.unseen.with_values(Values(7)))
    leader, setter, scored = view.player(scene.leader_seat), scene.tide_setter, scene.stage != FOR_POINTS
    who_set = select(setter == NO_SEAT, 0, select(setter == view.seat, 1, 2 + (setter == threat.seat)))
    high, last = view.tide == Tide.HIGH, scene.stage == LAST_ROUND
    return (
        opponent_row(view, scene, 0),
        opponent_row(view, scene, 1),
        opponent_row(view, scene, 2),
        opponent_row(view, scene, 3),
        feature_row(THREAT, threat.hand_size - 1, threat.jokers_left, role_of(threat, scene), rules.players - 2),
        feature_row(SHOWN, threat.hand_size - 1, (rank_of(threat.shown.values(), view.tide, rules.values) + 1) >> 1),
        feature_row(TIDE_SETTER, who_set, high, view.turned, (threat.hand_size - 1) >> 1),
        feature_row(UNSEEN, select(high, highest, lowest) - 3, select(high, lowest, highest) - 3),
        feature_row(
            BOMB_CARDS,
            pattern_of(bomb.shape, bomb.length),
            bomb.same_suit,
            pattern_of(coming.shape, coming.length),
            rules.bombs_rotate_when_played,
        ),
        feature_row(RULES, rules.max_jokers_per_play, rules.joker_penalty, rules.turns * (1 + rules.jokers_after_turn)),
        feature_row(STANDING, scene.stage, (scene.lead + 15) >> 1),
        feature_row(OUT_NOW, max(scene.lead_if_out + 12, 2) >> 1 if last else 0, (leader.hand_size - 1) * last),
        feature_row(
            RIVAL,
            scene.stage,
            (scene.lead + 12) // 5,
            ((leader.hand_size - 1) >> 1) * scored,
            role_of(leader, scene) * scored,
        ),
    )


def decision_gates(view: View, scene: Scene) -> Rows:
    return (
        feature_row(TABLE_GATE, view.rules.players - 2, 0 if view.leading else view.opponents_in_trick),
        feature_row(THREAT_GATE, scene.shortest - 1, role_of(view.player(scene.shortest_seat), scene)),
        feature_row(STANDING_GATE, scene.stage, (scene.lead + 17) >> 2),
    )


def gaps_to_fill(hand: Cards) -> int:
    """The places where one joker joins two plays into one run: 4 _ 6, or 4 5 _ 7."""
    held = hand.values().bits
    alone = held & ~hand.values(at_least=2).bits
    too_long = held << 2 & (held >> 2 | held << 3) | held >> 2 & held >> 3
    return len(Values(alone << 1 & alone >> 1 & ~held & ~too_long))


def last_play(hand: Cards, jokers: int) -> tuple[int, int]:
    """The pattern that sheds the whole hand at once, or 0, and the jokers that it leaves."""
    held = hand.values()
    if len(hand) > 4 or not held:
        return 0, 0
    if len(held) == 1:
        return len(hand), jokers
    span = held.highest - held.lowest + 1
    if len(held) == len(hand) and span <= min(len(hand) + jokers, 4):
        return span + 3, jokers - (span - len(hand))
    return 0, 0


@hot
def bomb_reach(bomb: Bomb, hand: Cards, jokers: int, plain: Values) -> int:
    """0 if the bomb is out of reach, 1 with a joker, 2 without, and 3 if it would shed the whole hand."""
    short = bomb.length - len(hand)
    sheds_all = 0 <= short <= jokers
    if sheds_all and bomb.lows(hand, short):
        return 3
    if plain:
        return 2
    return int(jokers > 0 and (bomb.length <= 2 or bool(bomb.lows(hand, 1))))


@hot
def bomb_in_hand(bomb: Bomb, hand: Cards) -> int:
    return bomb.length * bool(bomb.lows(hand))


@hot
def choice_rows(view: View, scene: Scene, hand: Cards, jokers: Cards, action: int, move: Move) -> tuple[Rows, int]:
    """The rows, and the gate's row, for a choice that leaves `hand` and `jokers`."""
    rules, top, laying = view.rules, view.rules.values, action == LAYING
    tide = view.tide ^ (action == Action.TURN)
    turned, bombed = view.turned | (action == Action.TURN), view.bombed | (action == Action.BOMB)
    leaves = (move.length == 0) & (not laying)

    held, twice, loose, faces = hand.values(), hand.values(at_least=2), hand.loose().values(), jokers.values()
    runs_of_2 = hand.formations(Shape.RUN, 2)
    runs_of_3 = Values(runs_of_2.bits & runs_of_2.bits >> 1)
    plays, wild = hand.plays_needed(), min(len(jokers), rules.max_jokers_per_play)
    worst, middle, best = copies_of_values(hand, tide, top)
    unseen = scene.unseen.values()
    high_winners = len(hand.with_values(held.above((unseen | Values(1)).highest - 1)))
    low_winners = len(hand.with_values(held.below((unseen | Values(1 << 14)).lowest + 1)))

    lying = view.table
    pattern = select(leaves, pattern_of(lying.shape, lying.length), pattern_of(move.shape, move.length))
    low = select(leaves, lying.low, move.low)
    shape = Shape.RUN if pattern > 4 else Shape.SET if pattern > 1 else Shape.SINGLE
    length = max(pattern - 3 * (pattern > 4), 1)
    rank = select(tide, top - low - (length - 1) * (pattern > 4), low - 1)
    beating, beating_if_turned = Values(better_lows(low, tide)), Values(better_lows(low, 1 - tide))
    rivals, own = len(scene.unseen.formations(shape, length) & beating), hand.formations(shape, length)
    again = 2 * bool(own & beating) + bool(own & beating_if_turned)
    passed_on_it = len(Values(scene.passes >> 8 * tide + pattern & EACH_SEAT))
    finish, spare = last_play(hand, wild)

    this_trick = not (bombed | leaves)
    used_up = action == Action.BOMB if rules.bombs_rotate_when_played else not this_trick
    bomb = view.coming_bomb(int(used_up))
    bomb_lows = bomb.lows(hand)
    after_leader = view.seat - view.first_leader + rules.players * (view.seat < view.first_leader)
    place = after_leader if laying else view.opponents_in_trick
    safety = max(scene.lead_if_caught - len(hand) - rules.joker_penalty * len(jokers) + 6, 1)

    rows = (
        WORST_VALUES[0] + worst,
        MIDDLE_VALUES[0] + middle,
        BEST_VALUES[0] + best,
        feature_row(PLAN, plays - 1, len(hand) - 1),
        feature_row(WILD_PLAN, plays - 1, len(jokers), min(gaps_to_fill(hand), wild), leaves),
        feature_row(
            SHORT_RUNS,
            rank_of(runs_of_2, tide, top - 1) >> 1,
            rank_of(runs_of_2, 1 - tide, top - 1) >> 1,
            len(runs_of_2) - 1,
        ),
        feature_row(
            LONG_RUNS,
            rank_of(runs_of_3, tide, top - 2) >> 1,
            rank_of(runs_of_3, 1 - tide, top - 2) >> 1,
            runs_of_3.bits & runs_of_3.bits >> 1 != 0,
        ),
        feature_row(
            SETS, rank_of(twice, tide, top) >> 1, rank_of(twice, 1 - tide, top) >> 1, len(hand.values(at_least=3))
        ),
        feature_row(LOOSE, len(loose), rank_of(loose, tide, top) >> 1, rank_of(loose, 1 - tide, top) >> 2),
        feature_row(WINNERS, high_winners if tide else low_winners, low_winners if tide else high_winners, plays - 1),
        feature_row(JOKER_FACES, rank_of(faces, tide, top) >> 1, rank_of(faces, 1 - tide, top)),
        feature_row(
            JOKER_FIT,
            len(faces & beside(held)),
            len(faces & held),
            len(faces & (beside(loose) | loose)),
            turned & (not leaves),
        ),
        feature_row(
            FIRST_BOMB,
            pattern_of(bomb.shape, bomb.length),
            bomb_reach(bomb, hand, wild, bomb_lows),
            rank_of(bomb_lows, tide, top) >> 2,
            this_trick,
        ),
        feature_row(
            LATER_BOMBS,
            bomb_in_hand(view.coming_bomb(used_up + 1), hand),
            bomb_in_hand(view.coming_bomb(2), hand) if laying else 0,
            plays - 1,
        ),
        feature_row(FINISH, finish, spare, int(finish == pattern) + (0 <= length - len(hand) <= wild), leaves),
        feature_row(SAFETY, safety if scene.stage == LAST_ROUND else 0, (scene.shortest - 1) >> 1),
        feature_row(MOVE, action, pattern, move.jokers_used, view.leading),
        feature_row(HEIGHT, pattern, 0 if laying else rank, turned),
        feature_row(RIVALS, pattern, 0 if laying else rivals, again),
        feature_row(RISK, length - 1, (rank + 3) >> 2, 0 if leaves else scene.jokers_in_trick, turned, bombed),
        feature_row(TRICK, action, place, turned, bombed, rivals == 0),
        feature_row(BLOCK, leaves, pattern, scene.shortest_in_trick - 1, passed_on_it),
    )
    return rows, feature_row(CHOICE_GATE, action, plays - 1, tide)


def glance_rows(view: View, move: Move, plays: int) -> tuple[Rows, int]:
    """Like `choice_rows`, from the features that cost least. `plays` is the number that the hand needs afterwards."""
    hand, turns, top = view.hand_after(move), move.action == Action.TURN, view.rules.values
    tide = view.tide ^ turns
    worst, middle, best = copies_of_values(hand, tide, top)
    highest = move.low + (move.length - 1) * (move.shape == Shape.RUN)
    rows = (
        GLANCE_WORST[0] + worst,
        GLANCE_MIDDLE[0] + middle,
        GLANCE_BEST[0] + best,
        feature_row(GLANCE_PLAN, plays - 1, len(hand) - 1, view.jokers_left - move.jokers_used - turns),
        feature_row(
            GLANCE_MOVE,
            move.action & 3,
            pattern_of(move.shape, move.length),
            move.jokers_used,
            view.leading,
            view.bombed,
        ),
        feature_row(GLANCE_HEIGHT, move.length - 1, select(tide, top - highest, move.low - 1), view.turned | turns),
    )
    return rows, feature_row(GLANCE_GATE, move.action & 3, plays - 1, tide)


def screen_rows(view: View, card: Card) -> tuple[int, int]:
    hand, value = view.hand, value_of(card.bits)
    suited = hand.of_suit(card.suit)
    rank = select(view.tide, view.rules.values - value, value - 1)
    once, twice = hand.values().bits << 8 >> value, hand.values(at_least=2).bits << 8 >> value
    _, nearby, _ = copies_by_five(once, twice, view.tide)  # the card's value is now the eighth
    return (
        NEARBY[0] + nearby,
        feature_row(
            OWN_CARD,
            rank,
            len(suited.values() & Values(5 << value >> 2)),
            suited.count(value) - 1,
            hand.count(value) > 2,
        ),
    )
