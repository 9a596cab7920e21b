"""Facts, groups and the chance to be beaten, against a second reading from the reference's positions."""

import functools
import itertools
import random

import pytest
import reference
from helpers import flags, lines

import onda_sim
from onda_sim import PASS, Action, Cards, Game, InputError
from onda_sim.formats.rules import Rules
from onda_sim.view.cards import SUITED_RUNS
from onda_sim.view.conditions import read_condition
from onda_sim.view.facts import FACTS

ODD = {
    "run_suits": "same",
    "values": 9,
    "play_after_turn": "optional",
    "bombs": [{"counts": [2, 1], "suits": "any"}, {"shape": "run", "length": 2, "suits": "same"}],
}


def is_group(cards, suited):
    values = sorted(map(reference.value, cards))
    is_run = values == list(range(values[0], values[0] + len(values))) and len(values) <= 4
    return len(set(values)) == 1 or (is_run and (not suited or len({card[-1] for card in cards}) == 1))


@functools.cache
def fewest(cards, suited):
    """Tries every group that holds the first card."""
    if not cards:
        return 0
    near = [card for card in cards[1:] if reference.value(card) < reference.value(cards[0]) + 4]
    groups = {(cards[0], *others) for size in range(4) for others in itertools.combinations(near, size)}
    return 1 + min(fewest(tuple(reference.without(cards, one)), suited) for one in groups if is_group(one, suited))


def groups_in(cards, suited):
    return fewest(tuple(reference.in_order(cards)), suited)


@pytest.mark.parametrize("suited", [False, True])
def test_groups_are_a_split_into_the_fewest(suited):
    rng = random.Random(1)
    for _ in range(150):
        hand = rng.sample(reference.deck({"values": rng.choice([5, 8, 15])}), rng.randrange(14))
        groups = Cards(Cards(hand).bits | (SUITED_RUNS if suited else 0)).groups()
        split = [list(map(repr, group)) for group in groups]
        assert len(groups) == len(split) == groups_in(hand, suited)
        assert sorted(sum(split, [])) == sorted(hand) and all(is_group(group, suited) for group in split)
        assert not hand or list(map(repr, groups[-1])) == split[-1]


def expected_facts(record, now, move, rules):
    position, suited = now.position(), rules["run_suits"] == "same"
    hand = position["hand"]
    after = reference.without(hand + [move["take"]] if "take" in move else hand, move.get("cards", []))
    high = (position["tide"] == "high") != (move["action"] == "turn")
    played = [move["low"] + step for step in reference.steps(move)] if "low" in move else []
    coming = rules["bombs"][("ABCDEFGH".index(position["bomb"]) + 1) % len(rules["bombs"])]

    def makes_next(cards):
        lows = range(1, rules["values"] + 1)
        return any(list(reference.ways(cards, [], coming, low, 0, coming["suits"])) for low in lows)

    distances = [rules["values"] - value if high else value - 1 for value in played]
    return {
        **{name: position[name] for name in ("tide", "bomb", "turned", "bombed")},
        **{name: move.get(name, none) for name, none in (("action", 0), ("shape", ""), ("length", 0), ("low", 0))},
        "hand_cards": len(hand),
        "jokers_left": len(position["jokers"]),
        "groups": groups_in(hand, suited),
        "leading": position["table"] is None,
        "round": record["round"],
        "shortest_hand": min(len(cards) for seat, cards in enumerate(now.hands) if seat != now.seat),
        "jokers_used": len(move.get("jokers", [])),
        "cards_shed": len(hand) - len(after),
        "groups_after": groups_in(after, suited),
        "from_best": min(distances, default=rules["values"]),
        "breaks_next_bomb": makes_next(hand) and not makes_next(after),
    }


@pytest.mark.slow
@pytest.mark.parametrize("changes", [{}, ODD])
def test_decision_rows_hold_the_facts(onda, changes):
    rules = reference.DEFAULTS | changes
    records = lines(onda("replay", "--players", "random,greedy,random", "--games", 6, "--json", *flags(changes)).out)
    rows = onda_sim.play("random,greedy,random", 6, rules=changes, rows="decision", facts=True)
    assert set(FACTS) <= set(rows) and rows.breaks_next_bomb.any() and set(rows.rivals) == {1, 2}
    for row, step in zip(rows.to_dict("records"), reference.walk(records, rules), strict=True):
        expected = expected_facts(*step, rules)
        assert {name: row[name] for name in expected} == expected


def following_positions(players, rules, count):
    game, rng = Game(players, 3, rules), random.Random(2)
    while count:
        if game.over:
            game = Game(players, rng.randrange(10**6), rules)
        move = rng.choice(game.choices())
        if not game.choosing_jokers and move.length:
            count -= 1
            yield game.view(), move
        game.step(move)


def beats(hand, move, view, rules):
    high = (view.tide == 1) != (move.action == Action.TURN)
    position = {"hand": hand, "jokers": [], "table": move.to_json(), "tide": "high" if high else "low", "bomb": "A"}
    return len(reference.legal_moves({**position, "turned": True, "bombed": True}, rules)) > 1


@pytest.mark.parametrize("changes", [{"values": 4, "hand_size": 6}, {**ODD, "values": 4, "hand_size": 6}])
def test_the_chance_to_be_beaten_by_one_opponent_is_exact(changes):
    rules, seen = reference.DEFAULTS | changes, set()
    for view, move in following_positions(2, changes, 25):
        shown, unseen = (list(map(repr, cards)) for cards in (view.others[0].shown, view.unseen))
        hands = list(itertools.combinations(unseen, view.others[0].hand_size - len(shown)))
        verdicts = {hand: beats([*hand, *shown], move, view, rules) for hand in set(hands)}
        assert view.chance_beaten(move) == pytest.approx(sum(map(verdicts.get, hands)) / len(hands))
        seen.add(move.shape)
    assert len(seen) >= 3 and view.chance_beaten(PASS) == 1


CONDITIONS = [
    "action == 'turn' and hand_cards > 5",
    "not (leading or 2 < length <= 3) and tide != 'low'",
    "shape in ['set', 'run'] or bomb not in ('A', 'B')",
    "groups - groups_after + -1 >= jokers_used",
    "'pass' == action or (not jokers_used) + leading == 2",
]


@pytest.mark.parametrize("text", CONDITIONS)
def test_a_condition_means_what_it_would_in_python(text):
    condition, found = read_condition(text, Rules()), set()
    for view, move in following_positions(3, {}, 60):
        found.add(fits := condition.fits(view._observation, move))
        facts = {name: fact.value_of(int(fact.function(view._observation, move))) for name, fact in FACTS.items()}
        assert fits == bool(eval(text, facts))
    assert found == {True, False}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("hand_card > 5", "Did you mean 'hand_cards'"),
        ("action == 'trun'", "Did you mean 'turn'"),
        ("action in ['bomb', 'Turn']", "Did you mean 'turn'"),
        ("bomb == 'a'", "Did you mean 'A'"),
        ("bomb == 'G'", "never 'G'"),
        ("action == turn", "put it in quotes"),
        ("action = 'turn'", "Equality is =="),
        ("action", "is a word"),
        ("action == 2", "is a word"),
        ("action < 'turn'", "is a word"),
        ("hand_cards == 'five'", "needs one of these facts"),
        ("hand_cards > 2.5", "not allowed"),
        ("hand_cards * 2 > 3", "not allowed"),
        ("__import__('os').getcwd()", "not allowed"),
        ("hand_cards.real", "not allowed"),
        ("hand_cards in 5", "needs a list"),
        ("leading is True", "in place of `is`"),
        ("hand_cards > 99999999999999999999", "at most"),
        ("(" * 400 + "1" + ")" * 400, "cannot be read"),
        ("-" * 990 + "1", "deeply|too many"),
        ("leading or " * 200 + "leading", "1,000 characters"),
        (" ", "expected a condition"),
    ],
)
def test_anything_else_is_bad_input(text, said):
    with pytest.raises(InputError, match=said):
        read_condition(text, Rules())


def test_a_condition_has_words_for_a_card_player():
    words = read_condition("action == 'turn' and hand_cards > 5 and not turned", Rules()).words()
    assert words == "it turns the tide and you hold at least 6 cards and nobody has turned in this trick"


def test_cards_and_moves_compare_with_anything_and_count_copies():
    game = Game(2, 1)
    assert (game.choices()[0] == None) is False and PASS not in (None, 0, "pass")  # noqa: E711
    cards = Cards("7a 7a 7b 9a")
    assert [cards.count(card) for card in cards] == [2, 2, 1, 1] and cards.count(7) == 3
