import json
import time

import pytest
from helpers import lines

from onda_sim import Game
from onda_sim.web.app import create_app
from onda_sim.web.bench import Bench
from onda_sim.web.library import Library
from onda_sim.web.rules_form import RulesForm


class Visitor:
    """Talks to the app as the page does."""

    def __init__(self, bench, folder):
        self.bench, self.folder = bench, folder
        self.restart()

    def restart(self, rules=None):
        self.client = create_app(self.bench, Library(self.folder), RulesForm(rules or {}), 80).test_client()

    def ask(self, path, body=None, status=200):
        method = "GET" if body is None else "POST"
        while (answer := self.client.open(f"/api/{path}", method=method, json=body)).status_code in (202, 503):
            time.sleep(0.05)
        assert answer.status_code == status, answer.text
        return answer.json

    def open(self, name):
        self.game = self.ask(f"games/{name}")

    def deal(self, opponents=2, coach=False, **rules):
        seats = ["greedy"] * opponents if isinstance(opponents, int) else opponents
        self.open(self.ask("games", {"opponents": seats, "rules": rules, "coach": coach})["id"])

    def post(self, action, status=200, **body):
        answer = self.ask(f"games/{self.game['id']}/{action}", body, status)
        self.game = answer if "awaits" in answer else self.game
        return answer

    def do(self, action, status=200, **body):
        return self.post(action, status, version=self.game["version"], **body)

    def take_back(self, status=200):
        return self.post("take-back", status, round=self.game["scene"]["round"], step=self.game["last_own_step"])

    def review(self, number, status=200):
        return self.post("review", status, round=number)

    def progress(self):
        while (progress := self.ask("reviews", {}))["unreviewed"]:
            pass
        return progress

    @property
    def file(self):
        return self.folder / f"{self.game['id']}.jsonl"

    def twin(self):
        """The same game, with every card in sight."""
        rounds = lines(self.file.read_text())
        return Game.from_record(rounds, rounds[0]["practice"]["seed"])

    def step(self, player="random"):
        if self.game["awaits"] == "you":
            return self.do("move", move=self.twin().ask(player).to_json())
        return self.do({"opponent": "opponent", "next round": "next", "answer": "play-on"}[self.game["awaits"]])

    def finish_round(self):
        while self.game["scene"]["phase"] != "over":
            self.step()


@pytest.fixture(scope="session")
def bench():
    return Bench(judge="greedy", threads=1)


@pytest.fixture
def visitor(bench, tmp_path, monkeypatch):
    monkeypatch.setattr("secrets.randbits", lambda _: 987654321987)
    return Visitor(bench, tmp_path)


@pytest.fixture(scope="session")
def save():
    """Writes a game against `greedy` as the table would have saved it."""

    def write_game(path, game, **notes):
        records = game.record(unfinished=True)
        closed = sum(record["scores"] is not None for record in records) - game.over
        usual = {"format": 2, "opponents": ["greedy"] * (game.players - 1), "seed": 1, "rounds_closed": closed}
        records[0]["practice"] = usual | {"started": 1e9} | notes
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records))

    return write_game
