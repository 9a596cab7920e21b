"""Fits the constants of `game.win_chance` to played games, and checks their calibration on other games.

python -m onda_sim.agent.train.win_fit [--games N] [--player NAME] [--check-only]
"""

import argparse
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize

from ...engine import transcript
from ...formats.settings import Settings
from ...game.options import MAX_PLAYERS, MIN_PLAYERS, RuleSet
from ...game.win_chance import FITTED, WinModel, leads_to_come, odds, stake
from ...lab.lab import command_lab

SIZES = range(MIN_PLAYERS, MAX_PLAYERS + 1)
TABLES: list[tuple[int, dict[str, Any]]] = [
    *((players, {}) for players in (*SIZES, 4)),
    (4, {"hand_size": 7}),
    (3, {"hand_size": 18, "rounds": 2}),
    (4, {"joker_penalty": 4}),
    (4, {"out_bonus": 6}),
    (3, {"rounds": 8}),
    (4, {"card_penalty": 3, "first_leader": "winner"}),
]
_FIT_SEED, _CHECK_SEED, _BINS = 1000, 2000, 10


@dataclass(frozen=True)
class Games:
    """One table's games. The arrays go by game, round about to start, and seat."""

    rules: RuleSet
    totals: np.ndarray
    leads: np.ndarray
    shares: np.ndarray  # of the win

    def chances(self, model: WinModel) -> np.ndarray:
        """`win_chance`, for all of them at once."""
        size, unit = self.rules.players - MIN_PLAYERS, stake(model, self.rules)
        rounds_left = np.arange(self.rules.rounds, 0, -1)[:, None]
        projected = self.totals + model.lead_worths[size] * unit * self.leads
        spread = model.spreads[size] * unit * rounds_left**model.growth
        found = odds(model, (projected.max(axis=2, keepdims=True) - projected) / spread)
        return found / found.sum(axis=2, keepdims=True)


def played(player: str, players: int, rules: dict[str, Any], games: int, seed: int) -> Games:
    lab, filled = command_lab([player] * players, Settings(games, None, seed, 1, rules), "the same fit"), RuleSet()
    lab.rules.fill(filled, players)
    job = lab.job(transcript.transcriber(with_moves=False))
    rows = lab.shared.runner.play(job, games).rows.reshape(games, filled.rounds, players, -1)
    points, leaders = rows[..., transcript.POINTS], rows[..., transcript.LEADER]
    totals = points.cumsum(axis=1)
    best = totals[:, -1:] == totals[:, -1:].max(axis=2, keepdims=True)
    leads = np.array(
        [
            [
                [leads_to_come(filled, seat, filled.rounds - number, leader) for seat in range(players)]
                for leader in range(players)
            ]
            for number in range(filled.rounds)
        ]
    )[np.arange(filled.rounds), leaders[..., 0]]
    return Games(filled, totals - points, leads, np.broadcast_to(best / best.sum(axis=2, keepdims=True), totals.shape))


def _model(numbers: Any) -> WinModel:
    count, rounded = len(SIZES), [float(number) for number in numbers]
    return WinModel(tuple(rounded[:count]), tuple(rounded[count : 2 * count]), *rounded[2 * count :])


def fit(tables: list[Games]) -> WinModel:
    """By maximum likelihood."""

    def log_loss(numbers: np.ndarray) -> float:
        return -sum((games.shares * np.log(games.chances(_model(numbers)) + 1e-9)).mean() for games in tables)

    first = [*FITTED.spreads, *FITTED.lead_worths, *FITTED[2:]]
    bounds = [(0.05, None)] * len(SIZES) + [(None, None)] * len(SIZES) + [(0, None)] * len(FITTED[2:])
    return _model(optimize.minimize(log_loss, first, bounds=bounds).x.round(3))


def calibration(games: Games, model: WinModel) -> list[tuple[float, float, int]]:
    """For each tenth of the chances that occurs: the mean chance given, the share really won, and the cases."""
    chances, shares = games.chances(model).ravel(), games.shares.ravel()
    bins = np.minimum((chances * _BINS).astype(int), _BINS - 1)
    return [(chances[bins == one].mean(), shares[bins == one].mean(), (bins == one).sum()) for one in np.unique(bins)]


def calibration_error(games: Games, model: WinModel) -> float:
    """The mean distance between the chance given and the share won, over the tenths."""
    given, won, cases = np.array(calibration(games, model)).T
    return float(np.average(abs(given - won), weights=cases))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=5000, help="at each table, to fit and again to check")
    parser.add_argument("--player", default="expert")
    parser.add_argument("--check-only", action="store_true", help="check the constants that are in use")
    args, model = parser.parse_args(), FITTED
    if not args.check_only:
        model = fit([played(args.player, *table, args.games, _FIT_SEED + index) for index, table in enumerate(TABLES)])
    print(model)
    for index, (players, rules) in enumerate(TABLES):
        games = played(args.player, players, rules, args.games, _CHECK_SEED + index)
        pairs = " ".join(
            f"{100 * given:.0f}:{100 * won:.0f}" for given, won, cases in calibration(games, model) if cases >= 200
        )
        print(f"{players} players {rules}: off by {calibration_error(games, model):.1%}; given:won {pairs}")


if __name__ == "__main__":
    main()
