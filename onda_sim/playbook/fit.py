"""Fits a playbook: forks say which lines pay, and play settles what forks cannot.

The first forks are of the table's first player. Later ones are of the playbook itself, so that it learns from the
hands that it gets itself into (policy iteration).
"""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from ..errors import InputError
from ..formats import parsing
from ..formats.parsing import located
from ..lab.lab import Lab, trials_of
from ..lab.thumbs.files import write_player
from ..lab.trials import Trials
from ..players.bots import Bot
from .candidates import ANSWERS, Candidates, load_candidates
from .files import playbook_source, trial_source
from .forks import decisions_of, fork_hands, observer_for
from .search import CountLine, Decisions, answers, first_draft, in_teaching_order, in_whole_points, search
from .sheet import LEARNERS, MOST_LINES, STEPS, Playbook, read_playbook

_PASS_SHARE = 0.5  # of the run's games, as hands that are forked
_LATER_PASSES = 2
_MOST_HANDS = 100_000  # in a pass; their rows are held in memory
_PRECISE_GAMES = 20_000  # stands in for `games` in a run with a `precision`
_WAYS_SHARE, _ALONE_SHARE, _WORTH_SHARE = 0.5, 0.2, 0.5
_MOST_ANSWERS_TRIED = 30


class _Trier:
    """Plays lines at the run's table, on deals that no printed figure comes from."""

    def __init__(self, trials: Trials, candidates: Candidates) -> None:
        self.trials, self.candidates = trials.but(deals="trying"), candidates
        self.player = trials.context.bot(
            write_player(trials, "playbook_trials.py", trial_source(candidates, MOST_LINES))
        )

    def bot(self, way: int | None, lines: Sequence[CountLine]) -> Bot:
        table = np.zeros((MOST_LINES, 5), np.int64)
        for row, line in zip(table, lines, strict=False):
            row[:] = line.measure, *(*line.conditions, -1, -1)[:2], line.points, line.otherwise
        return self.player.with_parameters({"table": table, "way": -1 if way is None else way})

    def helps_alone(self, way: int | None, lines: Sequence[CountLine]) -> bool:
        trials, advice = self.trials.but(share=_ALONE_SHARE), self.bot(way, lines)
        for learner in map(trials.context.bot, LEARNERS):
            advised = advice.with_parameters({"only": 2 if lines else 1, "base": learner})
            if trials.compare(advised, learner).gain.sign() <= 0:
                return False
        return True

    def best_way(self, lines: Sequence[CountLine]) -> int | None:
        """The best that also helps alone, by successive halving; else just the best."""
        ways = list(range(len(self.candidates.ways))) if self.trials.rules.jokers else []
        for share, count in ((0.25, len(ways)), (1, len(ways) // 2)):
            trials = self.trials.but(share=share * _WAYS_SHARE)
            ways[:count] = sorted(ways[:count], key=lambda way: -trials.compare(self.bot(way, lines)).gain.value)
        return next((way for way in ways if self.helps_alone(way, [])), ways[0] if ways else None)

    def with_answers(self, data: Decisions, lines: list[CountLine]) -> list[CountLine]:
        """The lines on turns and on bombs become the best that also help alone; else just the best."""
        for measure, function in enumerate(self.candidates.measures):
            if function.__name__ in ANSWERS and (found := answers(data, lines, measure)[:_MOST_ANSWERS_TRIED]):
                helpful = (line for line in found if self.helps_alone(None, [line.weighted(line.signs or ())]))
                lines = [*(line for line in lines if line.measure != measure), next(helpful, found[0])]
        return lines

    def least_worth(self, way: int | None, lines: list[CountLine]) -> CountLine | None:
        """A line that the playbook does not clearly miss."""
        trials, whole = self.trials.but(share=_WORTH_SHARE), self.bot(way, lines)
        worths = {one: trials.compare(whole, self.bot(way, [x for x in lines if x != one])).gain for one in lines}
        return min(
            (one for one in lines if worths[one].sign(MOST_LINES) <= 0), key=lambda one: worths[one].value, default=None
        )


def candidates_for(lab: Lab, files: Sequence[str], bundled: bool) -> Candidates:
    with located("candidates"):
        listed = list(files) if isinstance(files, tuple) else files
        names = [files] if isinstance(files, str) else parsing.items(listed, 0, 99)
        paths = [trials_of(lab).context.home / parsing.text(name) for name in names]
        for path in paths:
            if not path.is_file():
                raise InputError(f"there is no file {path}")
        return load_candidates(paths, bundled, lab.rules.values)


def hands_of(trials: Trials, share: float) -> int:
    """How many to fork in a pass."""
    games = (trials.size.games or _PRECISE_GAMES) * trials.size.share * share
    return min(max(round(games * trials.rules.rounds_for(len(trials.players))), 1), _MOST_HANDS)


def fit_playbook(lab: Lab, candidates: Sequence[str] = (), bundled: bool = True, lines: int = MOST_LINES) -> Playbook:
    """Fit at most so many lines for the first seat of a lab's table, and write them beside its report as playbook.py.

    `candidates` are files with more of them, and `bundled` says whether the bundled ones take part.
    """
    with located("lines"):
        most = parsing.whole_number(lines, STEPS[0], MOST_LINES)
    library = candidates_for(lab, candidates, bundled)
    trials = trials_of(lab).but(deals="fitting")
    trier = _Trier(trials, library)
    observer = observer_for(library, trier.player.strategy.script.module)
    most -= bool(library.ways and trials.rules.jokers)
    player, forked, way = trials.context.bot(trials.players[0]), [], None
    count: list[CountLine] = []
    whole: list[CountLine] = []
    for number in tqdm(range(1 + _LATER_PASSES), "Fitting the playbook", unit=" passes", leave=False, delay=1):
        wanted = hands_of(trials, _PASS_SHARE)
        forked.append(fork_hands(trials.but(deals=f"pass {number}"), player, observer, wanted))
        data = decisions_of(library, forked)
        if not len(data.sizes):
            break
        count = search(data, most, count or trier.with_answers(data, first_draft(data)))
        whole = in_whole_points(data, count)
        if number != _LATER_PASSES - 1:
            way = trier.best_way(whole)
        player = trier.bot(way, whole)
    while idle := trier.least_worth(way, whole):
        whole.remove(idle)
    source = playbook_source(library, way, in_teaching_order(data, whole, STEPS[1] - STEPS[0]))
    return read_playbook(lab, write_player(trials, "playbook.py", source))
