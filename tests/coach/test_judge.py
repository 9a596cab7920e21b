import json

import numpy as np
import pytest

from onda_sim import Game, review
from onda_sim.coach.choices import has_choice, legal_choices
from onda_sim.coach.judge import JUDGE, Judge
from onda_sim.coach.playouts import Playouts
from onda_sim.coach.reasons import NO_REASON, PAYING, reason
from onda_sim.engine.rollouts import JOKERS_CHOSEN, MARGIN, WENT_OUT, WON_TRICK
from onda_sim.formats.choices import read_choice
from onda_sim.formats.notation import choice_json, choice_text
from onda_sim.formats.position import read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.game.moves import jokers_in
from onda_sim.game.scoring import MARGIN_UNIT
from onda_sim.jobs.rollouts import Rollouts
from onda_sim.players.bots import BotLoader
from onda_sim.view.facts import FACTS
from onda_sim.view.moves import Move


def greedy_rollouts():
    greedy = BotLoader().load("greedy")
    return Rollouts(greedy, greedy, True, 1, 1, "")


def single(card):
    return read_choice({"action": "play", "shape": "single", "low": int(card[:-1]), "cards": [card]})


def test_following_the_hint_is_never_marked_down():
    game, judge, hinted = Game(3, seed=2), Judge.of(greedy_rollouts(), 900), []
    while not game.over:
        if game.seat == 0 and has_choice(game._state.observation):
            hinted.append(judge.hint(game._state.observation, Rules()).options[0].choice)
            game.step(choice_json(hinted[-1]))
        else:
            game.step(game.ask("greedy"))
    found = review(game, seat=0, player="greedy", opponents="greedy", rollouts=900, threads=1)
    assert len(found) == len(hinted) > 12 and found.grade.isna().all() and found.attrs["seats"][0]["loss"].value == 0


def test_a_hints_other_options_cost_what_a_review_charges():
    judge, rules = Judge.of(greedy_rollouts(), 1500), Rules()
    position = read_whole_position({"hand": "2a 2b 5a 6a 9b 14a", "jokers": [], "others": [{"hand": 4}]}, rules)
    others = judge.hint(position, rules, 8).options[1:]
    prices = [judge.price(position, rules, option.choice) for option in others]
    assert [(one.loss, one.grade) for one in others] == [(one.loss, one.grade) for one in prices]
    assert any(one.grade for one in prices)


def test_what_happens_in_the_rollouts_is_counted_exactly():
    """The other's last card is a 9. It beats the 3 and goes out, and cannot beat the 15."""
    rules, other = Rules(), {"hand": 1, "jokers": 0, "shown": ["9a"]}
    position = read_whole_position({"hand": "3a 5a 15b", "jokers": [], "others": [other]}, rules)
    low, high = single("3a"), single("15b")
    playouts = Playouts(greedy_rollouts(), position, rules, [low, high], range(5))
    assert [playouts.average(figure, one) for figure in (WON_TRICK, WENT_OUT) for one in (low, high)] == [0, 1, 0, 0]


def test_blocks_of_deals_give_the_same_mean_and_about_the_same_interval(monkeypatch):
    rules, choices = Rules(), [single("2a"), single("14a")]
    position = read_whole_position({"hand": "2a 5a 9b 14a", "jokers": [], "others": [{"hand": 4}]}, rules)
    by_deal = Playouts(greedy_rollouts(), position, rules, choices, range(1010)).loss(MARGIN, *choices)
    monkeypatch.setattr("onda_sim.coach.playouts._MOST_SUMS", 200)
    by_block = Playouts(greedy_rollouts(), position, rules, choices, range(1010)).loss(MARGIN, *choices)
    assert (by_block.value, by_block.n, by_block.deals) == (by_deal.value, 1010, 100)
    assert by_block.half_width == pytest.approx(by_deal.half_width, rel=0.25)


# In the last round, the run wins the game for sure, and the single 13 makes more points.
SURE_WIN = {"hand": "2a 9a 10a 13a", "jokers": [], "round": 3, "score": 2, "others": [{"hand": 1, "jokers": 0}]}


def test_a_sure_win_is_hinted_and_not_graded_though_it_costs_points():
    judge, rules = Judge.of(greedy_rollouts()), Rules()
    position = read_whole_position(SURE_WIN, rules)
    hint = judge.hint(position, rules)
    first, second = hint.options[:2]
    assert choice_json(first.choice)["cards"] == ["9a", "10a"] and first.win.value == 1 and not second.close
    assert "wins the game more often: 100% against 8" in hint.why and "like greedy" in hint.assumes
    assert not judge.price(position, rules, first.choice).grade
    for_points = judge.price(position, rules, single("13a"))
    assert for_points.best == first.choice and not for_points.grade and "100% against" in for_points.remark
    assert judge.knowing(False).price(position, rules, first.choice).grade


def test_the_checklist_gives_a_second_opinion_where_it_differs(onda, write):
    game, judge, rules, differing = Game(3, seed=3), Judge.of(greedy_rollouts(), 600), Rules(), []
    while game.round == 0:
        seen, its_own = game._state.observation, game.ask("checklist")._as_choice()
        hint = judge.hint(seen, rules)
        if hint.options[0].choice[:2] == its_own[:2]:
            assert hint.second_opinion is None
        else:
            price = judge.price(seen, rules, its_own)
            assert (hint.second_opinion.choice, hint.second_opinion.loss) == (its_own, price.loss)
            differing += [(game.position(), its_own)] if price.grade else []
        game.step(game.ask("greedy"))
    position, its_own = differing[0]
    asked = (
        "advise",
        write("p.json", json.dumps(position)),
        "--games",
        200,
        "--player",
        "greedy",
        "--opponents",
        "greedy",
    )
    assert [read_choice(one) for one in json.loads(onda(*asked, "--json").out) if one["checklist"]] == [its_own]
    assert f"Second opinion: the checklist says “{choice_text(its_own)}”, which costs " in onda(*asked).out


def why(position, better, other):
    rules, position = Rules(), {"jokers": [], "others": [{"hand": 6, "jokers": 0}]} | position
    seen, choices = read_whole_position(position, rules), [read_choice(one) for one in (better, other)]
    return reason(seen, Playouts(greedy_rollouts(), seen, rules, choices, range(300)), *choices)


def play(shape, low, cards, jokers=()):
    cards = cards.split()
    length = len(cards) + len(jokers)
    return {"action": "play", "shape": shape, "length": length, "low": low, "cards": cards, "jokers": list(jokers)}


def test_a_reason_names_only_what_favours_the_better_move():
    table = {"hand": "2a 7a 7a 7b 8a 9a 13a", "jokers": "4b", "table": {"shape": "set", "length": 2, "low": 5}}
    keeps, breaks = play("set", 7, "7a 7b"), play("set", 7, "7a 7a")
    assert why(table | {"bomb": "B"}, keeps, breaks).startswith("It keeps your cards for bomb C")
    assert "bomb" not in why(table | {"bomb": "B"}, breaks, keeps) + why(table | {"bomb": "D"}, keeps, breaks)
    wild = play("set", 7, "7b", ["4b"])
    assert "spends no joker" in why(table, keeps, wild) and "joker" not in why(table, wild, keeps)
    assert why({"hand": "7a 7b"}, keeps, play("single", 7, "7a")) == "It empties your hand, which ends the round."
    whole = why({"hand": "3a 4a 5b 9a 12a"}, play("run", 3, "3a 4a 5b"), play("single", 4, "4a"))
    assert whole.startswith("It leaves you 2 groups to play instead of 4, ") and "sheds 3 cards instead of 1" in whole
    deal = {"hand": "1a 3a 4a 5a 7a 7b 9a 11a 11b 13a 14a 15a", "jokers": None, "others": None}
    assert "4 groups to play instead of 7" in why(deal, ["1a", "9a"], ["4a", "7a"])


def test_a_reason_tells_what_happened_or_that_only_the_playouts_show_it():
    position = {"hand": "2a 5a 7a 12a", "table": {"shape": "single", "low": 4}}
    last = {"others": [{"hand": 1, "jokers": 0, "shown": ["8a"]}], "turned": True, "bombed": True}
    found = why(position | last, play("single", 12, "12a"), play("single", 7, "7a"))
    assert found == "It wins the trick 10 times in 10, against 0."
    assert why(position, play("single", 5, "5a"), play("single", 5, "5a")) == NO_REASON


def test_advice_by_margin_points_to_a_choice_that_wins_more_often(onda, write):
    asked = (
        "advise",
        write("p.json", json.dumps(SURE_WIN)),
        "--games",
        500,
        "--player",
        "greedy",
        "--opponents",
        "greedy",
    )
    assert "9a 10a) wins the game more often: 100% against" in onda(*asked, "--for", "margin").out
    assert "Why 1 and not 2? It wins the game more often" in onda(*asked).out


@pytest.mark.slow
def test_each_fact_of_a_reason_pays_the_way_that_it_is_said_to():
    """Other things being equal: by least squares over some moves of each position in games of `expert`."""
    expert = BotLoader().load(JUDGE)
    rollouts, facts, margins = Rollouts(expert, expert, JOKERS_CHOSEN, 1, 1, ""), [], []
    for number in range(30):
        game = Game(4, number=number)
        while game.round == 0:
            seen = game._state.observation
            moves = list({move[0]: move for move in legal_choices(seen) if jokers_in(move[0]) < 2}.values())
            if not game.choosing_jokers and len(moves) > 1:
                moves = moves[:: len(moves) // 6 + 1]
                own = [[FACTS[name].function(seen, Move(*move)) * way for name, way, _ in PAYING] for move in moves]
                means = rollouts.for_decision(len(facts)).play(seen, moves, range(30))[:, :, MARGIN].mean(axis=0)
                facts += list(own - np.mean(own, axis=0))
                margins += list((means - means.mean()) / MARGIN_UNIT)
            game.step(game.ask(expert))
    worths = np.linalg.lstsq(facts, margins)[0]
    assert (worths > 0.2).all(), dict(zip((name for name, *_ in PAYING), worths, strict=True))
