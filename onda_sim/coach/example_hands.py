"""For each sentence of a card, a position from real games that teaches it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..checklist.sheet import Checklist, Sentence
from ..engine.rollouts import JOKERS_CHOSEN, MARGIN
from ..engine.stepping import Game, rounds_of
from ..formats.notation import card_names, choice_json
from ..game.state import Observation
from ..jobs.examples import bomb_words
from ..jobs.rollouts import Rollouts
from ..lab.lab import Lab
from ..players.bots import Bot
from ..view.conditions import read_condition
from .playouts import Playouts

_MOST_GAMES = 40
_CANDIDATES = 10  # for each sentence
_DEALS = 300  # imagined, to see whether the card's choice is the better one
_EASY_HAND = 6


@dataclass(frozen=True)
class _Example:
    game: Game
    advised: Any
    instead: Any

    @property
    def seen(self) -> Observation:
        return rounds_of(self.game)[-1].end.observation

    def clutter(self) -> int:
        """How hard it is to take in."""
        if self.game.choosing_jokers:
            groups = self.game.view().hand.groups()
            shed = len(groups) - len((self.game.view().hand - self.advised).groups())
            return len(groups) - 9 * shed + 9 * (self.advised.bits & self.instead.bits).bit_count()
        return abs(self.game.view().hand_size - _EASY_HAND) + 2 * (self.advised.jokers_used + self.instead.jokers_used)

    def shows(self, sentence: Sentence, card: Bot) -> bool:
        """Whether the sentence itself parts the two choices: neither goes out, and only the first fits a line."""
        view = self.game.view()
        if self.advised == self.instead or self.game.choosing_jokers:
            return self.advised != self.instead
        if not (view.hand_after(self.advised) and view.hand_after(self.instead)):
            return False
        if card.card is None or sentence.number is None:
            return self.advised.action == self.instead.action
        condition = read_condition(card.card.lines[sentence.number - 1].when)
        return condition.fits(self.seen, self.advised) and not condition.fits(self.seen, self.instead)


def _decisions(lab: Lab, card: Bot) -> Iterator[tuple[Game, Any]]:
    """Those of games in which every seat follows the card, each with the card's choice."""
    for number in range(_MOST_GAMES):
        game = Game(len(lab.players), lab.seed % 2**31, lab.rules.updated({"rounds": 1}), number=number)
        while not game.over:
            choice = game.ask(card)
            yield game, choice
            game.step(choice)


def _doing_otherwise(sentence: Sentence, card: Bot) -> Bot:
    """A beginner; but for the last line the card without it, as a beginner seldom passes there."""
    is_last = card.card and sentence.number == len(card.card.lines)
    return card.with_parameters({"skip": sentence.number}) if is_last else sentence.as_beginner


def _candidates(lab: Lab, checklist: Checklist) -> dict[Sentence, list[_Example]]:
    found: dict[Sentence, list[_Example]] = {sentence: [] for sentence in checklist.sentences}
    others = {sentence: _doing_otherwise(sentence, checklist.bot) for sentence in found}
    for game, advised in _decisions(lab, checklist.bot):
        for sentence, some in found.items():
            if len(some) < _CANDIDATES and (sentence.key == "jokers") == game.choosing_jokers:
                instead = game.ask(others[sentence])
                if _Example(game, advised, instead).shows(sentence, checklist.bot):
                    some.append(_Example(game.clone(), advised, instead))
                    break  # so that no two sentences show the same hand
    return found


def example_hands(lab: Lab, checklist: Checklist) -> list[dict[str, Any] | None]:
    """For each sentence, the simplest position in which it clearly beats another choice. For `report.checklist`.

    None where some dozen rounds had no such position.
    """
    lab = lab.but(deals="example hands")
    rollouts = Rollouts(checklist.bot, lab.bot(lab.players[1]), JOKERS_CHOSEN, lab.seed, 1, lab.shared.runner.command)

    def pays(example: _Example) -> bool:
        advised, instead = example.advised._as_choice(), example.instead._as_choice()
        return (
            Playouts(rollouts, example.seen, lab.rules, [advised, instead], range(_DEALS))
            .loss(MARGIN, instead, advised)
            .sign()
            > 0
        )

    def drawn(example: _Example) -> dict[str, Any]:
        choices = [{"move": choice_json(choice._as_choice())} for choice in (example.advised, example.instead)]
        groups = [card_names(group.bits) for group in example.game.view().hand.groups()]
        return {
            "position": example.game.position(),
            "groups": groups,
            "bombs": bomb_words(lab.rules),
            "choices": choices,
        }

    simplest_first = [sorted(some, key=_Example.clutter) for some in _candidates(lab, checklist).values()]
    return [next(map(drawn, filter(pays, some)), None) for some in simplest_first]
