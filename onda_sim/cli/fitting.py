"""`onda tune`."""

import contextlib
import itertools
import json
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from .flags import USUAL, Commands
from .shared import Output, columns, percent, settings_of, table_sentence, typed_command, whole_flag


def declare(command: Commands) -> None:
    tune = command("tune", tune_command, "fit a strategy's PARAMS, within its BOUNDS", *USUAL, "--precision", "--debug")
    tune.add_argument("strategy", metavar="STRATEGY")
    tune.add_argument(
        "--opponents", metavar="A,B,..", help="the other seats; one name fills them all (default: STRATEGY)"
    )
    tune.add_argument("--table-size", metavar="N", default="4", help="when one name fills the other seats (default: 4)")
    tune.add_argument("--generations", metavar="N", default="30", help="default: 30")
    tune.add_argument("--only", metavar="A,B,..", help="tune just these parameters")
    tune.add_argument(
        "--for", dest="goal", metavar="GOAL", default="margin", help="margin, or win for games won (default: margin)"
    )
    tune.add_argument("--out", metavar="FILE", help="default: <name>.tuned.json")


_GAMES_A_CANDIDATE = 2000


@contextlib.contextmanager
def _claimed_output(typed: str | None, stem: str) -> Iterator[Path]:
    """Checked and held before the work starts. A name that the user did not choose never replaces a file."""
    from ..files import claimed, claimed_new
    from ..players.bots import is_tuned_file

    if typed is None:
        names = (Path(f"{stem}.tuned{number if number > 1 else ''}.json") for number in itertools.count(1))
        with claimed_new(names) as path:
            yield path
        return
    path = Path(typed)
    if path.suffix.lower() == ".py" or path.is_dir():
        raise InputError(f"--out {typed}: tuned parameters are a JSON file, such as {stem}.tuned.json")
    with claimed(path):
        if path.exists() and not is_tuned_file(path):
            raise InputError(f"--out {typed} exists and holds no tuned parameters. Choose another name.")
        yield path


def tune_command(args: Namespace) -> Output:
    from ..files import write_atomically
    from ..formats import parsing
    from ..formats.settings import split_players
    from ..jobs.backends import Threads
    from ..jobs.runner import Runner
    from ..lab.comparing import comparison_json
    from ..lab.sampling import SampleSize
    from ..lab.tuning import Tuning
    from ..players.bots import BotLoader, tuned_file_text

    settings, generations, loader = settings_of(args), whole_flag(args, "generations", 1, 10**6), BotLoader()
    with parsing.located("--for"):
        goal = parsing.one_of(args.goal, ("margin", "win"))
    names = split_players(args.opponents) if args.opponents else [args.strategy]
    if len(names) == 1:
        names *= whole_flag(args, "table_size", 2, 5) - 1
    bot, opponents = loader.load(args.strategy), [loader.load(name) for name in names]
    labels = [one.label for one in opponents]
    runner = Runner(Threads(settings.threads), command=typed_command(args), progress=False)
    size = SampleSize(settings.games or _GAMES_A_CANDIDATE, settings.precision)
    tuning = Tuning(opponents, settings.game_rules, runner, settings.seed_or_default, size, goal == "win", args.debug)
    with _claimed_output(args.out, bot.strategy.script.path.stem) as path:
        result = tuning.tune(bot, generations, split_players(args.only) if args.only else [])
        verdict, margin = result.verdict, result.verdict.players[0].margin
        about = {"opponents": labels, "rules": tuning.rules.changes(), "seed": tuning.seed, "for": goal}
        about |= comparison_json(verdict)
        about |= {"margin": margin.value, "margin_ci": [margin.low, margin.high]}
        write_atomically(path, tuned_file_text(result.bot, path, about))
    if args.json:
        yield json.dumps({"file": str(path), "params": result.values, **about})
        return
    changes = [[name, f"{bot.parameters[name]}", f"{value}"] for name, value in result.values.items()]
    yield columns([["parameter", "before", "tuned"], *changes])
    yield f"The tuned and the untuned player each played {verdict.games_each:,} fresh games {table_sentence(labels)}."
    word = {1: "better", 0: "not clearly different", -1: "worse"}[tuning.objective(verdict).sign()]
    yield (
        f"In {'games won' if tuning.for_win else 'points'} the tuned one is {word}. It gains {verdict.gain} points a "
        f"round and {percent(verdict.win_gain)} of the games."
    )
    yield f"Its margin against those opponents is {margin} points a round."
    if len({one.digest for one in opponents}) == 1 and margin.sign() > 0:
        yield f"So {labels[0]} can be exploited by at least {margin.low:.2f} points a round."
    yield f"Name it as a player: {path}"
