"""What a seed plays, pinned. `python tests/golden.py NAME..` pins a player or study again after a deliberate change."""

import contextlib
import hashlib
import io
import json
import sys
import tempfile
from pathlib import Path

from onda_sim import run_experiment
from onda_sim.cli.main import main

FIXTURES = Path(__file__).parent / "fixtures"
GOLDEN = FIXTURES / "golden"
ROUND_KEYS = ("game", "round", "leader", "deal", "jokers", "moves", "scores")
TABLES = {
    "default": (4, []),
    "online": (3, ["preset=online", "new_round=keep", "first_leader=winner"]),
    "three jokers": (2, ["jokers=3", "jokers_after_turn=true", "hand_size=14", "values=12", "joker_penalty=3"]),
}
SPECS = {
    "expert": "expert:adapt=0",
    "master": "master:adapt=0",
    "search": "search:rollouts=24:adapt=0",
    "release-1-expert": str(FIXTURES / "release-1/expert_weights.npz"),
}
STUDIES = ("overview", "tide", "tournament")


def games_of(player):
    """For each table: the scores, to read, and a digest of every card and move."""
    found = {}
    for name, (size, rules) in TABLES.items():
        words = ["replay", "--json", "--fixed-seats", "--players", ",".join([SPECS.get(player, player)] * size)]
        words += ["--games", "2" if "search" in player else "25", *(f"--rule={rule}" for rule in rules)]
        with contextlib.redirect_stdout(io.StringIO()) as out:
            assert main(words) == 0
        rounds = [{key: json.loads(line)[key] for key in ROUND_KEYS} for line in out.getvalue().splitlines()]
        totals = [sum(points) for points in zip(*(one["scores"] for one in rounds), strict=True)]
        found[name] = {"totals": totals, "sha256": hashlib.sha256(json.dumps(rounds).encode()).hexdigest()}
    return found


def tables_of(study):
    """Each table of a small run, as lines of text."""
    players = "greedy,random,tidy" if study in ("overview", "tournament") else "greedy,greedy,greedy"
    with tempfile.TemporaryDirectory() as name:
        config = Path(name, "small.toml")
        config.write_text(f'study = "{study}"\nplayers = "{players}"\ngames = 300')
        if study != "tournament":
            config.write_text(config.read_text() + '\noptions = {checklist = "checklist"}')
        run_experiment(config, Path(name, "out"))
        files = sorted(Path(name, "out/tables").glob("*.csv"))
        return {path.name: path.read_text(encoding="utf-8-sig").splitlines() for path in files}


def digest_of_games():
    """Of all pinned games together."""
    players = sorted(path for path in GOLDEN.glob("*.json") if path.stem not in STUDIES)
    return hashlib.sha256(json.dumps([pinned(path.stem) for path in players]).encode()).hexdigest()[:16]


def pinned(name):
    return json.loads((GOLDEN / f"{name}.json").read_text(encoding="utf-8"))


if __name__ == "__main__":
    for one in sys.argv[1:]:
        content = tables_of(one) if one in STUDIES else games_of(one)
        (GOLDEN / f"{one}.json").write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
