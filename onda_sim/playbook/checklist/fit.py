"""Fits a checklist by policy iteration: fork a player's moves, find the best lines, and fork their player in turn."""

from collections.abc import Sequence

from tqdm import tqdm

from ...formats import parsing
from ...formats.parsing import located
from ...lab.lab import Lab, trials_of
from ...lab.thumbs.files import write_player
from ...lab.trials import Trials
from ..fit import candidates_for, hands_of
from ..forks import fork_hands
from ..sheet import MOST_LINES, STEPS
from .files import checklist_source
from .lines import FEWEST_GROUPS, FEWEST_JOKERS, MOST_CARDS, STRONGEST, TURN, Line, Tie, clauses_of
from .search import Search, best_ties
from .sheet import Checklist, read_checklist
from .trying import Trier

_PASS_SHARES = (1.0, 0.4, 0.4)  # of the run's games, as hands that are forked
_TRYING_SHARE = 0.5
_FIRST_TIES = (FEWEST_JOKERS, FEWEST_GROUPS, MOST_CARDS, STRONGEST)

Draft = tuple[list[Line], tuple[Tie, ...]]


def _best_way(trials: Trials, trier: Trier, ways: int, draft: Draft) -> int | None:
    """By successive halving."""
    left = list(range(ways)) if trials.rules.jokers else []
    for share in (0.25, 1):
        margins = {way: trials.but(share=share).compare(trier.bot(way, *draft)).gain.value for way in left}
        left = sorted(left, key=lambda way: -margins[way])[: (len(left) + 1) // 2]
    return left[0] if left else None


def _least_missed(trials: Trials, trier: Trier, way: int | None, draft: Draft) -> Line | None:
    """A line whose loss costs nothing in play. The forks cannot see where a line leads its player."""
    lines, ties = draft
    whole = trials.compare(trier.bot(way, lines, ties)).gain.value
    losses = {
        line: whole - trials.compare(trier.bot(way, [other for other in lines if other != line], ties)).gain.value
        for line in lines
        if line.verb != TURN
    }
    return min((line for line in losses if losses[line] <= 0), key=lambda line: losses[line], default=None)


def fit_checklist(lab: Lab, candidates: Sequence[str] = (), bundled: bool = True, lines: int = MOST_LINES) -> Checklist:
    """Fit at most so many lines for the first seat of a lab's table, and write them beside its report as checklist.py.

    The arguments are those of `fit_playbook`. The lines on jokers, going out and the tide always stand.
    """
    with located("lines"):
        most = parsing.whole_number(lines, STEPS[0], MOST_LINES)
    library = candidates_for(lab, candidates, bundled)
    most -= 1 + bool(library.ways and lab.rules.jokers)
    fitting, trying = trials_of(lab).but(deals="fitting"), trials_of(lab).but(deals="trying", share=_TRYING_SHARE)
    trier, clauses = Trier(library), clauses_of(library, bundled)
    player, forked, way = fitting.context.bot(fitting.players[0]), [], None
    drafts: list[Draft] = [([], _FIRST_TIES)]
    for number, share in enumerate(tqdm(_PASS_SHARES, "Fitting the checklist", unit=" passes", leave=False, delay=1)):
        deals = fitting.but(deals=f"checklist pass {number}")
        forked.append(fork_hands(deals, player, trier.observer, hands_of(fitting, share)))
        forks = trier.forks_of(forked)
        if not len(forks.sizes):
            break
        found, ties = drafts[-1]
        found = Search(forks, clauses, ties).improved(found, most)
        drafts.append((found, best_ties(forks, found)))
        if number == 0:
            way = _best_way(trying, trier, len(library.ways), drafts[-1])
        player = trier.bot(way, *drafts[-1])
    found, ties = max(drafts[1:] or drafts, key=lambda draft: trying.compare(trier.bot(way, *draft)).gain.value)
    way = _best_way(trying, trier, len(library.ways), (found, ties))
    while idle := _least_missed(trying, trier, way, (found, ties)):
        found.remove(idle)
    main = Search(forks, clauses, ties).bomb_line(found) if found else None
    return read_checklist(lab, write_player(fitting, "checklist.py", checklist_source(library, way, found, ties, main)))
