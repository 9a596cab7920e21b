"""`onda train`."""

import functools
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..agent.train.curriculum import SPARRING_PARTNERS, USUAL_SIZE, Everything, OneGame
from ..agent.train.files import TrainingFiles, usual_name
from ..agent.train.training import Plan, Training
from ..files import claimed
from ..formats.settings import Settings
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..jobs.executors import Cores
from ..jobs.runner import Runner
from ..players.bots import BotLoader
from .shared import Output, settings_of, typed_command, whole_flag, with_interval

_GENERATIONS, _FINE_TUNING_GENERATIONS = 1500, 150
_GATE_GAMES = 8000


def _plan(args: Namespace, settings: Settings, loader: BotLoader) -> Plan:
    rules, opponent = settings.game_rules, loader.load(args.against) if args.against else None
    from_scratch = not (settings.rules or args.rules or opponent or args.table_size)
    if args.table_size:
        sizes = [whole_flag(args, "table_size", MIN_PLAYERS, MAX_PLAYERS)]
    else:
        sizes = [size for size in range(MIN_PLAYERS, MAX_PLAYERS + 1) if rules.fits(size)] or [MIN_PLAYERS]
        sizes = [min(max(sizes), USUAL_SIZE)] if opponent else sizes
    rules.check(sizes[0])
    usual = _GENERATIONS if from_scratch else _FINE_TUNING_GENERATIONS
    return Plan(
        Everything(list(map(loader.load, SPARRING_PARTNERS))) if from_scratch else OneGame(rules, sizes, opponent),
        whole_flag(args, "generations", 1, 10**6) or usual,
        settings.seed_or_default,
        settings.games or _GATE_GAMES,
        from_scratch,
        opponent,
        loader.load(args.yardstick) if args.yardstick else None,
    )


def _curve_line(entry: dict[str, Any]) -> str:
    verdict = "promoted" if entry["promoted"] else "the champion stays"
    line = f"Generation {entry['generation']}: {entry['gain']:+.3f} points a round over the champion; {verdict}."
    if "win_rate" in entry:
        line += f" Against the yardstick: {entry['margin']:+.3f} points, {entry['win_rate']:.1%} of games."
    return line


def train_command(args: Namespace) -> Output:
    settings, loader = settings_of(args), BotLoader()
    plan, shipped = _plan(args, settings, loader), loader.load("expert").with_parameters({"adapt": 0})
    alone = "expert_weights" if plan.from_scratch else "adapted_expert"
    files = TrainingFiles(Path(args.out or (usual_name(plan.opponent) if plan.opponent else alone)))
    runner = Runner(Cores(settings.threads), command=typed_command(args), progress=False)
    with claimed(files.weights, files.player, files.checkpoint):
        training = Training(plan, shipped, runner, files.resume(plan.fingerprint, plan.opponent))
        write_player = functools.partial(
            files.write_player, training.progress, plan.curriculum.trained_on, not plan.opponent
        )
        if training.progress.generation:
            print(f"Going on from generation {training.progress.generation} of {files.checkpoint}.", file=sys.stderr)
        for entry in training.run():
            if entry:
                write_player()
                tqdm.write(_curve_line(entry), file=sys.stderr)
            files.save(plan.fingerprint, plan.opponent, training.progress)
        if not (files.weights.exists() and files.player.exists()):  # of a finished run, and lost since
            write_player()
        opponent, size = plan.opponent or shipped, len(plan.curriculum.gate_table.seats)
        verdict = training.verdict(opponent)
    margin, won = verdict.players[0].margin, verdict.players[0].win_rate
    if args.json:
        result = with_interval("gain", margin) | with_interval("win_rate", won)
        about = {"file": str(files.player), "weights": str(files.weights), "opponent": opponent.label, "players": size}
        yield {**about, "games": verdict.games, **result, "curve": training.progress.curve}
        return
    against = opponent.label if plan.opponent else "the shipped expert"
    yield (
        f"On {verdict.games:,} fresh games against {size - 1} of {against}, the new player gains {margin} "
        f"points a round, and wins {won.value:.1%} ± {won.half_width:.1%} where par is {1 / size:.0%}."
    )
    if plan.opponent and round(margin.low, 2) > 0:
        yield f"So {opponent.label} can be exploited by at least {margin.low:.2f} points a round."
    elif plan.opponent:
        yield f"So this run found no sure way to exploit {opponent.label}."
    wrote = f"Wrote {' and '.join(map(str, files.written))}." if files.written else "The run was already finished."
    yield f"{wrote} Name it as a player: {files.player}"
