import itertools
import json

import numpy as np
import pytest
import reference
from helpers import flags, lines

from onda_sim import advise

SMALL = {"values": 4, "hand_size": 6}
GREEDY = ["--player", "greedy", "--opponents", "greedy"]


def exact_scores(position, move, chosen):
    """Own points and margin, over every way to give the one opponent its cards."""
    rules, (other,) = reference.DEFAULTS | SMALL, position["others"]
    unseen = reference.without(reference.deck(rules), position["hand"] + position["jokers"] + position["seen"])
    ends = []
    for hand in itertools.combinations(unseen, other["hand"]):
        for jokers in itertools.combinations(reference.without(unseen, hand), other["jokers"]):
            deal = [position["hand"] + position["jokers"], [*hand, *jokers]]
            jokers = reference.in_order(deal[1])[: len(jokers)] if chosen else jokers
            now = reference.Round(rules, deal, [position["jokers"], jokers], 0, position["tide"])
            now.table, now.last = position["table"], 1
            ends.append((now.make(move).finish_greedily().scores()[0], now.margin(0)))
    return np.mean(ends, axis=0)


@pytest.mark.parametrize("table", [None, {"shape": "single", "length": 1, "low": 2}])
@pytest.mark.parametrize("chosen", [[], ["--chosen-jokers"]])
def test_advice_equals_the_exact_values_of_an_endgame(onda, write, table, chosen):
    position = {
        "hand": ["1a", "3b", "4a"],
        "jokers": ["2a"] if table else [],
        "table": table,
        "tide": "high",
        "others": [{"hand": 2, "jokers": 1}],
        "seen": ["2b", "2b", "3a", "4b"],
    }
    file = write("end.json", json.dumps(position))
    (ranked,) = lines(onda("advise", file, "--json", *GREEDY, *chosen, *flags(SMALL)).out)
    (moves,) = lines(onda("moves", file, "--json", *flags(SMALL)).out)
    assert len(ranked) == len(moves) > 3 and [one["margin"] for one in ranked] == sorted(
        (one["margin"] for one in ranked), reverse=True
    )
    for one in ranked:
        (move,) = [move for move in moves if move.items() <= one.items()]
        score, margin = exact_scores(position, move, chosen)
        assert abs(one["margin"] - margin) <= one["margin_ci"][1] - one["margin_ci"][0] + 1e-9 < 0.15
        assert one["score"] == pytest.approx(score, abs=0.05)


def test_going_out_is_worth_exactly_what_the_others_hold():
    position = {"hand": "7a 7b", "jokers": "1a", "others": [{"hand": 5, "jokers": 2}, {"hand": 1, "jokers": 0}]}
    best = advise(position, player="greedy", opponents="greedy", games=50).iloc[0]
    assert (best.cards, best.score, best.margin, best.margin_ci) == (["7a", "7b"], 0, 4, [4, 4])


def test_flags_ask_the_same_as_a_file(onda, write):
    position = {
        "hand": ["4b", "9a"],
        "jokers": ["3a"],
        "table": {"shape": "run", "length": 2, "low": 8},
        "tide": "low",
        "others": [{"hand": 5, "jokers": 2}, {"hand": 3, "jokers": 0, "passed": True}],
        "seen": ["8a", "9b"],
    }
    typed = "--hand 9A, 4b --jokers 3a --table 8a 9b --tide LOW --others 5+2,3+0p --seen 8a 9b".split()
    common = ["--json", "--games", 200, *GREEDY]
    assert onda("advise", *typed, *common).out == onda("advise", write("one.json", json.dumps(position)), *common).out


def test_a_whole_deal_gets_each_joker_choice_once(onda):
    hand = "1a 1a 3b 4a 4b 5a 7a 9b 10a 12a 13b 15a".split()
    (ranked,) = lines(onda("advise", "--hand", *hand, "--json", *GREEDY).out)
    assert sorted(tuple(one["jokers"]) for one in ranked) == sorted(set(itertools.combinations(hand, 2)))
    assert "lay down " + " ".join(ranked[0]["jokers"]) in onda("advise", "--hand", *hand, *GREEDY).out.splitlines()[1]
