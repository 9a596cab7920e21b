import copy
import json
import re
import shlex
from pathlib import Path

import browser
import numpy as np
import pytest
from helpers import code_blocks, flags, lines

from onda_sim import Game
from onda_sim.coach.advice import GOALS, Ranking
from onda_sim.coach.judge import Judge, Price
from onda_sim.coach.review.rounds import RoundReview, summarize_seat
from onda_sim.coach.review.whole import review
from onda_sim.engine.replaying import replay_records
from onda_sim.formats.position import read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.jobs.rollouts import Rollouts
from onda_sim.players.bots import BotLoader
from onda_sim.stats.estimates import Estimate

GREEDY = ["--player", "greedy", "--opponents", "greedy", "--threads", 1]
EXOTIC = {
    "bombs": [{"counts": [1, 0, 1]}, {"counts": [2, 1], "name": "<b>x</b>"}, {"shape": "run", "length": 5}],
    "play_after_turn": "optional",
    "card_penalty": "value",
    "out_bonus": 5,
    "run_suits": "same",
    "hand_size": {"3": 9},
    "new_round": "keep",
    "first_leader": "winner",
    "rounds": 2,
}


def recorded(onda, players="random,greedy,greedy", **rules):
    return lines(onda("replay", "--players", players, "--fixed-seats", "--json", *flags(rules)).out)


def as_file(write, rounds):
    return write("game.jsonl", "\n".join(map(json.dumps, rounds)))


@pytest.mark.slow
@pytest.mark.parametrize("rules", [{"rounds": 2}, EXOTIC, {"jokers": 0, "rounds": 1}])
def test_each_decision_with_a_choice_gets_a_line(onda, write, rules):
    rounds = recorded(onda, **rules)
    game, expected = Game(3, rules=rules), []
    for one in rounds:
        for choice in [{"action": "jokers", "jokers": cards} for cards in one["jokers"] if cards] + one["moves"]:
            if len(game.choices()) > 1:
                expected.append((game.round, game.seat, {k: v for k, v in choice.items() if k != "seat"}, game.clone()))
            game.step(choice)
    found = lines(onda("review", as_file(write, rounds), "--json", "--rollouts", 900, *GREEDY).out)
    assert [(one["round"], one["seat"], one["move"]) for one in found] == [entry[:3] for entry in expected]
    for one, (*_, before) in zip(found, expected, strict=True):
        before.step(one["best"])
        assert 0 <= one["loss_ci"][0] <= one["loss"] <= one["loss_ci"][1]
        assert (one["loss"] > 0) == (one["best"] != one["move"]) and (not one["grade"] or one["loss_ci"][0] > 0)
    assert any(one["grade"] for one in found)
    own = lines(onda("review", "game.jsonl", "--json", "--games", 150, "--seat", 1, *GREEDY).out)
    assert own == [one for one in found if one["seat"] == 1]


def test_not_going_out_costs_what_it_must():
    game = Game(rules={"hand_size": 2, "jokers": 0, "values": 2, "bombs": []}, deal=["1a 1a", "2a 2b"])
    game.step({"action": "play", "shape": "single", "low": 1, "cards": ["1a"]})
    while game.round == 0:
        game.step(game.ask("greedy"))
    first = review(game, player="greedy", opponents="greedy", rollouts=9000).iloc[0]
    # Going out gives a margin of 2. Of the 15 hands that seat 1 can hold, 14 have a 2, take the trick and go out.
    assert first.best["length"] == 2 and first.grade == "blunder"
    assert first.loss_ci[0] - 0.05 < 2 - (14 * -1 + 2) / 15 < first.loss_ci[1] + 0.05


def test_hidden_cards_change_no_price():
    def first_decision(others):
        game = Game(rules={"rounds": 1, "hand_size": 6}, deal=["1a 4a 5b 9a 9b 14a", others])
        while not game.over:
            game.step(game.ask("greedy"))
        return review(game, seat=0, player="greedy", opponents="greedy").iloc[:2].to_json()

    assert first_decision("2a 3a 6a 7a 8a 10a") == first_decision("15a 15a 15b 15b 13a 13b")


def test_picking_the_best_does_not_flatter_it():
    """With a few deals each, some of 66 joker choices look far better than they are. The price must not."""
    greedy, rules = BotLoader().load("greedy"), Rules()
    deal = read_whole_position({"hand": "1a 1b 3a 3b 5a 5b 7a 7b 9a 9b 11a 11b"}, rules)
    rollouts = Rollouts(greedy, greedy, False, 1, 1, "")
    ranked = Ranking(Judge(rollouts), deal, rules, 4000, GOALS["margin"]).advice
    true_gap = {one.choice: -one.loss.value for one in ranked}
    prices = [Judge(rollouts.for_decision(number), 600).price(deal, rules, ranked[0].choice) for number in range(150)]
    errors = [one.gap.value - true_gap[one.rival] for one in prices if one.rival != one.choice]
    assert len(errors) > 50 and abs(np.mean(errors)) < 0.08
    assert sum(bool(one.grade) for one in prices) < 0.05 * len(prices)


def test_luck_is_what_the_deal_was_worth():
    game = Game(rules={"rounds": 1, "hand_size": 6}, deal=["15a 15a 15b 15b 14a 13b", "1a 3a 5b 7a 9b 11a"])
    while not game.over:
        game.step(game.ask("random"))
    lucky, unlucky = review(game, player="greedy", opponents="greedy").attrs["seats"]
    assert lucky["luck"] > 3 and unlucky["luck"] < -1


@pytest.mark.slow
def test_a_weak_seat_loses_more(onda):
    seats = review(recorded(onda, "random,expert:to_win=false"), rollouts=900, threads=1).attrs["seats"]
    assert seats[0]["loss"].low > 1.5 and seats[1]["loss"].value < seats[0]["loss"].value / 3
    assert seats[0]["margin"] == pytest.approx(seats[0]["luck"] - seats[0]["loss"].value + seats[0]["rest"])


def played(players=("random", "greedy", "greedy"), seed=1, **rules):
    game = Game(list(players), seed, rules)
    while not game.over:
        game.step(game.ask(players[game.seat]))
    return game


def test_a_seats_loss_is_never_below_its_graded_mistakes():
    """Not even where its other choices measured so much better than the judge's that all gaps add up to less than 0."""
    (played_round,) = replay_records([("", played(rounds=1).record()[0])], {})
    decision = next(played_round.decisions(0))

    def loss(*gaps):
        estimates = [Estimate(gap, gap - 0.3, gap + 0.3, 500, 500) for gap in gaps]
        prices = [Price(decision.choice, (0, 0, 0), gap, "blunder" if gap.value > 1 else None) for gap in estimates]
        return summarize_seat([RoundReview(played_round, [(decision, price) for price in prices], {})], 0).loss

    assert loss(1.5, 2, -5).value == 3.5 < loss(1.5, 2, -5).high and loss(1.5, 0.25, -0.125).value == 1.625
    assert loss(-5).value == 0 < loss(-5).high


@pytest.mark.parametrize("rules", [{"rounds": 2}, EXOTIC])
def test_one_seats_record_is_priced_exactly_as_the_whole_one(onda, write, rules):
    game, asked = played(**rules), ["--json", "--rollouts", 600, *GREEDY]
    whole = onda("review", as_file(write, game.record()), "--seat", 1, *asked).out
    advice = onda("advise", "game.jsonl", "--round", 0, "--move", 2, "--games", 50, "--json", *GREEDY)
    assert onda("review", as_file(write, game.record(1)), *asked).out == whole and len(lines(whole)) > 3
    assert "does not give the cards of seat 0" in onda("review", "game.jsonl", "--seat", 0, *asked, status=2).err
    assert onda("advise", "game.jsonl", "--round", 0, "--move", 2, "--games", 50, "--json", *GREEDY) == advice
    assert "not in the record" in onda("advise", "game.jsonl", "--round", 0, "--move", 1, *GREEDY, status=2).err


def test_files_and_folders_are_numbered_apart_at_the_same_prices(onda, write):
    asked, alone = ["--json", "--rollouts", 40, *GREEDY], []
    for name, rules in (("games/a.jsonl", {"rounds": 1}), ("games/b.jsonl", {"rounds": 2, "jokers": 1})):
        write(name, "\n".join(map(json.dumps, played(**rules).record())))
        alone += [
            one | {"game": len({one["game"] for one in alone})} for one in lines(onda("review", name, *asked).out)
        ]
    write("games/settings.json", "{}")
    assert lines(onda("review", "games/a.jsonl", "games/b.jsonl", *asked).out) == alone
    together = onda("review", "games", "games/b.jsonl", *asked)
    assert lines(together.out) == alone and "settings.json holds no recorded round" in together.err
    assert {one["game"] for one in alone} == {0, 1}


def test_a_rows_position_is_what_its_player_saw():
    for row in review(played(rounds=1), seat=0, player="greedy", opponents="greedy", rollouts=200).itertuples():
        Game(position=row.position, rules={"rounds": 1}).step(row.move)
        assert isinstance(row.why, str) == isinstance(row.grade, str)


@pytest.mark.slow
def test_a_practice_game_opens_on_the_persons_own_play_with_the_tables_names(onda, write, tmp_path):
    rounds = played(("greedy", "random", "random"), rounds=3).record()
    rounds[0]["practice"] = {}
    text = onda("review", as_file(write, rounds), "--rollouts", 900, *GREEDY).out
    place = re.search(r"^(\w+ round), (move \d+|jokers): \w+ by You,", text, re.MULTILINE)
    assert "Crab" in text and "by Crab" not in text
    onda(*shlex.split(re.search("onda (advise .*)", text)[1]), "--games", 5, *GREEDY)
    with browser.open_page(tmp_path / "reports/review-game.html") as (page, problems):
        assert page.inner_text(".verdict .who >> nth=0") == "You" and not problems
        assert page.inner_text("select option:checked").startswith(place[1])
        assert page.inner_text(".stepper output").lower().split(" of ")[0] == place[2]
        assert page.locator(".verdict > div >> nth=0").locator(".grade").count() == 1


def changed(rounds, change):
    rounds = copy.deepcopy(rounds)
    change(rounds[1])
    return rounds


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda one: one["moves"].insert(0, {"action": "pass"}), "move 1: seat 1 cannot pass. The leader must play"),
        (lambda one: one["moves"][2].update(seat=1), "move 3: seat 0 is to move, not seat 1"),
        (lambda one: one["moves"][3].update(action="jump"), "move 4: action: unknown value"),
        (lambda one: one["moves"].pop(), "it is missing, as nobody has gone out"),
        (lambda one: one["moves"].append({"action": "pass"}), "the round is over"),
        (lambda one: one.update(scores=[0, 0, 0]), "scores: these rules give"),
        (lambda one: one["jokers"][0].pop(), "jokers: seat 0 cannot lay down"),
        (lambda one: one["deal"][2].pop(), "deal: seat 2: these rules deal 12 cards"),
        (lambda one: one.update(format=4), "Update onda_sim"),
        (lambda one: one.pop("deal"), "expected a round"),
    ],
)
def test_a_record_that_breaks_the_rules_is_refused_at_its_line_and_move(onda, write, change, cause):
    result = onda("review", as_file(write, changed(recorded(onda), change)), "--json", *GREEDY, status=2)
    assert "game.jsonl, line 2: " in result.err and cause in result.err and not result.out


def test_a_record_of_the_first_release_reads_with_the_rules_given(onda, write):
    rounds, asked = recorded(onda, joker_penalty=3), ["--json", "--rollouts", 20, *GREEDY]
    expected = onda("review", as_file(write, rounds), *asked).out
    old = as_file(write, [{key: one[key] for key in one if key not in ("format", "rules")} for one in rounds])
    assert onda("review", old, "--rule", "joker_penalty=3", *asked).out == expected
    assert "give others with --rule" in onda("review", old, *asked, status=2).err


def test_a_records_notes_come_with_its_rows(onda, write):
    rounds = recorded(onda, rounds=1)
    rounds[0]["notes"] = {
        "jokers": ["lay", None, None],
        "moves": [f"m{n}" for n in range(1, len(rounds[0]["moves"]) + 1)],
    }
    jokers, *moves = lines(onda("review", as_file(write, rounds), "--seat", 0, "--json", "--rollouts", 4, *GREEDY).out)
    assert jokers["note"] == "lay" and [one["note"] for one in moves] == [f"m{one['move_number']}" for one in moves]


def test_a_strategys_games_are_those_of_replay(onda):
    table = ["--players", "random,greedy", "--games", 2, "--seed", 4, "--json"]
    found, rounds = lines(onda("review", *table, "--rollouts", 20, *GREEDY).out), lines(onda("replay", *table).out)
    laid = [(one["seat"], one["move"]["jokers"]) for one in found if one["move_number"] is None]
    assert laid == [(seat := one["players"].index("random"), one["jokers"][seat]) for one in rounds]
    assert np.mean([one["loss"] for one in found]) > 0.1


@pytest.mark.slow
def test_the_page_steps_through_the_game_and_opens_the_mistakes(onda, write, tmp_path):
    rounds = [one | {"players": ["</script><img src=x>", "b", "c"]} for one in recorded(onda, **EXOTIC)]
    assert "Report: " in onda("review", as_file(write, rounds), *GREEDY).out
    with browser.open_page(tmp_path / "reports/review-game.html") as (page, problems):
        assert page.locator(".verdict .grade").count() == 1 and "Better" in page.inner_text(".verdict")
        page.click(".move-list button >> nth=0")
        page.click("text=Next →")
        assert page.inner_text(".stepper output").startswith("Jokers") and page.locator(".seat-row .face").count() == 27
        page.select_option("select", index=1)
        assert page.locator(".move-list button").count() == 3 + len(rounds[1]["moves"])
        assert not problems and not page.evaluate("document.documentElement.scrollWidth > innerWidth")
    assert not browser.problems_of(tmp_path / "reports/review-game.html")


def test_a_page_that_is_no_review_is_left_alone(onda, write):
    write("mine.html", "<p>My own page")
    assert "left alone" in onda("review", as_file(write, recorded(onda)), "--out", "mine.html", *GREEDY, status=2).err


@pytest.mark.slow
def test_the_manuals_examples_work():
    found = {}
    exec(code_blocks("docs/advice.md")[0], found)
    assert all(len(found[name]) for name in ("decisions", "habits", "advice"))
    assert Game(position=json.loads(code_blocks("docs/advice.md", "json")[0])).scores == [-9, -6]


def test_replays_copies_and_a_round_just_begun_leave_the_loss_a_round_as_it_is(write):
    def save(name, seed, rounds, **notes):
        game = Game(2, seed=seed)
        while game.round < rounds or game.choosing_jokers:
            game.step(game.ask("greedy" if game.seat else "random"))
        records = game.record(unfinished=bool(notes.pop("begun", False)))
        records[0]["practice"] = notes
        write(f"games/{name}.jsonl", "\n".join(map(json.dumps, records)))

    def loss():
        return review("games", seat=0, rollouts=40, player="greedy", opponents="greedy").attrs["seats"][0]["loss"].value

    save("a", 1, 2)
    alone = loss()
    save("copy", 1, 2)
    save("replay", 2, 1, replay_of="a")
    save("later", 1, 2, begun=True)
    assert loss() == alone > 0


def test_a_review_of_another_file_of_the_same_name_gets_a_page_of_its_own(onda, write):
    words = ["--rollouts", 4, "--player", "greedy", "--opponents", "greedy"]
    for seed, day in enumerate(("mon", "tue")):
        write(
            f"{day}/game.jsonl",
            onda("replay", "--players", "random,random", "--fixed-seats", "--json", "--seed", seed).out,
        )
    pages = [onda("review", f"{day}/game.jsonl", *words).out.split()[-1] for day in ("mon", "tue", "mon")]
    assert [Path(page).name for page in pages] == ["review-game.html", "review-game-2.html", "review-game.html"]
