"""The priced decisions of a strategy, as arrays, and the loss a round of any part of them."""

import functools
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...engine.move_facts import MoveFacts
from ...engine.replaying import Decision
from ...formats.rules import Rules
from ...game.cards import count_of, remove
from ...game.moves import LAY_JOKERS, Packed
from ...game.planning import fewest_groups
from ...game.state import Observation
from ...stats.estimates import Estimate, mean
from ...view.facts import FACT_COUNT
from ..choices import legal_choices
from ..judge import Price
from ..playouts import moments_of
from .narrowing import Sampled
from .rounds import RoundReview

_UNIT = 1000  # gaps are summed in thousandths of a point
_MOST_SAMPLED_MOVES = 250_000
_MOST_SUSPECTS = 1500  # an observation takes 6 kB
_SUSPECTS_A_NOTE = 6


@dataclass(frozen=True)
class Suspect:
    """A decision that measured badly, kept so that it can be shown."""

    index: int  # in the ledger
    decision: Decision
    price: Price
    note: str | None


# A row for each priced decision
_ROW = [
    ("deals", np.int64),
    ("gaps", np.int64),  # in `_UNIT`s
    ("differs", bool),  # whether another choice was picked
    ("is_move", bool),
    ("notes", object),  # "" for none
    ("chosen", np.int8, FACT_COUNT),  # the move's facts; for jokers, the groups left and the sum of the values laid
    ("better", np.int8, FACT_COUNT),
]


def _joker_traits(observation: Observation, choice: Packed) -> np.ndarray:
    laid, rules, traits = choice[1], observation.rules, np.zeros(FACT_COUNT, np.int8)
    traits[0] = fewest_groups(remove(observation.hand, laid), rules.suited_runs)
    traits[1] = sum(value * count_of(laid, value) for value in range(1, rules.values + 1))
    return traits


class Ledger:
    def __init__(self, rules: Rules) -> None:
        self.sample: list[Sampled] = []
        self.fired = Counter[str]()  # by note, among all decisions, those without a choice included
        self._rules, self._facts_of = rules, MoveFacts()
        self._rounds, self._rows = Counter[int](), list[tuple[int, int, bool, bool, str, np.ndarray, np.ndarray]]()
        self._suspects, self._sampled_moves = list[Suspect](), 0

    @property
    def rounds(self) -> int:
        return self._rounds.total()

    def add(self, deal: int, seat: int, review: RoundReview) -> None:
        self._rounds[deal] += 1
        self.fired.update(review.recorded.note_at(decision.step) or "" for decision in review.recorded.decisions(seat))
        for decision, price in review.priced:
            note = review.recorded.note_at(decision.step)
            counted = 0.0 if price.for_the_win else price.gap.value
            if counted > 0:
                self._suspects.append(Suspect(len(self._rows), decision, price, note))
            gap, is_move = round(_UNIT * counted), price.choice[0] != LAY_JOKERS
            chosen, better = self._facts(decision.observation, price)
            self._rows.append((deal, gap, price.rival != price.choice, is_move, note or "", chosen, better))
        if len(self._suspects) > 2 * _MOST_SUSPECTS:
            self._suspects = self._worst_suspects()

    def _facts(self, observation: Observation, price: Price) -> tuple[np.ndarray, np.ndarray]:
        if price.choice[0] == LAY_JOKERS:
            return _joker_traits(observation, price.choice), _joker_traits(observation, price.rival)
        if self._sampled_moves > _MOST_SAMPLED_MOVES:
            chosen, better = self._facts_of(observation, [price.choice, price.rival])
            return chosen, better
        moves = list(dict.fromkeys([price.choice, price.rival, *legal_choices(observation)]))
        sampled = Sampled(self._facts_of(observation, moves), moves.index(price.rival), price.gap.value)
        self.sample.append(sampled)
        self._sampled_moves += len(moves)
        return sampled.facts[0], sampled.facts[sampled.better]

    def _worst_suspects(self) -> list[Suspect]:
        """The worst of all, and the few worst of each note and of the joker choices."""
        kept, met = [], Counter[tuple[str | None, bool]]()
        for place, suspect in enumerate(sorted(self._suspects, key=lambda one: -one.price.gap.low)):
            group = suspect.note, suspect.price.choice[0] == LAY_JOKERS
            met[group] += 1
            if place < _MOST_SUSPECTS // 2 or met[group] <= _SUSPECTS_A_NOTE:
                kept.append(suspect)
        return kept[:_MOST_SUSPECTS]

    def suspects(self, among: np.ndarray) -> list[Suspect]:
        """The suspects among some decisions, worst first."""
        return sorted((one for one in self._suspects if among[one.index]), key=lambda one: -one.price.gap.low)

    @functools.cached_property
    def rows(self) -> np.recarray:
        """The decisions as one array. Nothing may be added after it has been read."""
        return np.array(self._rows, _ROW).view(np.recarray)

    def loss(self, among: np.ndarray) -> Estimate:
        """The loss of some of the decisions, in margin a round."""
        totals = np.bincount(self.rows.deals[among], self.rows.gaps[among], len(self._rounds)).astype(np.int64)
        sums = moments_of([self._rounds[deal] for deal in range(len(totals))], totals.tolist())
        least, most = self._rules.score_range()
        return mean(sums, _UNIT, (2 * (least - most), 2 * (most - least)))
