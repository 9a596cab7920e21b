"""The observer that prices variants of a player, such as the same player held to a condition.

The free player's round is played once, for all variants. A variant is asked at each of that player's decisions. Up to
its first other choice the round would be the same, so only the rest is played again, with the variant in that seat.
"""

from dataclasses import dataclass
from typing import Any

from ..game.moves import LAY_JOKERS, Kind, Packed
from ..game.scoring import round_margin
from ..game.state import LAYING_JOKERS, BySeat, Snapshot, restore, save
from ..jit.declare import Record, jitable, record
from ..jit.primitives import Address, at
from ..view.asking import begin_decision, consult
from ..view.context import ASK_JOKERS, Match
from ..view.sieve import same_move
from .forks import play_branch
from .games import DECISION, KEEP_WATCHING, MOST_VARIANTS, STANDING_CELLS, Batch, Observer, played_choice
from .hiding import is_hidden
from .tally import CellPlan, count

_plan = CellPlan(STANDING_CELLS)
GAINS = _plan.reserve(MOST_VARIANTS)  # in margin, for one seat in one round


@record
class _Deviating(Record):
    first: int  # the variants are so many of the batch's bots, from this one on. The free player is bot 0
    count: int
    held: int  # a bit for each variant that is the free player held to a condition
    gone: BySeat  # a bit for each variant that has left this round
    here: Snapshot


@jitable
def _choice_of(match: Match, bot: Address) -> Packed:
    begin_decision(match)
    if match.state.observation.now.phase == LAYING_JOKERS:
        return LAY_JOKERS, consult(match.context, bot, ASK_JOKERS)[1], 0
    return consult(match.context, bot, Kind.ANY)


@jitable
def _try_variants(batch: Batch, deviating: _Deviating, match: Match) -> None:
    observation = match.state.observation
    seat, played = observation.now.seat, played_choice(batch, observation)
    save(deviating.here, match.state)
    for variant in range(deviating.count):
        bot = batch.bots[deviating.first + variant]
        if (deviating.gone[seat] >> variant) & 1:
            continue
        if (deviating.held >> variant) & 1 and not is_hidden(match, bot, played):
            continue
        if same_move(choice := _choice_of(match, bot), played):
            continue
        match.bots[seat] = bot
        play_branch(batch, match, choice)
        gain = round_margin(observation, seat) - round_margin(batch.played.observation, seat)
        count(batch.tally, GAINS + variant, gain, 0)
        deviating.gone[seat] |= 1 << variant
        match.bots[seat] = batch.bots[0]
        restore(deviating.here, match.state)


@jitable
def watch_variants(batch_address: Address, record_address: Address, event: int) -> int:
    batch, deviating = at(Batch, batch_address), at(_Deviating, record_address)
    match = at(Match, batch.match)
    if event == DECISION:
        if batch.bot_of_seat[match.state.observation.now.seat] == 0:
            _try_variants(batch, deviating, match)
        return KEEP_WATCHING
    for seat in range(match.state.observation.rules.players):
        deviating.gone[seat] = 0
        for variant in range(deviating.count if batch.bot_of_seat[seat] == 0 else 0):
            count(batch.tally, GAINS + variant, 0, 1)
    return KEEP_WATCHING


@dataclass(frozen=True)
class Deviations(Observer):
    name: str = "variants"
    entry: Any = watch_variants
    cells: int = _plan.size
    first: int = 0
    count: int = 0
    held: int = 0

    def new_record(self, probe: Address) -> _Deviating:
        return _Deviating(self.first, self.count, self.held)
