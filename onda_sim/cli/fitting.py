"""`onda tune`."""

import itertools
import json
from argparse import Namespace
from pathlib import Path

from ..errors import InputError
from .flags import USUAL, Commands
from .shared import Output, columns, settings_of, whole_flag


def declare(command: Commands) -> None:
    tune = command("tune", tune_command, "fit a strategy's PARAMS", *USUAL)
    tune.add_argument("strategy", metavar="STRATEGY")
    tune.add_argument(
        "--opponents", metavar="A,B,..", help="the other seats; one name fills them all (default: STRATEGY)"
    )
    tune.add_argument("--table-size", metavar="N", default="4", help="when one name fills the other seats (default: 4)")
    tune.add_argument("--generations", metavar="N", default="30", help="default: 30")
    tune.add_argument("--only", metavar="A,B,..", help="tune just these parameters")
    tune.add_argument("--out", metavar="FILE", help="default: <name>.tuned.json")


_GAMES_A_CANDIDATE = 2000


def _free_path(typed: str | None, stem: str) -> Path:
    """Checked before the work starts. A name that the user did not choose never replaces a file."""
    from ..players.bots import is_tuned_file

    if typed is None:
        names = (Path(f"{stem}.tuned{number if number > 1 else ''}.json") for number in itertools.count(1))
        return next(path for path in names if not path.exists())
    if Path(typed).suffix.lower() == ".py" or Path(typed).is_dir():
        raise InputError(f"--out {typed}: tuned parameters are a JSON file, such as {stem}.tuned.json")
    if Path(typed).exists() and not is_tuned_file(Path(typed)):
        raise InputError(f"--out {typed} exists and holds no tuned parameters. Choose another name.")
    return Path(typed)


def tune_command(args: Namespace) -> Output:
    from ..files import write_atomically
    from ..formats.settings import split_players
    from ..jobs.backends import Threads
    from ..jobs.failures import shell_command
    from ..jobs.runner import Runner
    from ..lab.tuning import tune
    from ..players.bots import BotLoader, tuned_file_text

    settings, generations, loader = settings_of(args), whole_flag(args, "generations", 1, 10**6), BotLoader()
    bot, names = loader.load(args.strategy), split_players(args.opponents) if args.opponents else [args.strategy]
    opponents = [
        loader.load(name) for name in (names * (whole_flag(args, "table_size", 2, 5) - 1) if len(names) == 1 else names)
    ]
    path, rules, seed = (
        _free_path(args.out, bot.strategy.script.path.stem),
        settings.game_rules,
        settings.seed_or_default,
    )
    runner = Runner(Threads(settings.threads), command=shell_command(args.words), progress=False)
    only = split_players(args.only) if args.only else []
    result = tune(bot, opponents, rules, runner, seed, settings.games or _GAMES_A_CANDIDATE, generations, only)
    gain, margin = result.verdict.gain, result.verdict.players[0].margin
    about = {
        "opponents": [one.label for one in opponents],
        "rules": rules.changes(),
        "seed": seed,
        "gain": gain.value,
        "gain_ci": [gain.low, gain.high],
        "margin": margin.value,
        "margin_ci": [margin.low, margin.high],
    }
    write_atomically(path, tuned_file_text(result.bot, path, about))
    if args.json:
        yield json.dumps({"file": str(path), "params": result.values, **about})
        return
    changes = [[name, f"{bot.parameters[name]}", f"{value}"] for name, value in result.values.items()]
    yield columns([["parameter", "before", "tuned"], *changes])
    verdict = {1: "better", 0: "not clearly different", -1: "worse"}[gain.sign()]
    yield f"On {result.verdict.games:,} fresh games the tuned player is {verdict}: {gain} points a round."
    yield f"Its margin against {', '.join(one.label for one in opponents)} is {margin} points a round."
    if len({one.digest for one in opponents}) == 1:
        yield f"So {opponents[0].label} can be exploited by at least {max(margin.low, 0):.2f} points a round."
    yield f"Name it as a player: {path}"
