"""Times what a person waits for at the practice table and in a review, as shares of their limits.

Run it twice: the first run compiles.
"""

import tempfile
import time
from pathlib import Path

from onda_sim.coach.review.whole import review
from onda_sim.web.app import create_app
from onda_sim.web.bench import Bench
from onda_sim.web.library import Library
from onda_sim.web.rules_form import RulesForm

LIMITS = {"opponent": 0.3, "hint": 2.0, "move": 2.0, "review": 2.0, "onda review": 20.0}  # seconds


def main():
    waits = {name: [] for name in LIMITS}
    with tempfile.TemporaryDirectory() as folder:
        client = create_app(Bench(), Library(Path(folder)), RulesForm({}), 80).test_client()
        game = client.post("/api/games", json={"opponents": ["search"] * 3, "coach": True}).json
        game = client.get(f"/api/games/{game['id']}").json

        def ask(action, **body):
            while True:
                began = time.perf_counter()
                answer = client.post(f"/api/games/{game['id']}/{action}", json=body)
                if answer.status_code != 503:
                    waits.get(action, []).append(time.perf_counter() - began)
                    return answer.json

        ask("hint", version=0)
        waits["hint"].clear()  # it loaded the judge
        while game["awaits"] != "nobody":
            version = game["version"]
            if game["awaits"] == "you":
                game = ask("move", version=version, move=ask("hint", version=version)["choices"][0]["move"])
            elif game["awaits"] == "answer":
                game = ask("play-on", version=version)
            elif game["awaits"] == "opponent":
                game = ask("opponent", version=version)
            else:
                ask("review", round=game["scene"]["round"])
                game = ask("next", version=version)
        began = time.perf_counter()
        review(Path(folder, f"{game['id']}.jsonl"), out=folder)
        waits["onda review"].append(time.perf_counter() - began)
    for name, seconds in waits.items():
        median, worst = sorted(seconds)[len(seconds) // 2], max(seconds)
        print(f"{name:12} median {median:.3f} s, worst {worst:.3f} s: {worst / LIMITS[name]:.0%} of {LIMITS[name]} s")


if __name__ == "__main__":
    main()
