import json
import mimetypes
import random
import re
import threading

import pytest
from helpers import lines

from onda_sim import Game
from onda_sim.coach.choices import legal_choices
from onda_sim.formats.choices import read_choice
from onda_sim.formats.notation import choice_json, parse_cards
from onda_sim.formats.position import read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.web.bench import BUNDLED, Bench
from onda_sim.web.offers import offers_for

EXOTIC = {
    "bombs": "[{counts = [1, 0, 1]}, {counts = [2, 1]}, {shape = 'run', length = 5}]",
    "play_after_turn": "optional",
    "card_penalty": "value",
    "out_bonus": "5",
    "run_suits": "same",
    "hand_size": "{3 = 9}",
    "jokers": "3",
    "jokers_after_turn": "true",
    "new_round": "keep",
    "first_leader": "winner",
    "rounds": {"3": "2"},
    "max_jokers_per_bomb": 1,
}


def cards_in(value):
    return set(re.findall(r'"(\d+[ab])"', json.dumps(value)))


@pytest.mark.slow
@pytest.mark.parametrize("rules", [{"rounds": 2}, EXOTIC, {"jokers": 0, "rounds": 2}])
def test_a_game_hides_what_it_must_and_survives_restarts(visitor, onda, rules):
    visitor.deal(**rules)
    while visitor.game["awaits"] != "nobody":
        game, record = visitor.game, lines(visitor.file.read_text())[-1]
        if game["scene"]["phase"] != "over":
            face_up = [[move.get("cards"), move.get("take")] for move in record["moves"]]
            assert cards_in(game | {"rules": None}) <= cards_in([record["deal"][0], face_up])
            assert "987654321987" not in json.dumps(game)
            visitor.review(record["round"], status=409)
        if game["version"] % 5 == 0:
            visitor.restart()
            assert visitor.ask(f"games/{game['id']}") == game
        if game["version"] in (4, 9):
            assert onda(
                "review", visitor.file, "--json", "--rollouts", 10, "--player", "greedy", "--opponents", "greedy"
            ).out
        visitor.step()
    assert visitor.game["totals"] == visitor.twin().scores and visitor.twin().over
    assert all("cards" in seat for seat in visitor.game["scene"]["seats"])


def test_the_coach_lets_a_blunder_be_taken_back(visitor):
    visitor.deal(coach=True)
    while visitor.game["awaits"] != "answer":
        before = visitor.game
        visitor.step()
    warning = visitor.game["warning"]
    assert warning["loss"] >= 1.2 and warning["why"]
    visitor.do("opponent", status=409)
    visitor.restart()
    visitor.take_back()
    assert visitor.game == before | {"version": before["version"] + 2, "taken_back": warning}
    assert visitor.ask("games")["drills"]["due"] == 1
    assert visitor.step()["warning"] == warning and visitor.game["taken_back"] is None
    assert visitor.do("play-on")["awaits"] != "answer"
    visitor.post("coach", on=False)
    visitor.finish_round()
    steps = visitor.review(visitor.game["scene"]["round"])["steps"]
    assert warning["loss"] in [step["price"]["loss"] for step in steps if step["price"]]


def test_any_last_move_can_be_taken_back_and_counts_as_help(visitor):
    visitor.deal(rounds=1, hand_size=6)
    own = []
    while visitor.game["awaits"] != "nobody":
        own += [visitor.game] if visitor.game["awaits"] == "you" else []
        visitor.step()
    stale = {"round": 0, "step": visitor.game["last_own_step"]}
    for before in reversed(own):
        assert visitor.take_back() | {"version": 0} == before | {"version": 0}
        visitor.post("take-back", 409, **stale)
    assert visitor.game["last_own_step"] is None and visitor.ask("games")["games"][0]["helped"] == len(own)


def test_a_replay_has_the_same_deal_and_ends_with_its_round(visitor):
    visitor.deal(coach=False)
    visitor.finish_round()
    original, text, steps = visitor.game, visitor.file.read_text(), visitor.review(0)["steps"]
    own = [index for index, step in enumerate(steps[:-1]) if step["scene"]["seat"] == 0]
    visitor.ask(f"games/{original['id']}/replay", {"round": 0, "step": 1}, 400)
    visitor.game = visitor.ask(f"games/{original['id']}/replay", {"round": 0, "step": own[2]})
    assert visitor.game["awaits"] == "you" and visitor.game["scene"]["seats"][0] == steps[own[2]]["scene"]["seats"][0]
    visitor.finish_round()
    visitor.do("next", status=409)
    assert [one["deal"] for one in lines(visitor.file.read_text())] == [lines(text)[0]["deal"]]
    assert visitor.ask(f"games/{original['id']}") == original and len(visitor.ask("games")["games"]) == 1


def test_following_the_hints_costs_nothing(visitor):
    visitor.deal(coach=True, hand_size=7)
    while visitor.game["scene"]["phase"] != "over":
        if visitor.game["awaits"] == "you":
            hint = visitor.do("hint")
            assert hint["why"] and "like greedy" in hint["assumes"]
            assert visitor.do("move", move=hint["choices"][0]["move"])["warning"] is None
        else:
            visitor.step()
    (past,) = visitor.progress()["games"]
    assert past["loss"] == 0 and past["helped"] > 1


def test_the_coachs_better_move_is_the_hints_first_where_points_and_the_win_disagree(visitor, save):
    """In the last round, where the judge plays for the win."""
    warned = 0
    for seed in range(12):
        game = Game(3, seed, {"rounds": 2, "hand_size": 6})
        while game.round == 0 or game.seat or game.choosing_jokers:
            game.step(game.ask("greedy"))
            if game.over:
                break
        else:
            save(visitor.folder / f"{seed}.jsonl", game, coach=True)
            visitor.open(seed)
            first, *_, worst = visitor.do("hint")["choices"] * 2
            if warning := visitor.do("move", move=worst["move"])["warning"]:
                assert warning["best"]["move"] == first["move"]
                warned += 1
    assert warned >= 2


def test_of_many_clicks_at_once_only_one_counts(visitor):
    visitor.deal()
    body = {"version": 0, "move": visitor.game["scene"]["seats"][0]["cards"][:2]}
    statuses, app = [], visitor.client.application

    def click():
        statuses.append(app.test_client().post(f"/api/games/{visitor.game['id']}/move", json=body).status_code)

    clicks = [threading.Thread(target=click) for _ in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        for one in clicks:
            action(one)
    assert sorted(statuses) == [200, 409, 409, 409]


@pytest.mark.parametrize(
    ("path", "options", "status", "cause"),
    [
        ("/", {"headers": {"Host": "example.com"}}, 403, "answers only at"),
        ("/api/games", {"headers": {"Host": "localhost:81"}}, 403, "answers only at"),
        ("GAME/opponent", {"json": {"version": 0}, "headers": {"Origin": "http://example.com"}}, 403, "own page"),
        ("GAME/opponent", {"json": {"version": 0}, "headers": {"Origin": "null"}}, 403, "own page"),
        ("/api/games", {"headers": {"Sec-Fetch-Site": "cross-site"}}, 403, "own page"),
        ("GAME/opponent", {"json": {"version": 0}}, 409, "It is your move"),
        ("GAME/move", {"json": {"version": 3, "move": "pass"}}, 409, "moved on"),
        ("GAME/move", {"json": {"version": 0, "move": {"action": "pass"}}}, 400, "must first lay down 2"),
        ("GAME/move", {"json": {"version": 0, "move": 7}}, 400, "move: 7 is not a card"),
        ("GAME/move", {"json": {"move": []}}, 400, "version: Field required"),
        ("GAME/move", {"json": [1]}, 400, "should be an object"),
        ("GAME/move", {"data": "version=0"}, 415, "Send JSON"),
        ("GAME/move", {"data": "{", "content_type": "application/json"}, 400, "Invalid JSON"),
        ("GAME/opponent", {"data": '{"version": 0,} // ok', "content_type": "application/json"}, 400, "Invalid JSON"),
        ("GAME/undo", {"json": {"version": 0}}, 409, "kind of game"),
        ("/api/drills", {"json": {"topic": "tides"}}, 400, "Did you mean 'tide'"),
        ("/api/drills/none/move", {"json": {"version": 0, "move": []}}, 404, "no such puzzle"),
        ("GAME/move", {"data": "[" * 9000, "content_type": "application/json"}, 400, "Invalid JSON"),
        ("GAME/move", {"json": {"move": "7a" * 50_000}}, 413, "limit"),
        ("/api/games/notes", {}, 404, "no such game"),
        ("/api/games", {"json": {"opponents": ["mine.py"]}}, 400, "unknown opponent"),
        ("/api/games", {"json": {"opponents": ["search:me=mine.py"]}}, 400, "unknown opponent"),
        (
            "/api/games",
            {"json": {"opponents": ["greedy"], "rules": "rules.toml"}},
            400,
            "rules: Input should be an object",
        ),
        ("/api/games", {"json": {"opponents": ["greedy"] * 4, "rules": {"hand_size": 13}}}, 400, "deck of 60"),
        ("/api/advice", {"json": {"position": {"hand": "9a 9a", "table": "9a"}}}, 400, "only two copies"),
    ],
)
def test_a_bad_request_gets_a_clear_answer_and_harms_no_game(visitor, path, options, status, cause):
    visitor.deal()
    visitor.ask("advice", {"position": {"hand": "9a"}})
    before, method = visitor.file.read_text(), "POST" if {"json", "data"} & set(options) else "GET"
    answer = visitor.client.open(path.replace("GAME", f"/api/games/{visitor.game['id']}"), method=method, **options)
    assert answer.status_code == status and cause in answer.json["error"]
    assert [file.read_text() for file in visitor.folder.iterdir()] == [before]


def test_a_damaged_game_is_named_and_left_alone(visitor):
    visitor.deal()
    visitor.file.write_text(damaged := visitor.file.read_text()[:200])
    assert "damaged" in visitor.ask(f"games/{visitor.game['id']}", status=400)["error"]
    assert visitor.ask("games")["damaged"][0]["file"] == visitor.file.name and visitor.file.read_text() == damaged


def test_the_form_gives_back_its_own_rules_and_every_opponent_loads(visitor):
    form = visitor.ask("lobby")["form"]
    visitor.deal(**form["in_force"])
    assert len(form["fields"]) == len(Rules().to_table()) and lines(visitor.file.read_text())[0]["rules"] == {}
    assert len(Bench([spec for spec, _, _ in BUNDLED]).opponents) == len(BUNDLED)


def offered(position, cards, jokers="", **rules):
    observation = read_whole_position(position, Rules().updated(rules))
    return offers_for(observation, parse_cards(cards), parse_cards(jokers))


FOLLOWING = {"hand": "2a 3b 7a 8a 12a 13b", "jokers": "4a 15b", "table": {"shape": "run", "length": 2, "low": 6}}


@pytest.mark.parametrize(
    ("cards", "jokers", "expected"),
    [
        ("12a 13b", "", [["play run 12-13"]]),
        ("7a 8a", "", [["play run 7-8"], ["bomb run 7-8"]]),
        ("2a 3b", "", [["turn run 2-3"], ["turn run 2-3"]]),
        ("3b", "4a", [["turn run 3-4"], ["bomb run 2-3", "bomb run 3-4"]]),
        ("12a", "15b", [["play run 11-12", "play run 12-13"], ["bomb run 11-12", "bomb run 12-13"]]),
    ],
)
def test_picked_cards_offer_what_they_can_make(cards, jokers, expected):
    found = offered(FOLLOWING, cards, jokers)["offers"]
    assert [[f"{one['action']} {one['formation']}" for one in options] for options in found] == expected


@pytest.mark.parametrize(
    ("cards", "change", "reason"),
    [
        ("2a 7a", {}, "no single, set or run"),
        ("4a 5a 6b 7a 8b", {"hand": "4a 5a 6b 7a 8b 9a", "table": None}, "A run has four cards at most"),
        ("12a", {"table": "15a", "turned": True}, "The tide is high, and nothing is higher than the 15."),
        ("12a", {"table": "13a 13a"}, "The table shows the two 13s"),
        ("12a", {}, "shows the run 6-7, so it needs the same shape"),
        ("2a 3b", {"turned": True}, "must be higher than the run 6-7. It is no bomb either, as its suits do not fit"),
        ("9a", {}, "do not hold"),
    ],
)
def test_cards_that_make_nothing_get_the_reason(cards, change, reason):
    assert reason in offered(FOLLOWING | change, cards)["reason"]


@pytest.mark.parametrize(
    ("bomb", "table", "cards", "reason"),
    [
        (
            {"counts": [2, 2]},
            "8a 8b 9a 9b",
            "2a 2b 3a 3b",
            "The tide is high, so it must be higher than the pattern 8 8 9 9.",
        ),
        ({"shape": "run", "length": 5}, "8a 9a 10a 11a 12a", "2a 3a 4a 5a 6a", "higher than the run 8-12."),
        ({"counts": [1, 0, 1], "suits": "b"}, "8a", "2a 4a", "It is no bomb either, as its suits do not fit"),
    ],
)
def test_cards_in_a_bombs_pattern_are_refused_for_the_real_cause(bomb, table, cards, reason):
    position = {"hand": "2a 2b 3a 3b 4a 5a 6a", "jokers": [], "table": table, "bombed": table != "8a"}
    found = offered(position, cards, bombs=[bomb])["reason"]
    assert reason in found and ("no single" in found) == (table == "8a")


def test_every_legal_move_can_be_picked_and_every_refusal_has_a_reason():
    rules = {"bombs": [{"counts": [1, 0, 1]}, {"counts": [2, 2]}], "play_after_turn": "optional", "values": 7}
    rules |= {"hand_size": 8, "jokers_after_turn": True, "run_suits": "same", "max_jokers_per_play": 1}
    game, dice = Game(3, 2, rules), random.Random(1)
    while game.round < 3:
        position = game.position()
        observation = read_whole_position(position, Rules().updated(rules))
        legal = legal_choices(observation)
        for choice in legal if not game.choosing_jokers else []:
            move = choice_json(choice)
            cards, take = list(move.get("cards", [])), [move["take"]] if "take" in move else []
            if take and take[0] in cards:
                cards.remove(take[0])
            found = offers_for(observation, parse_cards(cards), parse_cards(move.get("jokers", []) + take))
            assert not choice[0] or choice in [read_choice(one["move"]) for own in found["offers"] for one in own]
        picked = [
            dice.sample(own, min(dice.randint(least, 2), len(own)))
            for least, own in ((1, position["hand"]), (0, position["jokers"] or []))
        ]
        found = offers_for(observation, *map(parse_cards, picked))
        assert bool(found["offers"]) != bool(found["reason"])
        game.step(dice.choice(game.choices()))


@pytest.mark.parametrize(
    ("position", "words"),
    [
        ({"others": [{"hand": 3}, {"hand": 0}]}, "Opponent 2: Cards: expected a whole number from 1 to 10, not 0."),
        ({"others": [{"hand": 3, "jokers": 5}]}, "Opponent 1: Jokers: expected a whole number from 0 to 2, not 5."),
        ({"others": [{"hand": 3, "jokers": 2, "shown": ["2a"]}]}, "Opponent 1: Taken in a turn: each is a joker"),
        ({"others": [{"hand": 3, "passed": True}], "table": ["2a"]}, "All have passed"),
        ({"hand": []}, "Your hand: it needs at least one card"),
        ({"table": ["2a", "5j"]}, "On the table: these cards are not a single, set, run or bomb."),
        ({"seen": ["9a", "9a"]}, "The deck has only two copies of 9a, and this makes three."),
        ({"turned": True}, "On the table: it is empty"),
    ],
)
def test_a_wrong_position_is_refused_in_the_pages_words(visitor, position, words):
    assert visitor.ask("advice", {"position": {"hand": ["9a"]} | position}, 400)["error"].startswith(words)


def test_examples_and_texts_of_bombs_fit_the_deck(visitor):
    bombs = [{"shape": "set", "length": 3, "suits": "b"}, {"shape": "run", "length": 4}]
    checked = visitor.ask("rules", {"rules": {"values": 5, "hand_size": 4, "bombs": bombs}})
    assert [bomb["faces"] for bomb in checked["bombs"]] == [["4b", "4b", "4j"], ["2a", "3b", "4a", "5b"]]
    assert "set of 3 in suns" in checked["changes"][-1] and "suit b" not in json.dumps(checked)


def test_scripts_are_served_as_scripts_whatever_the_registry_says(visitor):
    for suffix in (".js", ".css"):
        mimetypes.add_type("text/plain", suffix)
    visitor.restart()
    kinds = [visitor.client.get(path).mimetype for path in ("/static/main.js", "/shared/cards.js", "/static/table.css")]
    assert kinds == ["text/javascript", "text/javascript", "text/css"]
