"""Read-only windows on what everyone knows: the rules, the bomb cards and the seats."""

from typing import TYPE_CHECKING

from ..game.legality import bombing_lows
from ..game.moves import MoveCode
from ..game.options import OPTIONS, Either, Option, RuleSet, Switch, WholeByValue
from ..game.state import Observation, has_passed
from ..jit.declare import Chain, value_class
from ..jit.primitives import at, select, words
from .cards import Cards, Values, checked_value
from .moves import Patterned, checked_index

SMALL = 255  # a mask that changes no count, but tells LLVM its range, so that checks and clamps drop out


@value_class
class _Observed:
    _address: int

    @property
    def _observation(self) -> Observation:
        return at(Observation, self._address)


@value_class
class GameRules(_Observed):
    """The number of players, and a member for each rule option, named by its `field`."""

    @property
    def players(self) -> int:
        return self._observation.rules.players

    @property
    def loser_leads(self) -> bool:
        """Whether the worst total so far leads a round."""
        return self._observation.rules.loser_leads != 0

    def card_penalty(self, value: int) -> int:
        """What a card of this value costs if it is left in hand."""
        return self._observation.rules.card_penalties[checked_value(value) - 1]

    if TYPE_CHECKING:

        def __getattr__(self, option: str) -> int: ...


def _option_property(option: Option) -> property:
    offset = Observation.rules.offset + getattr(RuleSet, option.field).offset

    def number(self: GameRules) -> int:
        return words(self._address + offset)[0]

    def truth(self: GameRules) -> bool:
        return words(self._address + offset)[0] != 0

    return property(truth if isinstance(option.kind, Switch | Either) else number, doc=option.help)


for _option in OPTIONS:
    if not isinstance(_option.kind, WholeByValue):
        setattr(GameRules, _option.field, _option_property(_option))


@value_class
class Bomb(_Observed, Patterned):
    """A bomb card; `index` is 0 for A. In a game without bombs it has length 0 and nothing matches it."""

    index: int

    @property
    def _code(self) -> MoveCode:
        return self._observation.rules.bombs[self.index].pattern

    @property
    def same_suit(self) -> bool:
        return self._observation.rules.bombs[self.index].one_suit != 0

    @property
    def alternating(self) -> bool:
        return self._observation.rules.bombs[self.index].alternating != 0

    def lows(self, cards: Cards, jokers: int = 0) -> Values:
        """The lows at which some cards, with at most `jokers` jokers, make this bomb."""
        rules = self._observation.rules
        return Values(bombing_lows(rules.bombs[self.index], cards.bits, max(jokers, 0), rules.values))

    def __repr__(self) -> str:
        return f"bomb {chr(ord('A') + self.index)}"


@value_class
class Seat(_Observed):
    """What everyone knows of one player."""

    seat: int

    @property
    def hand_size(self) -> int:
        return self._observation.now.hand_sizes[self.seat] & SMALL

    @property
    def jokers_left(self) -> int:
        return self._observation.now.joker_counts[self.seat] & SMALL

    @property
    def passed(self) -> bool:
        return has_passed(self._observation.now, self.seat)

    @property
    def score(self) -> int:
        """Points from the earlier rounds of this game."""
        return self._observation.scores[self.seat]

    @property
    def shown(self) -> Cards:
        """Jokers that this player took to turn the tide, and surely still holds."""
        return Cards(self._observation.now.shown[self.seat])

    def __repr__(self) -> str:
        return f"seat {self.seat}: {self.hand_size} cards, {self.jokers_left} jokers{', passed' if self.passed else ''}"


@value_class
class Others(_Observed, Chain[Seat]):
    """The other players, in playing order from the next seat."""

    _step: int

    def _first(self) -> Seat:
        seat, players = self._observation.now.seat + self._step, self._observation.rules.players
        return Seat(self._address, select(seat < players, seat, seat - players))

    def _rest(self) -> "Others":
        return Others(self._address, self._step + 1)

    def __bool__(self) -> bool:
        return self._step < self._observation.rules.players

    def __len__(self) -> int:
        return self._observation.rules.players - self._step

    def __getitem__(self, index: int) -> Seat:
        return Others(self._address, self._step + checked_index(index, len(self)))._first()
