"""A card as a study meets it: its sentences and answers, and the players that price them."""

from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..formats.card import CardFile, Jokers, Ties
from ..game.moves import Action, Kind
from ..jobs.failures import shell_command
from ..lab.lab import Lab
from ..players.bots import Bot, card_bot
from ..players.cards import worded_jokers
from ..players.following import follower
from ..view.context import ASK_JOKERS
from .answers import answer_on
from .library import actions_of

BEGINNER = "greedy"
_BEGINNERS_TIES = Ties(order=("jokers_used", "-length", "-from_best"))
_KINDS = {"jokers": ASK_JOKERS, "tide": Kind.TURN.value, "bombs": Kind.BOMB.value}


@dataclass(frozen=True)
class Sentence:
    key: str  # "jokers", "line-1", .. or "ties"
    number: int | None  # of a line, as `skip` counts them
    topic: str
    text: str
    as_beginner: Bot = field(repr=False, compare=False)  # the card's player, who does as a beginner here


class Checklist:
    """A card at one lab's table. `player` names it at that lab. What the rules switch off is left out."""

    def __init__(self, lab: Lab, player: Any) -> None:
        self._lab, self.player, self.bot = lab, lab.shared.roster.name_of(player), lab.bot(player)
        if self.bot.card is None:
            raise InputError(f"{self.player} is no card, which is a TOML file. `onda copy checklist` writes one.")
        card, off = self.bot.card, lab.rules.switched_off
        self._card, self.way, self.ties = card, card.jokers.way, card.ties.say
        self.lines = [
            self._line(number)
            for number, line in enumerate(card.lines, 1)
            if not actions_of(line) or {action.name.lower() for action in actions_of(line)} - set(off)
        ]
        jokers = Sentence("jokers", None, "Jokers", card.jokers.say, self.with_way("lowest"))
        ties = Sentence("ties", None, "Ties", self.ties, self._changed(ties=_BEGINNERS_TIES))
        self.sentences = [*([] if "joker" in off else [jokers]), *self.lines, *([ties] if self.ties else [])]
        answers = {
            "jokers": card.answers.jokers or card.jokers.say,
            "tide": card.answers.tide or answer_on(Action.TURN, card.lines),
            "bombs": card.answers.bombs or answer_on(Action.BOMB, card.lines),
        }
        asked = {"jokers": "joker", "tide": "turn", "bombs": "bomb"}
        self.answers = {question: answers[question] for question, word in asked.items() if word not in off}

    def _line(self, number: int) -> Sentence:
        line = self._card.lines[number - 1]
        as_beginner = self.bot.with_parameters({"as_beginner": number, "beginner": self._lab.bot(BEGINNER)})
        return Sentence(f"line-{number}", number, "Moves", line.say, as_beginner)

    def _changed(self, **parts: Any) -> Bot:
        card: CardFile = self._card.model_copy(update=parts)
        return card_bot(card, f"{self.player}, changed").with_parameters({"skip": self.bot.parameters["skip"]})

    @property
    def refit(self) -> str:
        """The command that fits a card for this table."""
        table = ["--table-size", str(len(self._lab.players))]
        return shell_command(["onda", "run", "playbook", *self._lab.rules.flags(), *table])

    def with_way(self, way: str) -> Bot:
        """The card's player, who lays down its jokers in another of the named ways."""
        return self._changed(jokers=worded_jokers(Jokers(way=way)))

    def wording_of(self, way: str) -> str:
        """The sentence for one of the named ways, in this deck."""
        return worded_jokers(Jokers(way=way), self._lab.rules.values).say

    def told(self, base: Any, question: str) -> Bot:
        """The player `base`, who follows the card on "jokers", "tide" or "bombs", and otherwise plays as before."""
        instead = Kind.PLAY | Kind.BOMB if question == "tide" else 0
        return follower(self._lab.bot(base), self.bot, _KINDS[question], instead)

    def untold(self, base: Any, question: str) -> Bot:
        """The same player, who settles that question as a beginner does."""
        return follower(self._lab.bot(base), self._lab.bot(BEGINNER), _KINDS[question])


def read_checklist(lab: Lab, player: str = "checklist") -> Checklist:
    """The bundled card, or the one in a file."""
    return Checklist(lab, player)
