"""Fits `expert` briefly to a study's rules, so that a lost bot is not taken for a worse game."""

from ...formats.parsing import located, whole_number
from ...game.rng import derived_seed
from ...lab.lab import Lab, trials_of
from ...players.trained import unwarned
from ...runs.folder import CHECKPOINTS
from .curriculum import OneGame
from .files import TrainingFiles
from .training import Plan, Training

_GATE_GAMES = 2000


def adapt_expert(lab: Lab, generations: int = 20) -> str:
    """Train `expert` on the lab's rules and table sizes, and return the new player's name.

    Its files lie among the run's checkpoints, so the same run goes on with them.
    """
    trials = trials_of(lab)
    with located("generations"):
        generations = whole_number(generations, 1, 10**6)
    sizes = [size for size in lab.table_sizes if lab.rules.fits(size)]
    lab.rules.check(min(sizes or lab.table_sizes))
    seed = derived_seed(trials.seed, "adapting")
    plan = Plan(OneGame(lab.rules, sizes), generations, seed, _GATE_GAMES, from_scratch=False)
    files = TrainingFiles(trials.context.folder.path.resolve() / CHECKPOINTS / f"adapted_{plan.fingerprint}.py")
    with unwarned():
        training = Training(plan, trials.context.bot("expert"), files, trials.context.runner)
        list(training.run())
    if not (files.weights.exists() and files.player.exists()):
        training.write_player()
    return str(files.player)
