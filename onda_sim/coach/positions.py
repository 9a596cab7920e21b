"""Users' positions: read from a file or taken from a record, and answered with their legal moves or with advice."""

import dataclasses
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ..engine.replaying import RecordedRound
from ..engine.rollouts import AT_RANDOM, INFERRED, JOKERS_CHOSEN
from ..errors import InputError
from ..formats import parsing
from ..formats.notation import counted
from ..formats.parsing import located
from ..formats.position import Position
from ..formats.rules import Rules
from ..formats.settings import Settings
from ..game.state import LAYING_JOKERS, Observation
from ..jobs.rollouts import Rollouts
from ..players.bots import Bot, BotLoader
from .advice import GOALS, Ranking
from .judge import FEWEST_TO_SEARCH, ROLLOUTS_A_DECISION, Judge

T = TypeVar("T")
MAX_POSITION_BYTES = 64 << 20
MAX_ADVICE_DEALS = 10**9
Placed = tuple[str, Any]  # where a position or a record stands, for errors, and its JSON


def read_positions(file: str, what: str = "position") -> list[Placed]:
    """Reads the positions, or the recorded rounds, of a file."""
    name = "stdin" if file == "-" else file
    with located(name):
        if file == "-":
            text = parsing.read_stream(sys.stdin.buffer, MAX_POSITION_BYTES)
        else:
            text = parsing.read_text(Path(file), MAX_POSITION_BYTES)
        return [(f"{name}, {place}", one) for place, one in parsing.json_entries(text, what)]


def tables_of(positions: Sequence[Placed], read: Callable[[Any, Rules], T], rules: Rules) -> Iterator[T]:
    """Read some positions. All are checked before the first is returned, so a bad file gives no partial answer."""
    for place, position in positions:
        with located(place):
            read(position, rules)
    return (read(position, rules) for _, position in positions)


def assumed_of_round(recorded: RecordedRound) -> list[str]:
    """What stands in for the parts that a record leaves out, in sentences."""
    assumed = []
    if not recorded.scores_known:
        assumed.append("Earlier rounds of this game are missing, so its moves are judged by points alone.")
    if recorded.unknown_suits:
        assumed.append(f"The suit of {counted(recorded.unknown_suits, 'card')} is not recorded, and was guessed.")
    return assumed


def recorded_position(recorded: RecordedRound, move: int | None, seat: int | None) -> Observation:
    """The position before a move (from 1), or at a seat's joker choice, or where an unfinished round stands."""
    observation = Observation.from_buffer_copy(_position_in(recorded, move, seat))
    if observation.now.seat not in recorded.known:
        raise InputError(f"that decision is seat {observation.now.seat}'s, whose cards are not in the record")
    return observation


def _position_in(recorded: RecordedRound, move: int | None, seat: int | None) -> Observation:
    if move is None and seat is None:
        if recorded.finished:
            raise InputError("the round is over, so pick a decision: --move N, or --seat N for its joker choice")
        return recorded.end.observation
    for state in recorded.states():
        now = state.observation.now
        if now.phase == LAYING_JOKERS:
            found = move is None and now.seat == seat
        else:
            found = now.move_count + 1 == move and state.observation.hand != 0
        if found and seat not in (None, now.seat):
            raise InputError(f"move {move} is seat {now.seat}'s, not seat {seat}'s")
        if found:
            return state.observation
    if move is None:
        raise InputError(f"seat {seat} has no joker choice in this round")
    raise InputError(f"there is no move {move}: the round has {len(recorded.written.moves)}")


@dataclasses.dataclass(frozen=True)
class PlayingOn:
    """Who plays the imagined deals out. `command` reproduces a failure of theirs."""

    me: Bot
    others: Bot
    chosen_jokers: bool
    command: str

    @classmethod
    def load(cls, player: Any, opponents: Any, chosen_jokers: bool, command: str) -> "PlayingOn":
        loader = BotLoader()
        return cls(loader.load(player), loader.load(opponents), chosen_jokers, command)

    def judge(self, settings: Settings, budget: int = ROLLOUTS_A_DECISION) -> Judge:
        """Their judge. Without a search a deal serves only two rollouts, so it does not take the time to infer it."""
        dealing = INFERRED if budget >= FEWEST_TO_SEARCH else JOKERS_CHOSEN
        dealing = dealing if self.chosen_jokers else AT_RANDOM
        rollouts = Rollouts(self.me, self.others, dealing, settings.seed_or_default, settings.threads, self.command)
        return Judge(rollouts, budget)


class Adviser:
    """Ranks the choices of positions. `goal` is "margin", "win", or None for the judge's order."""

    def __init__(self, playing_on: PlayingOn, settings: Settings, goal: str | None) -> None:
        with located("the goal (--for)"):
            self._goal = None if goal is None else GOALS[parsing.one_of(goal, GOALS)]
        self._deals = parsing.optional_whole(settings.games, 1, MAX_ADVICE_DEALS, "games")
        self.judge = playing_on.judge(settings)

    def rank(self, position: Position, rules: Rules) -> Ranking:
        return Ranking(self.judge.knowing(position.scores_known), position.observation, rules, self._deals, self._goal)
