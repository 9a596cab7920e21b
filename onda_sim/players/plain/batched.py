"""A `choose_actions(batch)` strategy behind the engine's entry point."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import shorten
from ...game.actions import ACTIONS, choice_of, is_unfinished, write_mask_among
from ...game.features import FEATURES, write_features
from ...game.moves import LAY_JOKERS
from ...jit.declare import Record, jitable, record
from ...jit.primitives import RAISED, Address, address_of, at, call, nth, unsigned_shift, words
from ...jit.program import build
from ...view.context import ASK_JOKERS, DecisionContext, free_buffer, next_word, observation_of
from . import chance
from .lanes import wait_for

_DESCRIBE, _DECODE = range(2)
_MORE_JOKERS = -3  # an answer: the joker choice is not whole yet


@dataclass(frozen=True)
class ActionBatch:
    """Decisions from many games, a row each. `random` is uniform in [0, 1), and seeded by each row's decision."""

    observation: np.ndarray
    action_mask: np.ndarray
    random: np.ndarray
    params: Any

    def __len__(self) -> int:
        return len(self.observation)


@record
class _Question(Record):
    context: int
    kinds: int
    picked: int


@record
class _Arrays(Record):
    questions: int
    observations: int
    masks: int
    numbers: int  # out: a random word. Then in: the action, and out: what the entry point returns.


@jitable
def translate(address: Address, count: int, stage: int) -> int:
    """Turn decisions into a model's rows, or its actions into answers."""
    arrays = at(_Arrays, address)
    numbers = words(arrays.numbers)
    for row in range(count):
        question = nth(_Question, arrays.questions, row)
        context = at(DecisionContext, question.context)
        observation = observation_of(context)
        if stage == _DESCRIBE:
            write_features(observation, question.picked, arrays.observations + row * FEATURES)
            mask = arrays.masks + row * ACTIONS
            write_mask_among(observation, question.kinds, question.picked, mask, free_buffer(context))
            numbers[row] = unsigned_shift(next_word(context), 11)
            continue
        choice = choice_of(observation, question.kinds, question.picked, numbers[row])
        numbers[row], context.answer_cards, context.answer_jokers = choice
        if choice[0] == LAY_JOKERS:
            numbers[row] = _MORE_JOKERS if is_unfinished(observation, choice) else 0
    return 0


def checked_actions(given: Any, rows: int) -> np.ndarray:
    """A model's actions as an array of words. Raises `ValueError`."""
    try:
        actions = np.asarray(given)
    except (TypeError, ValueError, RuntimeError):
        actions = np.asarray(None)
    if actions.shape != (rows,) or actions.dtype.kind not in "iu":
        found = f"shape {actions.shape} of {actions.dtype}" if actions.ndim else shorten(given)
        raise ValueError(f"expected a whole number for each of the {rows} rows, not {found}")
    return np.ascontiguousarray(actions, np.int64)


class BatchedPlayer:
    def __init__(self, choose: Callable[[ActionBatch], Any], parameters: Any) -> None:
        self._choose, self._parameters = choose, parameters
        self._translate = build(translate, "the encoding for models").address
        self._error: BaseException | None = None
        self.blamed = 0  # the context of the decision that `_error` is about

    def entry(self, context: Address, _bot: Address, kinds: int) -> int:
        code = wait_for(self.answer, context, kinds, 0)
        while code == _MORE_JOKERS:
            code = wait_for(self.answer, context, ASK_JOKERS, at(DecisionContext, context).answer_cards)
        if code == RAISED and self._error:
            raise self._error
        return code

    def answer(self, questions: list[int]) -> list[int]:
        asked = np.array(questions, np.int64).reshape(-1, 3)
        try:
            return self._answer(asked)
        except BaseException as error:  # each lane raises it, and so unwinds its engine
            self._error = error
            return [RAISED] * len(asked)

    def _answer(self, asked: np.ndarray) -> list[int]:
        rows, self.blamed = len(asked), int(asked[0, 0])
        observations, masks = np.empty((rows, FEATURES), np.int8), np.empty((rows, ACTIONS), np.bool_)
        numbers = np.empty(rows, np.int64)
        arrays = _Arrays(*(array.ctypes.data for array in (asked, observations, masks, numbers)))
        call(self._translate, address_of(arrays), rows, _DESCRIBE)
        chance.seed(int(numbers[0]))
        given = self._choose(ActionBatch(observations, masks.copy(), numbers * 2.0**-53, self._parameters))
        try:
            numbers[:] = checked_actions(given, rows)
        except ValueError as error:
            raise ValueError(f"choose_actions must return an action for each row: {error}") from None
        legal = (numbers >= 0) & (numbers < ACTIONS) & masks[np.arange(rows), numbers % ACTIONS]
        if not legal.all():
            row = int(legal.argmin())
            self.blamed, allowed = int(asked[row, 0]), np.flatnonzero(masks[row]).tolist()
            raise ValueError(f"choose_actions returned {numbers[row]}, where the mask allows {shorten(allowed, 200)}")
        call(self._translate, address_of(arrays), rows, _DECODE)
        return numbers.tolist()
