"""Measures what each level's player loses a round, for `ANCHORS` in onda_sim/web/level.py.

    python tests/benchmarks/levels.py [GAMES [OPPONENT]]

Each plays seat 0 against three opponents, and is reviewed as a person's game is.
"""

import statistics
import sys

from onda_sim import Game
from onda_sim.coach.judge import JUDGE, ROLLOUTS_A_DECISION
from onda_sim.coach.positions import PlayingOn
from onda_sim.coach.review.rounds import review_round
from onda_sim.formats.settings import Settings
from onda_sim.players.bots import BotLoader
from onda_sim.web.bench import BUNDLED
from onda_sim.web.level import ANCHORS, ANCHORS_OPPONENT, half_width
from onda_sim.web.saved import replayed

GAMES, SEED = 100, 2024


def round_losses(judge, player, opponent, number):
    game = Game(4, SEED, number=number)
    while not game.over:
        game.step(game.ask(opponent if game.seat else player))
    return [review_round(judge, one, 0, with_luck=False).cost(0) for one in replayed(game.record())]


def main(games=GAMES, against=ANCHORS_OPPONENT):
    load = BotLoader().load
    judge = PlayingOn.load(JUDGE, JUDGE, True, "the same command").judge(Settings(threads=1), ROLLOUTS_A_DECISION)
    for spec in [spec for spec, level, _ in BUNDLED if level in ANCHORS]:
        player, opponent = load(spec), load(against)
        losses = [loss for number in range(int(games)) for loss in round_losses(judge, player, opponent, number)]
        print(f"{spec:18} {statistics.mean(losses):.2f} ± {half_width(losses):.2f} points a round", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
