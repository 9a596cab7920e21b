import json

import pytest

from onda_sim import Game, review
from onda_sim.coach.choices import has_choice, legal_choices
from onda_sim.coach.judge import Judge
from onda_sim.coach.picking import Pick
from onda_sim.coach.playouts import Playouts
from onda_sim.engine.rollouts import MARGIN, WENT_OUT, WON_TRICK
from onda_sim.formats.choices import read_choice
from onda_sim.formats.notation import choice_json, choice_text, faces_of
from onda_sim.formats.position import read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.jobs.rollouts import Rollouts
from onda_sim.players.bots import BotLoader


def greedy_rollouts():
    greedy = BotLoader().load("greedy")
    return Rollouts(greedy, greedy, True, 1, 1, "")


def single(card):
    return read_choice({"action": "play", "shape": "single", "low": int(card[:-1]), "cards": [card]})


def test_following_the_hint_is_never_marked_down():
    game, judge, hinted = Game(3, seed=2), Judge(greedy_rollouts(), 900), []
    while not game.over:
        if game.seat == 0 and has_choice(game._state.observation):
            hinted.append(judge.hint(game._state.observation, Rules()).options[0].choice)
            game.step(choice_json(hinted[-1]))
        else:
            game.step(game.ask("greedy"))
    found = review(game, seat=0, player="greedy", opponents="greedy", rollouts=900, threads=1)
    assert len(found) == len(hinted) > 12 and found.grade.isna().all() and found.attrs["seats"][0]["loss"].value == 0


def test_a_hints_other_options_cost_what_a_review_charges():
    judge, rules = Judge(greedy_rollouts(), 1500), Rules()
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
    judge, rules = Judge(greedy_rollouts()), Rules()
    position = read_whole_position(SURE_WIN, rules)
    hint = judge.hint(position, rules)
    first, second = hint.options[:2]
    assert choice_json(first.choice)["cards"] == ["9a", "10a"] and first.win.value == 1 and second.why
    assert "wins the game more often: 100% against 8" in hint.why and "like greedy" in hint.assumes
    assert not judge.price(position, rules, first.choice).grade
    for_points = judge.price(position, rules, single("13a"))
    assert for_points.best == first.choice and not for_points.grade and "100% against" in for_points.remark
    assert judge.knowing(False).price(position, rules, first.choice).grade


def without_suits(choice):
    return choice[0], [face.value for face in faces_of(choice[1])]


def test_a_second_opinion_that_differs_only_in_suits_is_not_given():
    judge, rules = Judge(greedy_rollouts()), Rules()
    position = {"hand": "4a 4b 5a 6a 7a 15a", "jokers": [], "others": [{"hand": 6, "jokers": 0}]}
    seen = read_whole_position(position, rules)
    (its_own,) = judge.reasons(seen, rules).its_choice
    (twin,) = [one for one in legal_choices(seen) if one != its_own and without_suits(one) == without_suits(its_own)]
    price = judge.price(seen, rules, single("5a"), Pick([twin], twin))
    assert price.grade and price.second_opinion is None


def test_the_checklist_gives_a_second_opinion_where_it_differs(onda, write):
    game, judge, rules, differing = Game(3, seed=3), Judge(greedy_rollouts(), 600), Rules(), []
    while game.round == 0:
        seen, its_own = game._state.observation, game.ask("checklist")._as_choice()
        hint = judge.hint(seen, rules)
        if without_suits(hint.options[0].choice) == without_suits(its_own):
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


def test_advice_follows_the_judge_unless_it_is_asked_for_margin(onda, write):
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
    assert "1  play single 13" in onda(*asked, "--for", "margin").out
    assert "Why 1 and not 2? It wins the game more often" in onda(*asked).out
