"""Finds puzzles in games that the judge plays against itself: decisions where one answer is clearly best."""

import secrets
import time
from collections.abc import Iterator

from ..coach.choices import legal_choices
from ..coach.judge import Judge
from ..engine.stepping import Game, rounds_of
from ..formats.records import PRACTICE_NAMES
from ..formats.rules import Rules
from ..game.moves import Action, Packed, action_of
from ..game.state import LAYING_JOKERS, Observation
from .drills import Puzzle
from .saved import replayed

_ACTIONS = {"tide": Action.TURN, "bombs": Action.BOMB}
_TABLE_SIZES = (4, 3, 2)  # the first that the rules allow
_SEARCH_SECONDS = 2.0


def puzzle_table(rules: Rules) -> int:
    """The number of players in a fresh puzzle."""
    return next(filter(rules.fits, _TABLE_SIZES))


def topics_under(rules: Rules) -> list[str]:
    possible = {"jokers": rules.jokers > 0, "tide": rules.turns and rules.jokers > 0, "bombs": bool(rules.bombs)}
    return [topic for topic in possible if possible[topic] and any(map(rules.fits, _TABLE_SIZES))]


def _is_on(topic: str, choice: Packed) -> bool:
    return choice[0] >= 0 and action_of(choice[0]) == _ACTIONS[topic]


def _is_about(topic: str, observation: Observation) -> bool:
    """Whether a decision offers a choice on this topic. Going out is no puzzle."""
    if topic == "jokers" or observation.now.phase == LAYING_JOKERS:
        return topic == "jokers" and observation.now.phase == LAYING_JOKERS
    choices = legal_choices(observation)
    goes_out = any(cards & observation.hand == observation.hand for _, cards, _ in choices)
    return not goes_out and any(_is_on(topic, choice) for choice in choices)


def _decisions(judge: Judge, rules: Rules, topic: str) -> Iterator[Game]:
    """Plays a first round, and yields its one changing game at each decision on the topic."""
    game = Game(puzzle_table(rules), secrets.randbits(53), rules)
    while not rounds_of(game)[0].finished and (topic != "jokers" or game.choosing_jokers):
        if _is_about(topic, rounds_of(game)[0].end.observation):
            yield game
        game.step(game.ask(judge.rollouts.me))


def _puzzle(game: Game, topic: str, loss: float) -> Puzzle:
    names = [PRACTICE_NAMES[(seat - game.seat) % game.players] for seat in range(game.players)]
    rounds = replayed([record | {"players": names} for record in game.record(unfinished=True)])
    return Puzzle.at(rounds, game.seat, len(game.history), topic, loss)


def find_puzzle(judge: Judge, rules: Rules, topic: str) -> Puzzle | None:
    """A decision whose best choice clearly beats the next best, for a reason that shows in the cards.

    A turn or a bomb must be among those choices. None if a short search has found no such decision.
    """
    deadline = time.monotonic() + _SEARCH_SECONDS
    while True:
        for game in _decisions(judge, rules, topic):
            observation = Observation.from_buffer_copy(rounds_of(game)[0].end.observation)
            hint, reasons = judge.hint(observation, rules), judge.reasons(observation, rules)
            best, *others = hint.options
            on_topic = topic == "jokers" or any(_is_on(topic, option.choice) for option in hint.options)
            is_clear = others and all(one.grade for one in others)
            if is_clear and on_topic and all(reasons.about_the_cards(best.choice, one.choice) for one in others):
                return _puzzle(game, topic, others[0].loss.value)
        if time.monotonic() > deadline:
            return None
