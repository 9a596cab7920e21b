"""`onda tune`."""

import itertools
from argparse import Namespace
from pathlib import Path

from ..files import claimed_new
from ..formats.settings import split_players
from ..lab.tuning import MAX_GENERATIONS, Tuning, claimed_tuned_file, tuning_lab
from ..players.bots import split_spec
from .shared import Output, columns, percent, settings_of, table_sentence, typed_command, whole_flag


def tune_command(args: Namespace) -> Output:
    generations = whole_flag(args, "generations", 1, MAX_GENERATIONS)
    lab = tuning_lab(args.strategy, args.opponents, settings_of(args), typed_command(args), args.debug)
    tuning = Tuning(lab, args.goal, split_players(args.only) if args.only else [])
    stem = Path(split_spec(tuning.untuned.spec(Path()))[0]).stem
    usual = (Path(f"{stem}.tuned{number if number > 1 else ''}.json") for number in itertools.count(1))
    with claimed_tuned_file(Path(args.out)) if args.out else claimed_new(usual) as path:
        verdict, about = tuning.run(generations, path)
    if args.json:
        yield {"file": str(path), "params": tuning.values, **about}
        return
    opponents, margin = lab.players[1:], verdict.margins[0]
    changes = [[name, f"{tuning.untuned.parameters[name]}", f"{value}"] for name, value in tuning.values.items()]
    yield columns([["parameter", "before", "tuned"], *changes])
    yield f"The tuned and untuned player each played {verdict.games_each:,} fresh games {table_sentence(opponents)}."
    word = {1: "better", 0: "not clearly different", -1: "worse"}[tuning.objective(verdict).sign()]
    yield (
        f"In {'games won' if tuning.for_win else 'points'} the tuned one is {word}. It gains {verdict.gain} points a "
        f"round and {percent(verdict.win_gain)} of the games."
    )
    if verdict.same_games:
        yield "The parameters changed no move: the very same games were played. Does it read view.params?"
    yield f"Its margin against those opponents is {margin} points a round."
    if len({lab.bot(name).digest for name in opponents}) == 1 and margin.sign() > 0:
        yield f"So {opponents[0]} can be exploited by at least {margin.low:.2f} points a round."
    yield f"Name it as a player: {path}"
    yield f"Or paste this into its file:\n{tuning.params_line}"
