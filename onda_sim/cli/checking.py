"""`onda check`."""

import dataclasses
import time
from argparse import Namespace
from typing import Any

from ..errors import InputError, NotCompilable, StrategyError
from ..formats.settings import Settings
from ..game.moves import Kind
from ..jit.dependencies import is_plug_in
from ..jit.program import obstacles
from ..jobs.executors import Cores
from ..jobs.jobs import Job, Totals, as_seated, every_order
from ..jobs.runner import Runner, decisions_a_second
from ..lab.standings import Standings
from ..players.bots import Bot, BotLoader
from ..players.glossary import GLOSSARY
from ..players.strategies import Strategy
from .shared import Output, columns, settings_of, typed_command

_PATIENCE_SECONDS = 10.0
_SECONDS_A_TRIAL = 0.4
_MOST_GAMES = 1000
_SECONDS_IN_ALL = 8.0  # for the trials; those that are left then play single rounds
_SLOWEST_TO_DEBUG = 2000  # decisions a second; uncompiled, a slower strategy would take minutes
_DECISIONS_A_ROUND = 8  # of one seat, roughly
_ODD_BOMBS = [
    {"shape": "single", "lows": [1, 2]},
    {"shape": "run", "length": 3, "suits": "alternating"},
    {"shape": "set", "length": 2, "suits": "alternating"},
]
_PATTERN_BOMBS = [{"counts": [2, 2]}, {"counts": [1, 0, 1], "suits": "a"}, {"shape": "run", "length": 6}]
_TRIALS: list[tuple[int, dict[str, Any]]] = [
    *((players, {}) for players in (4, 2, 3, 5)),
    (4, {"preset": "online"}),
    (4, {"jokers": 0}),
    (3, {"jokers": 1, "turns": False}),
    (3, {"jokers": 3, "jokers_after_turn": True}),
    (4, {"max_jokers_per_play": 0, "bombs": []}),
    (4, {"bombs": _ODD_BOMBS}),
    (4, {"bombs": _PATTERN_BOMBS, "play_after_turn": "optional"}),
    (3, {"run_suits": "same", "all_joker_plays": False, "out_bonus": 5, "card_penalty": 2}),
    (2, {"hand_size": 30, "values": 15}),
    (5, {"hand_size": 3, "jokers": 2, "values": 4}),
    (2, {"hand_size": 4, "jokers": 1, "values": 2}),
    (4, {"new_round": "keep", "first_leader": "winner", "joker_penalty": 5, "rounds": 6}),
]


def _obstacles(strategy: Strategy) -> list[NotCompilable]:
    """Every line that keeps it from being compiled."""
    if not strategy.refusal:
        return []
    is_plain = strategy.player is None and not strategy.batched and all(map(is_plug_in, strategy.functions.values()))
    found = obstacles(strategy.entry(compiled=True), strategy.layout, GLOSSARY) if is_plain else []
    return [one for one in found if isinstance(one, NotCompilable)] or [strategy.refusal]


def _unadapted(bot: Bot) -> Bot:
    """The same player without adapting: a check asks for legal moves, so it need not wait for any training."""
    named = {name: _unadapted(one) for name, one in bot.parameters.items() if isinstance(one, type(bot))}
    never = {"adapt": 0} if isinstance(bot.parameters.get("adapt"), int) and "weights" in bot.parameters else {}
    return dataclasses.replace(bot.with_parameters(named | never), trained_on=None)


def _compare_with_python(job: Job, runner: Runner) -> None:
    compiled, uncompiled = (runner.play(dataclasses.replace(job, debug=debug), 2).cells for debug in (False, True))
    if (compiled != uncompiled).any():
        raise StrategyError(f"{job.bots[0].label} plays other games with --debug. Does a tie hang on a last digit?")


def _played_briefly(job: Job, runner: Runner) -> Totals:
    """Plays ever more deals, while the pace so far says that they fit into a trial's time."""
    totals, most = Totals.empty(job.cells), job.deals_for(_MOST_GAMES)
    seconds, more = 0.0, 1
    while more > 0:
        part = runner.play(job, more, first_deal=totals.deals)
        totals, seconds = totals.plus(part), seconds + part.seconds
        fitting = int(totals.deals * _SECONDS_A_TRIAL / max(seconds, 1e-6))
        more = min(fitting, most) - totals.deals
    return totals


def _trials(
    bots: tuple[Bot, ...], settings: Settings, debug: bool, runner: Runner, speed: float
) -> list[dict[str, Any]]:
    """Plays under each trial's rules. Without `--games` a slow strategy plays fewer games, or a single round."""
    trials, end = [], time.monotonic() + _SECONDS_IN_ALL
    for players, changes in _TRIALS:
        rules, orders = settings.game_rules.updated(changes), every_order([0] + [1] * (players - 1))
        if not rules.fits(players):
            continue
        decisions_a_deal = players * rules.rounds_for(players) * _DECISIONS_A_ROUND
        if not settings.games and (decisions_a_deal > speed * _SECONDS_A_TRIAL or time.monotonic() > end):
            rules, orders = rules.updated({"rounds": 1}), (orders[0][:1],)
        job = Job(bots, orders, rules, settings.seed_or_default, debug=debug)
        totals = runner.play(job, job.deals_for(settings.games)) if settings.games else _played_briefly(job, runner)
        standings = Standings(job, totals)
        margin = standings.players[0].margin.value
        trials.append({"players": players, "rules": rules.changes(), "games": standings.games, "margin": margin})
    return trials


def check_command(args: Namespace) -> Output:
    settings, loader = settings_of(args), BotLoader()
    bot, greedy, seed = _unadapted(loader.load(args.strategy)), loader.load("greedy"), settings.seed_or_default
    uncompilable = [] if args.debug else _obstacles(bot.strategy)
    if uncompilable and args.compiled:
        raise InputError("\n".join(map(str, uncompilable)))
    if uncompilable and not args.json:  # first, as a real mistake among them will stop the trials
        yield f"{bot.label} runs as plain Python. What keeps it from being compiled:"
        yield from (f"  {one.file}, line {one.line}: {one.source}\n    {one.hint}" for one in uncompilable)
    runner = Runner(Cores(settings.threads), command=typed_command(args), progress=False, patience=_PATIENCE_SECONDS)
    alone = Job((bot,), as_seated([0] * 2), settings.game_rules, seed, debug=args.debug)
    one_round = dataclasses.replace(alone, rules=alone.rules.updated({"rounds": 1}))
    timed = (dataclasses.replace(one_round, bots=(one,), orders=as_seated([0] * 4)) for one in (bot, greedy))
    own_speed, greedy_speed = (decisions_a_second(job, dataclasses.replace(runner, executor=Cores(1))) for job in timed)
    trials = _trials((bot, greedy), settings, args.debug, runner, own_speed)
    narrowed = dataclasses.replace(one_round, bots=(dataclasses.replace(bot, kinds=Kind.PASS | Kind.PLAIN_PLAY),))
    _played_briefly(narrowed, runner)  # studies ask with some kinds of move left out
    if own_speed > _SLOWEST_TO_DEBUG and bot.strategy.program:
        _compare_with_python(alone, runner)
    if args.json:
        yield {
            "strategy": bot.label,
            "compiled": not (args.debug or bot.strategy.refusal),
            "obstacles": [vars(one) for one in uncompilable],
            "trials": trials,
            "decisions_a_second": own_speed,
            "greedy_decisions_a_second": greedy_speed,
        }
        return
    rows = [
        [str(one["players"]), f"{one['games']:,}", f"{one['margin']:+.2f}", " ".join(one["rules"])[:70] or "default"]
        for one in trials
    ]
    yield columns([["players", "games", "margin against greedy", "rules"], *rows])
    yield f"{bot.label} made only legal moves in all {len(trials)} trials."
    yield f"Speed: {own_speed:,.0f} decisions a second on one core; greedy makes {greedy_speed:,.0f}."
