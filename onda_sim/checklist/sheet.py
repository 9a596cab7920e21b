"""A checklist as its reader meets it, read from its strategy file: the one source of the three answers."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...errors import InputError
from ...formats.rules import Rules, rule_flag
from ...game.moves import Kind
from ...jobs.failures import shell_command
from ...lab.lab import USUAL_TABLE, Lab, trials_of
from ...lab.trials import Roster
from ...players.bots import Bot
from ...view.context import ASK_JOKERS
from ...view.vocabulary import with_values
from ..sheet import SheetLine, lines_in
from .following import follower

BEGINNER = "greedy"
_KINDS = {"jokers": ASK_JOKERS, "tide": Kind.TURN.value, "bombs": Kind.BOMB.value}
_DECK_NUMBERS = ("middle", "fifth", "fourth", "third", "second", "top")
_LARGEST_COUNT = 5  # a smaller number in a sentence is a value from the low end, or counts something


@dataclass(frozen=True)
class Checklist:
    """`player` names it at the lab that it came from."""

    player: str
    lines: tuple[SheetLine, ...]
    ties: str
    answers: Mapping[str, str]  # by question: "jokers", "tide" or "bombs"
    refit: str  # the command that fits a checklist for the lab's rules
    _lines_of: Mapping[str, Sequence[int]] = field(repr=False)
    _roster: Roster = field(repr=False, compare=False)

    @property
    def bot(self) -> Bot:
        """The player itself, which `Game.ask` takes wherever the file lies."""
        return self._roster.bot(self.player)

    def told(self, base: Any, question: str) -> Bot:
        """The player `base`, who follows the answer to one question and otherwise plays as before."""
        among = sum(1 << number for number in self._lines_of[question])
        adviser = self.bot.with_parameters({"among": among})
        instead = Kind.PLAY | Kind.BOMB if question == "tide" else 0
        return follower(self._roster.bot(base), adviser, _KINDS[question], instead)

    def untold(self, base: Any, question: str) -> Bot:
        """The same player, who settles that question as a beginner does."""
        return follower(self._roster.bot(base), self._roster.bot(BEGINNER), _KINDS[question])


def _refit_command(lab: Lab) -> str:
    flags = [word for change in lab.rules.differences(Rules()).items() for word in ("--rule", rule_flag(*change))]
    command = shell_command(["onda", "run", "playbook", *flags])
    if len(lab.players) == USUAL_TABLE:
        return command
    return f"{command} (for {len(lab.players)} players, on a config from `onda copy playbook.toml` that seats them)"


def _for_deck(text: str, written: int, top: int) -> str:
    """The lines follow the deck in force, so their sentences must too."""
    values = {with_values(f"{{{name}}}", written): f"{{{name}}}" for name in _DECK_NUMBERS}

    def placeholder(number: re.Match[str]) -> str:
        return values.get(number[0], number[0]) if int(number[0]) > _LARGEST_COUNT else number[0]

    return with_values(re.sub(r"\b\d+(?!\d| (card|group))", placeholder, text), top)


def read_checklist(lab: Lab, player: str = "checklist") -> Checklist:
    """The bundled checklist, or one that `fit_checklist` wrote."""
    roster = trials_of(lab).context.roster
    script = roster.bot(player).strategy.script
    try:
        written = {
            question: script.module.ANSWERS[question] for question in _KINDS if question in script.module.ANSWERS
        }
        ties, deck = " ".join(script.module.ties.__doc__.split()), script.module.DECK
        answers = {question: _for_deck(text, deck, lab.rules.values) for question, (text, _) in written.items()}
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f"{script.path} is no checklist: it needs LINES, ANSWERS, DECK and a function `ties` with a docstring. "
            "`onda copy checklist` writes one to start from."
        ) from None
    lines = [dataclasses.replace(line, text=_for_deck(line.text, deck, lab.rules.values)) for line in lines_in(script)]
    numbers = {question: answer[1] for question, answer in written.items()}
    return Checklist(player, tuple(lines), ties, answers, _refit_command(lab), numbers, roster)
