"""What a checklist is made of, and the sentence that each part makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...view.facts import FACTS
from ..candidates import LIBRARY, Candidate, Candidates

MOST_CLAUSES = 3
MOST_TURN_LINES = 2  # so that the answer on the tide is one sentence
OWN = len(FACTS)  # a clause's column from here on is one of the user's candidates
_UNLIMITED = 2**15
_NEVER_TRIED = ("leading", "bomb", "action")  # a line's verb says the first and the last
_SLOW_TO_SEE = ("breaks_next_bomb", "one_play_left", "keeps_better")  # the reader has to try each move
_SHAPES_TRIED = ("set", "run")


class Verb(NamedTuple):
    """A kind of line. No line passes, so each says by itself when to make its move, and can stand in an answer."""

    topic: str
    leading: bool
    actions: tuple[str, ...]
    alone: str  # the sentence without clauses on the move
    that: str  # and its start with them
    source: str  # as Python
    most_clauses: int = MOST_CLAUSES - 1  # the action counts as a fact too


LEAD = Verb("Leading", True, ("play",), "Make any lead", "Make a lead that", "view.leading", MOST_CLAUSES)
TURN = Verb(
    "Following", False, ("turn",), "Turn the tide", "Turn the tide with a play that", "move.action == Action.TURN"
)
BOMB = Verb("Following", False, ("bomb",), "Bomb", "Play a bomb that", "move.action == Action.BOMB")
# Weighing bombs and plays together, by the ties, is worth about 0.2 points a round over a line for each.
BEAT = Verb(
    "Following", False, ("play", "bomb"), "Play or bomb", "Make a play or a bomb that", "plays_or_bombs(view, move)"
)
VERBS = (LEAD, TURN, BOMB, BEAT)


class Clause(NamedTuple):
    """It holds where a fact, or a user's candidate, lies within two bounds."""

    column: int
    least: int
    most: int
    words: str
    of_move: bool
    source: str  # as Python
    function: Candidate | None = None
    effort: int = 1


@dataclass(frozen=True)
class Line:
    verb: Verb
    clauses: tuple[Clause, ...] = ()

    @property
    def effort(self) -> int:
        return sum(clause.effort for clause in self.clauses)

    def words(self, of_move: bool) -> str:
        return " and ".join(clause.words for clause in self.clauses if clause.of_move == of_move)

    @property
    def sentence(self) -> str:
        on_move, on_position = self.words(of_move=True), self.words(of_move=False)
        order = f"{self.verb.that} {on_move}" if on_move else self.verb.alone
        if on_position:
            return f"{order}{',' if on_move else ''} if {on_position}."
        return f"{order}." if on_move else f"{order} if you can."


class Tie(NamedTuple):
    """Of the moves that fit a line, those with the least `sign * fact` go on."""

    fact: str
    sign: int
    words: str


FEWEST_GROUPS = Tie("groups_after", 1, "leaves you the fewest groups")
FEWEST_JOKERS = Tie("jokers_spent", 1, "costs the fewest jokers")
MOST_CARDS = Tie("length", -1, "has the most cards")
STRONGEST = Tie("from_best", 1, "is strongest")
WEAKEST = Tie("from_best", -1, "is weakest")


def _in_turn(ties: Sequence[Tie]) -> str:
    return ", then ".join(tie.words for tie in ties)


def tie_sentence(ties: Sequence[Tie]) -> str:
    return f"Of several moves that fit, make the one that {_in_turn(ties)}."


def _plays_and_bombs(line: Line) -> str:
    on_move, on_position = line.words(of_move=True), line.words(of_move=False)
    return "play or bomb" + (f" that {on_move}" if on_move else "") + (f" (where {on_position})" if on_position else "")


def bomb_answer(main: Line, ties: Sequence[Tie]) -> str:
    """`main` is the line that makes most of the bombs."""
    if main.verb == BOMB:
        return f"{main.sentence[:-1]}, and otherwise do not."
    return (
        f"Never save a bomb for later, but weigh it like any other play: when you have a {_plays_and_bombs(main)}, "
        f"make the one that {_in_turn(ties)}."
    )


def _case(turn: Line) -> str:
    on_move, on_position = turn.words(of_move=True), turn.words(of_move=False)
    parts = [on_position, on_move and f"your play then {on_move}"]
    return f"if {' and '.join(filter(None, parts))}" if any(parts) else "whenever you can"


def tide_answer(turns: Sequence[Line], main: Line | None) -> str:
    """`main` is the main line on plays and bombs, if it comes before them."""
    cases = ", or ".join(map(_case, turns))
    if main is None:
        return f"Turn the tide {cases}, and otherwise do not."
    return f"Rather than turn, make a {_plays_and_bombs(main)}; failing that, turn {cases}."


def _fact_clauses(name: str, top: int) -> list[Clause]:
    fact, column = FACTS[name], list(FACTS).index(name)

    effort = 3 if name in _SLOW_TO_SEE else 1

    def clause(least: int, most: int, test: str, value: int | str, source: str) -> Clause:
        return Clause(column, least, most, fact.clause(test, value, top), fact.of_move, source, None, effort)

    if name in _NEVER_TRIED:
        return []
    if fact.is_truth:
        return [clause(1, 1, "==", True, f"facts.{name}"), clause(0, 0, "==", False, f"not facts.{name}")]
    if fact.words:
        owner, kind, words = ("move", "Shape", _SHAPES_TRIED) if name == "shape" else ("view", "Tide", fact.words)
        places = {word: fact.words.index(word) for word in words}
        return [clause(at, at, "==", word, f"{owner}.{name} == {kind}.{word.upper()}") for word, at in places.items()]
    below = [clause(-_UNLIMITED, cut, "<=", cut, f"facts.{name} <= {cut}") for cut in fact.cuts]
    return below + [clause(cut + 1, _UNLIMITED, ">=", cut + 1, f"facts.{name} >= {cut + 1}") for cut in fact.cuts]


def own_candidates(candidates: Candidates) -> list[Candidate]:
    """The bundled measures and conditions are made of the facts, which take part in their place."""
    return [one for one in (*candidates.conditions, *candidates.measures) if one.__code__.co_filename != str(LIBRARY)]


def clauses_of(candidates: Candidates, bundled: bool) -> list[Clause]:
    clauses = [clause for name in FACTS if bundled for clause in _fact_clauses(name, candidates.top)]
    for column, function in enumerate(own_candidates(candidates), OWN):
        words, call = candidates.words(function).rstrip("."), f"{function.__name__}(view, move)"
        if function in candidates.conditions:
            clauses.append(Clause(column, 1, 1, words, False, call, function))
        else:
            clauses.append(Clause(column, 1, 1, f"counts {words}", True, f"{call} > 0", function))
    return clauses
