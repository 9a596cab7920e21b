"""The players at the table: waiting for them, the card of the second opinion, and users' own strategies."""

import json
import re
import subprocess
import sys
import threading
import time

import psutil
import pytest
from helpers import lines

from onda_sim.agent.train import adapting
from onda_sim.checklist.fit import _table_key
from onda_sim.formats.rules import Rules
from onda_sim.jit import cache
from onda_sim.web.bench import Bench


@pytest.fixture
def seat(visitor):
    """Starts the table again with other players."""

    def restart_with(opponents=(), judge="greedy"):
        visitor.bench = Bench(opponents, judge, 1)
        visitor.restart()

    usual = visitor.bench
    yield restart_with
    if visitor.bench is not usual:
        visitor.bench.close()


def once(visitor, action):
    """One request, without asking again."""
    return visitor.client.post(f"/api/games/{visitor.game['id']}/{action}", json={"version": visitor.game["version"]})


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def lay_jokers(visitor):
    visitor.do("move", move=visitor.game["scene"]["seats"][0]["cards"][:2])


def test_while_a_player_compiles_the_answer_says_so(visitor, seat, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr("onda_sim.web.bench.SeatedBot", lambda bot: compiled.wait())
    seat()
    visitor.deal()
    lay_jokers(visitor)
    answer = once(visitor, "opponent")
    compiled.set()
    assert answer.status_code == 503 and "Compiling the player greedy" in answer.json["error"]
    assert visitor.do("opponent")["scene"]["seat"] == 2


@pytest.mark.slow
def test_while_players_adapt_requests_tell_the_progress_and_other_games_go_on(visitor, seat, monkeypatch):
    def held(training, title):
        go_on.wait()
        return run(training, title)

    go_on, run, read = threading.Event(), adapting.Training.run, cache.read
    monkeypatch.setattr(adapting.Training, "run", held)
    monkeypatch.setattr(cache, "read", lambda key, kind: None if kind == "weights" else read(key, kind))
    seat(["expert:adapt=1"], "expert:adapt=1")
    try:
        visitor.deal(["expert:adapt=1"], hand_size=4, values=5)
        adapted = visitor.game
        until(lambda: "step 1 of 1" in once(visitor, "hint").json["error"])
        lay_jokers(visitor)
        answer = once(visitor, "opponent")
        assert answer.status_code == 503 and "learning new rules: step 1 of 1" in answer.json["error"]
        visitor.deal(rounds=1)
        assert visitor.do("hint")["choices"]
    finally:
        go_on.set()
    visitor.open(adapted["id"])
    assert visitor.do("opponent")["awaits"] == "you" and visitor.do("hint")["choices"]
    assert "untrained" not in adapted | visitor.ask(f"games/{adapted['id']}")


def test_only_a_users_own_trained_player_gets_a_warning(visitor, seat, write):
    def warning(**rules):
        visitor.deal(["expert:adapt=0"], **rules)
        return visitor.game.get("untrained")

    narrow = "TRAINED_ON = {'hand_size': [12]}\ndef choose_move(view):\n    return view.legal_moves()[0]"
    seat(["expert:adapt=0"], write("narrow.py", narrow))
    assert warning() is None
    assert warning(hand_size=8) == {
        "sentences": [
            "narrow was not trained on hand_size=8, and may play badly.",
            "Hints, reviews and advice rest on its play.",
        ],
        "command": "onda train --rule hand_size=8 --table-size 2",
    }
    advice = visitor.ask("advice", {"position": {"hand": "9a 4b"}, "rules": {"hand_size": 8}})
    assert "hand_size=8" in advice["untrained"]["sentences"][0]


def test_the_second_opinion_is_the_card_that_was_fitted_to_this_table(visitor, monkeypatch):
    def hint(players):
        position = {"hand": "2a 3a 4a 8b", "jokers": [], "others": [{"hand": 4}] * (players - 1)}
        return visitor.ask("advice", {"position": position, "rules": rules})

    rules, read = {"values": 9, "hand_size": 6}, cache.read
    bundled = hint(3)["card"]
    assert not bundled["fitted"] and "Lead without spending a 1 or 9." in bundled["lines"]

    card = json.dumps([1, "[[lines]]\nsay = 'Lead a 3.'\nwhen = 'low == 3 and length == 1'"]).encode()
    stored = {(_table_key(Rules().updated(rules), 3), "card"): card}
    monkeypatch.setattr(cache, "read", lambda *entry: stored.get(entry) or read(*entry))
    found = hint(3)
    assert found["second_opinion"]["faces"] == ["3a"] and found["card"]["lines"] == ["Lead a 3."]
    assert hint(4)["card"] == bundled
    visitor.ask("rule-sets/keep", {"rules": rules, "players": 3})
    assert visitor.ask("checklist?players=3") == found["card"] and found["card"]["fitted"]


OWN = """import os, time
PLAIN = {{}}
def choose_move(view):
    PLAIN[0] = 0
    {}
    return view.legal_moves()[0]
"""


def test_a_file_is_one_player_however_its_path_is_typed(visitor, seat, write, tmp_path):
    write("own.py", OWN.format("pass"))
    seat(["./own.py", "own.py", str(tmp_path / "own.py"), "Greedy"])
    lobby = visitor.ask("lobby")
    assert lobby["preferred"] == ["./own.py"] * 3 + ["greedy"]
    assert [one["id"] for one in lobby["opponents"]] == ["./own.py", "greedy", "checklist", "expert", "search"]
    visitor.deal(["./own.py"])
    lay_jokers(visitor)
    seat()
    assert "Start `onda play --opponents ./own.py`" in visitor.do("opponent", 500)["error"]
    seat(["own.py"])
    assert visitor.do("opponent")["levels"] == [None, "own.py"]


@pytest.mark.slow
def test_a_users_opponent_that_fails_or_hangs_is_shown_and_ended(visitor, seat, write, tmp_path, capsys, monkeypatch):
    def hanging_process():
        (tmp_path / "pid").write_text("")
        return psutil.Process(int(until(lambda: once(visitor, "opponent") and (tmp_path / "pid").read_text())))

    write("own.py", OWN.format("assert view.leading, repr(view.hand)"))
    seat(["own.py"])
    visitor.deal(["own.py"] * 3)
    for _ in range(5):
        visitor.step()
    error = visitor.do("opponent", status=500)["error"]
    assert "Crab's strategy, own.py, has failed" in error and not re.search(r"\d[ab]", error)
    assert "own.py, line 5" in capsys.readouterr().err

    hangs = "view.seat == 1 or print(os.getpid(), file=open('pid', 'w'), flush=True) or time.sleep(999)"
    write("own.py", OWN.format(hangs))
    assert visitor.do("opponent")["scene"]["seat"] == 2
    first = hanging_process()
    assert until(lambda: once(visitor, "opponent").json["thinking"]["line"]).endswith(f"own.py, line 5: {hangs}")
    assert json.loads(capsys.readouterr().err.partition("Position: ")[2]) == visitor.twin().position()

    waiting = threading.Thread(target=once, args=(visitor, "opponent"))
    waiting.start()
    time.sleep(0.1)
    visitor.do("retry")
    waiting.join()
    assert not first.is_running() and "crashed" not in capsys.readouterr().err

    monkeypatch.setattr("onda_sim.web.visitors.LEFT_SECONDS", 1.0)
    second = hanging_process()
    until(lambda: not second.is_running())  # as no page asks any more
    assert visitor.do("substitute", opponent="greedy")["levels"] == [None, "own.py", "Beginner", "own.py"]
    assert lines(visitor.file.read_text())[0]["players"][2] == "own.py, then greedy"


SPINS = """def choose_move(view):
    count = 0
    while len(view.hand) == 3 and count >= 0: count = (count + view.random_below(3)) % 7
    return view.legal_moves()[0]
"""
IMPATIENT = """
from onda_sim.cli import checking, main
from onda_sim.jobs import watching
checking._PATIENCE_SECONDS = watching.STUCK_SECONDS = 1.0
main._exit(main.main(["check", "own.py", "--threads", "1"]))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "line"),
    [(SPINS, 3), (OWN.format("len(view.hand) != 3 or time.sleep(999)"), 5)],
    ids=["compiled", "plain"],
)
def test_onda_check_gives_the_line_and_the_position_of_a_hang(write, source, line):
    write("own.py", source)
    ended = subprocess.run([sys.executable, "-P", "-c", IMPATIENT], capture_output=True, text=True, timeout=300)
    story = ended.stderr.partition("is stuck")[2]
    assert ended.returncode == 1 and ("plain Python" in ended.stdout) == (source != SPINS)
    assert f"own.py, line {line}: {source.splitlines()[line - 1].strip()}" in story
    assert len(json.loads(story.partition("Position: ")[2])["hand"]) == 3
