import itertools
import json
import tracemalloc

import numpy as np
import pytest
import reference
from helpers import flags, lines

from onda_sim import Game, advise
from onda_sim.coach.advice import GOALS
from onda_sim.coach.positions import PlayingOn
from onda_sim.formats.notation import choice_json
from onda_sim.formats.position import read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.formats.settings import Settings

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


@pytest.mark.slow
@pytest.mark.parametrize("table", [None, {"shape": "single", "length": 1, "low": 2}])
@pytest.mark.parametrize("chosen", [["--no-chosen-jokers"], ["--chosen-jokers"], []])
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
        score, margin = exact_scores(position, move, chosen != ["--no-chosen-jokers"])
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


ENDGAME = {"hand": "2a 9b 14a", "jokers": "5a", "others": [{"hand": 2, "jokers": 1}, {"hand": 4, "jokers": 2}]}


def ranked_by(onda, write, position, *words):
    (ranked,) = lines(onda("advise", write("p.json", json.dumps(position)), "--json", *GREEDY, *words).out)
    return ranked


@pytest.mark.parametrize("words", [[], ["--games", 300]])
def test_losses_are_paired_against_the_first(onda, write, words):
    best, *rest = ranked_by(onda, write, ENDGAME, *words)
    assert best["loss"] == 0 and best["loss_ci"] == [0, 0] and len(rest) > 24
    for one in rest:
        assert one["loss"] == pytest.approx(best["margin"] - one["margin"]) and one["loss"] >= 0
        assert one["loss_ci"][0] <= one["loss"] <= one["loss_ci"][1]
        assert 0 <= one["win_ci"][0] <= one["win"] <= one["win_ci"][1] <= 1
    paired, apart = np.ptp(rest[0]["loss_ci"]), np.hypot(np.ptp(best["margin_ci"]), np.ptp(rest[0]["margin_ci"]))
    assert paired < 0.9 * apart


@pytest.mark.parametrize(("own", "win"), [(-16, 1), (-17, 0.5), (-18, 0)])
def test_the_last_round_wins_exactly_by_the_scores(onda, write, own, win):
    others = [{"hand": 5, "jokers": 2, "score": -10}, {"hand": 1, "jokers": 0, "score": -30}]
    ranked = ranked_by(onda, write, {"hand": "7a", "jokers": [], "others": others, "round": 3, "score": own})
    assert ranked[0]["win"] == win


def test_playing_for_the_win_ranks_by_it_and_can_pick_another_move(onda, write):
    differ = 0
    for behind in (2, 4, 6):
        position = ENDGAME | {"round": 3, "score": -behind, "hand": "2a 3b 9b 14a"}
        by_margin, by_win = (
            ranked_by(onda, write, position, "--games", 400, "--for", goal) for goal in ("margin", "win")
        )
        wins = [one["win"] for one in by_win]
        assert wins == sorted(wins, reverse=True) and by_win[1]["win_loss"] == pytest.approx(wins[0] - wins[1])
        differ += [one["margin"] for one in by_margin] != [one["margin"] for one in by_win]
    assert differ


def test_a_shown_card_is_surely_in_that_hand(onda, write):
    def lead_of_the_9(shown):
        position = {"hand": "3a 9b", "jokers": [], "others": [{"hand": 1, "jokers": 0, "shown": shown}]}
        return next(one for one in ranked_by(onda, write, position, "--games", 200) if one["low"] == 9)["margin"]

    assert lead_of_the_9(["15a"]) == -1 < lead_of_the_9([]) < lead_of_the_9(["2a"]) == 1


def test_who_leads_changes_the_joker_choice(onda, write):
    deal = {"hand": "1a 1a 3b 4a 4b 5a 7a 9b 10a 12a 13b 15a", "jokers": None}
    first, last = (ranked_by(onda, write, deal | {"leader": leader}, "--games", 1500)[0] for leader in (0, 1))
    assert first["margin_ci"][0] > last["margin_ci"][1]


def test_it_says_what_it_assumed(onda):
    asked = ["advise", "--hand", "4b", "--others", "10+2", "--games", 5, *GREEDY]
    assert "No cards are given as seen, so the 11 that are gone" in onda(*asked).err
    assert "At least 6 card(s)" in onda(*asked, "--seen", "1 2 3").err
    assert "assumed" not in onda(*asked, "--seen", "1 2 3 4 5 6 7 8 9").err


def test_typed_table_cards_count_as_seen(onda):
    asked = "advise --hand 9a 9a --jokers 3a --others 5+2 --games 50 --json".split() + GREEDY
    assert "only two copies of 9a" in onda(*asked, "--table", "9a", "9a", status=2).err
    assert onda(*asked, "--table", "8a", "8b").out == onda(*asked, "--table", "8", "8", "--seen", "8a", "8b").out


def test_repeated_flags_add_up_or_are_refused(onda):
    common = ["--games", 50, "--json", "--round", 2, *GREEDY]
    apart = onda("advise", *"--hand 4b --hand 9a --others 5+2 --others 3+1:7a --scores -3,-5,0".split(), *common)
    assert apart.out == onda("advise", *"--hand 4b 9a --others 5+2,3+1:7a --scores -3 -5 0".split(), *common).out
    with pytest.raises(SystemExit):
        onda("advise", "--hand", "4b", "--tide", "low", "--tide", "high")


def test_a_position_is_taken_from_a_record(onda, write):
    game = Game(3, seed=5, rules={"jokers": 1})
    positions = []
    while game.round < 2:
        positions += [game.position()] if game.round == 1 else []
        game.step(game.ask("greedy"))
    file = write("game.jsonl", "\n".join(map(json.dumps, game.record())))
    for words, position in ((["--move", 4], positions[3 + 3]), (["--seat", 2], positions[2])):
        (taken,) = lines(onda("advise", file, "--round", 1, *words, "--games", 2000, "--json", *GREEDY).out)
        typed = ranked_by(onda, write, position, "--games", 2000, "--rule", "jokers=1")
        assert len(taken) == len(typed) and taken[0]["margin"] == pytest.approx(typed[0]["margin"], abs=0.3)
    assert "2 of its rounds fit" in onda("advise", file, "--move", 1, status=2).err
    assert "line 1: there is no move 200" in onda("advise", file, "--round", 0, "--move", 200, status=2).err


def test_a_record_without_its_earlier_rounds_says_so_and_takes_the_scores(onda, write):
    game = Game(3, seed=5)
    while not game.over:
        game.step(game.ask("random" if game.seat == 0 else "greedy"))
    asked = ["--round", 3, "--move", 1, "--games", 100, "--json", *GREEDY]
    whole = onda("advise", write("whole.jsonl", "\n".join(map(json.dumps, game.record()))), *asked)
    last = write("last.jsonl", json.dumps(game.record()[3]))
    bare = onda("advise", last, *asked)
    assert "by points alone" in bare.err and "by points alone" not in whole.err
    assert {one[key] for one in json.loads(bare.out) for key in ("win", "win_ci", "win_loss", "win_loss_ci")} == {None}
    totals = np.sum([one["scores"] for one in game.record()[:3]], axis=0)
    assert onda("advise", last, *asked, "--scores", ",".join(map(str, totals))) == whole
    assert "gives the scores already" in onda("advise", "whole.jsonl", *asked, "--scores", "0,0,0", status=2).err
    assert "by points alone" in onda("review", last, "--json", "--rollouts", 4, *GREEDY).err


def test_memory_grows_only_with_the_number_of_moves():
    position = {"hand": "3a 3b 4a 4b 5a 5b 6a 6b 7a 7b 8a 8b", "jokers": "1a 9a 12b", "others": [{"hand": 1}]}
    asked = {"player": "greedy", "opponents": "greedy", "rules": {"hand_size": 15, "jokers": 3}, "threads": 1}
    advise({"hand": "3a", "jokers": []}, games=2, **asked)
    tracemalloc.start()
    advise({"hand": "3a", "jokers": []}, games=2, **asked)
    fixed = tracemalloc.get_traced_memory()[1]
    moves = len(advise(position, games=2, **asked))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert moves > 1000 and peak - fixed < 4000 * moves


def test_advice_names_the_move_that_a_hint_names_unless_told_to_go_by_margin(onda, write):
    judge, for_the_win = PlayingOn.load("greedy", "greedy", True, "").judge(Settings()), 0
    for number in (0, 1, 2, 13, 46, 69):  # in the last three, the surest winner is not the best for points
        game = Game(2, seed=3, number=number)
        while game.round < 3 or game.view().hand_size > 5:
            game.step(game.ask("tidy"))
        seen = read_whole_position(game.position(), Rules())
        hinted = choice_json(judge.hint(seen, Rules()).options[0].choice)
        ranked = advise(game.position(), player="greedy", opponents="greedy", games=600)
        by_margin = advise(game.position(), player="greedy", opponents="greedy", games=600, goal="margin")
        assert hinted.items() <= ranked.iloc[0].to_dict().items() and by_margin.margin.is_monotonic_decreasing
        for_the_win += judge.pick(seen, Rules()).goal == GOALS["win"]
    assert for_the_win


def test_a_later_round_without_scores_has_no_chance_to_win():
    position = {"hand": "4b 9a", "jokers": [], "others": [{"hand": 2}], "round": 3}
    options = {"player": "greedy", "opponents": "greedy", "games": 20}
    assert advise(position, **options).win.isna().all() and advise(position | {"score": 0}, **options).win.notna().all()
