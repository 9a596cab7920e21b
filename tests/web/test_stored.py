"""What earlier releases stored, and records that a person wrote or edited."""

import json
import random
import shutil

import pytest
from helpers import ROOT, lines

from onda_sim import Game
from onda_sim.web.editing import edited
from onda_sim.web.library import read_records

FIXTURES = ROOT / "tests/fixtures"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.json*") if path.name != "losses.json"}


def test_the_games_folder_of_release_3_opens_whole_and_goes_on(visitor):
    shutil.copytree(FIXTURES / "release-3/games", visitor.folder, dirs_exist_ok=True)
    before = contents(visitor.folder)
    visitor.restart()
    first = visitor.ask("games")
    assert (first["damaged"], first["drills"]["damaged"], first["drills"]["due"]) == ([], [], 11)
    tracked, practised = visitor.progress()["games"]
    assert (tracked["totals"], tracked["over"], practised["totals"]) == ([0, -1], True, [0, -1, -1])
    assert tracked["loss"] > 0 and practised["loss"] > 0 and practised["opponents"] == ["Club player", "Learner"]
    for game in (tracked, practised):
        visitor.open(game["id"])
        assert visitor.review(0)["summary"]["decisions"] > 0
    assert before.items() <= contents(visitor.folder).items()

    assert "Learner" not in json.dumps(visitor.ask("lobby")["opponents"])
    visitor.ask("games", {"opponents": ["playbook:lines=3"]}, 400)
    visitor.finish_round()
    assert visitor.game["awaits"] == "nobody" and visitor.game["levels"] == [None, "Club player", "Learner"]

    answered = set()
    while puzzle := visitor.ask("drills", {"topic": "mistakes"})["puzzle"]:
        own = puzzle["scene"]["seats"][puzzle["me"]]["cards"]
        picked = {"version": 0, "cards": own[: 2 if puzzle["scene"]["phase"] == "jokers" else 1]}
        offers = visitor.ask(f"drills/{puzzle['id']}/offers", picked)["offers"]
        move = offers[0][0]["move"] if offers else {"action": "pass"}
        assert visitor.ask(f"drills/{puzzle['id']}/move", {"version": 0, "move": move})["hint"]["choices"]
        answered.add(puzzle["id"])
    assert answered >= {path.stem for path in (FIXTURES / "release-3/games/drills").iterdir()}


def test_a_save_of_release_2_goes_on(visitor):
    (released,) = (FIXTURES / "release-2/practice").iterdir()
    shutil.copy(released, visitor.folder)
    visitor.open(released.stem)
    assert visitor.game["awaits"] == "answer" and visitor.game["totals"] == [-9, -4, 0]
    (past,) = visitor.progress()["games"]
    assert past["rounds_played"] == 2 and past["loss"] > 0 and visitor.file.read_bytes() == released.read_bytes()
    visitor.take_back()
    visitor.finish_round()
    assert visitor.game["awaits"] == "nobody" and lines(visitor.file.read_text())[0]["practice"]["format"] == 2


def test_a_save_of_a_later_release_is_left_alone(visitor, save, capsys):
    save(visitor.folder / "later.jsonl", Game(2), format=3)
    assert "damaged" in visitor.ask("games/later", status=400)["error"] and "Update onda_sim" in capsys.readouterr().err


BY_HAND = """// Tuesday, at Ana's
{
  Rules: {hand_size: 4, jokers: 1, rounds: 2},  /* we had little time */
  players: ['Me', "Ana // Bo"],
  deal: ["9B 7a 1a 5a", null],
  jokers: [["1a"], null],
  notes: {moves: ["safe"]},
  tracker: {venue: "kitchen"},
  moves: [
    {action: "play", shape: "single", low: 5, cards: "5a", why: "a guess"},
    {action: "play", shape: "single", low: 8, cards: ["8"]},  // she hesitated
  ],
}
"""
OWN_WORDS = [
    "// Tuesday",
    "/* we had little time */",
    "Ana // Bo",
    '"safe"',
    '"kitchen"',
    '"a guess"',
    "// she hesitated",
]


def test_a_read_leaves_a_persons_record_alone_and_a_write_keeps_their_words(visitor):
    (visitor.folder / "tuesday.jsonl").write_text(BY_HAND)
    visitor.open("tuesday")
    visitor.do("hint")
    visitor.do("offers", cards=["9b"])
    visitor.progress()
    assert visitor.file.read_text() == BY_HAND

    visitor.do("move", move={"action": "pass"})
    assert 'cards: ["8"]} // she hesitated\n' in visitor.file.read_text()
    pair = {"action": "play", "shape": "set", "length": 2, "low": 3, "cards": ["3?", "3?"]}
    changes = [
        ("deal", {"leader": 0, "deal": ["1b", "5a", "7a", "9a"]}),
        ("seen", {"move": pair}),
        ("deal", {"leader": 1, "deal": ["2a", "3a", "4a", "5a"]}),
        *[("undo", {})] * 4,
    ]
    for action, body in changes:
        game = visitor.do(action, **body)
        visitor.restart()
        assert visitor.ask("games/tuesday") == game
        assert all(words in visitor.file.read_text() for words in OWN_WORDS)
    assert len(game["moves"]) == 1 and visitor.ask("games")["games"][0]["helped"] == 1


@pytest.mark.parametrize("as_list", [False, True])
def test_an_edited_text_reads_as_the_new_rounds_and_keeps_every_comment(as_list):
    dice, game = random.Random(1), Game(2, 1, {"hand_size": 4, "rounds": 30})
    before = game.record(unfinished=True)
    text, comments = json.dumps(before if as_list else before[0], indent=1), []
    while not game.over and len(comments) < 150:
        place = dice.choice([index for index, letter in enumerate(text) if letter == "\n"])
        comments.append(dice.choice(["// {}: ], 'a\"", "/* {}: }} */"]).format(f"#{len(comments)}"))
        text = f"{text[:place]} {comments[-1]}{text[place:]}"
        for _ in range(dice.randint(1, 3)):
            game.undo() if game.history and dice.random() < 0.35 else game.step(game.ask("random"))
        after = game.record(unfinished=True)
        text, before = edited(text, before, after), after
        assert read_records(text) == after
    assert len(after) > 3 and all(comment in text for comment in comments)


def test_a_record_of_the_last_round_alone_is_judged_by_margin_everywhere(visitor):
    """The run wins the game for sure if the scores are level, and the single 13 makes more points."""
    play = {"action": "play", "shape": "run", "length": 2, "low": 9, "cards": ["9a", "10a"]}
    record = {"round": 3, "leader": 1, "rules": {"hand_size": 5, "jokers": 0}, "moves": []}
    record["deal"] = [["2a", "9a", "10a", "13a", "15a"], None]
    record["moves"] += [{"action": "play", "shape": "run", "length": 3, "low": 3, "cards": ["3a", "4b", "5a"]}]
    record["moves"] += [{"action": "pass"}, {"action": "play", "shape": "single", "low": 6, "cards": ["6a"]}]
    record["moves"] += [{"action": "play", "shape": "single", "low": 15, "cards": ["15a"]}, {"action": "pass"}]
    (visitor.folder / "last.jsonl").write_text(json.dumps(record))
    visitor.open("last")
    hint = visitor.do("hint")
    (run,) = [choice for choice in hint["choices"] if choice["formation"] == "run 9-10"]
    assert {choice["win"] for choice in hint["choices"]} == {None} and "scores" in hint["assumes"]
    assert visitor.game["first_round"] == 3 and run["grade"] and hint["choices"][0]["formation"] == "single 13"

    visitor.do("move", move=play)
    visitor.do("seen", move={"action": "pass"})
    visitor.do("move", move={"action": "play", "shape": "single", "low": 2, "cards": ["2a"]})
    visitor.do("seen", move={"action": "play", "shape": "single", "low": 7, "cards": ["7b"]})
    price = visitor.review(0)["steps"][5]["price"]
    assert (price["grade"], price["loss"], price["remark"]) == (run["grade"], run["loss"], None)

    (name,) = [
        one.stem for one in (visitor.folder / "drills").iterdir() if json.loads(one.read_text())["loss"] == run["loss"]
    ]
    result = visitor.ask(f"drills/{name}/move", {"version": 0, "move": play})
    assert result["hint"] == hint and result["verdict"]["grade"] == run["grade"]
