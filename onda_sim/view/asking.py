"""Asks players for their decisions, validates each answer, and plays rounds to their end."""

from ..game.cards import Bitboard
from ..game.flow import lay_jokers, make_move, step
from ..game.legality import legal, legal_choice, legal_jokers
from ..game.movegen import fallback_move, list_families
from ..game.moves import NO_MOVE, Kind, MoveCode, Packed, action_of, is_among, jokers_in
from ..game.options import MAX_JOKERS
from ..game.state import LAYING_JOKERS, PLAYING, observe
from ..jit.declare import jitable, jitable_cold, jitable_rare
from ..jit.primitives import Address, address_of, at, call
from .context import ASK_JOKERS, HELD, MAX_ASKING_DEPTH, BotHandle, DecisionContext, Match, free_buffer, observation_of
from .sieve import LIST_ALL, sift


class PlayerFailed(Exception):
    """Unwinds the engine. The context's `failure` says who failed, and the state still shows where."""


@jitable
def _fail(context: DecisionContext, bot: Address, kinds: int, draws: int, code: MoveCode) -> None:
    failure = context.failure
    if failure.bot == 0:  # when one player asks another, the innermost failure is the cause
        failure.bot, failure.kinds, failure.draws = bot, kinds, draws
        failure.answer[0], failure.answer[1], failure.answer[2] = code, context.answer_cards, context.answer_jokers
    raise PlayerFailed


@jitable
def _ask_among(context: DecisionContext, bot: Address, kinds: int) -> Packed:
    draws = context.draws
    code = call(at(BotHandle, bot).entry, address_of(context), bot, kinds)
    move = code, context.answer_cards, context.answer_jokers
    if legal(observation_of(context), move):
        if kinds == Kind.ANY or is_among(kinds, action_of(code), jokers_in(code)):
            return move
    elif (kinds & (Kind.PLAIN_PLAY | HELD)) == Kind.PLAIN_PLAY or (code != 0 and code != NO_MOVE):
        _fail(context, bot, kinds, draws, code)  # else it only had no answer among these kinds
    if kinds & HELD:
        return NO_MOVE, 0, 0
    return fallback_move(observation_of(context), kinds, free_buffer(context))


@jitable
def ask_move(context: DecisionContext, bot: Address, kinds: int) -> Packed:
    """The player's move among some kinds, of which at least one must be legal.

    A player that is `HELD` may have no answer, and gets no fallback here: its holder finds one among the moves left.
    """
    return _ask_among(context, bot, kinds & (at(BotHandle, bot).kinds | HELD))


@jitable_rare
def _ask_restricted(context: DecisionContext, bot: Address) -> Packed:
    return ask_move(context, bot, Kind.ANY)


@jitable
def _ask_seated(context: DecisionContext, bot: Address) -> Packed:
    """Ask a seated player to move. Most may make any kind, and with that as a constant the tests of kinds drop out."""
    if at(BotHandle, bot).kinds == Kind.ANY:
        return _ask_among(context, bot, Kind.ANY)
    return _ask_restricted(context, bot)


@jitable
def ask_jokers(context: DecisionContext, bot: Address) -> Bitboard:
    draws = context.draws
    code = call(at(BotHandle, bot).entry, address_of(context), bot, ASK_JOKERS)
    if code != 0 or not legal_jokers(observation_of(context), context.answer_cards):
        _fail(context, bot, ASK_JOKERS, draws, code)
    return context.answer_cards


@jitable
def _any_legal(context: DecisionContext, kinds: int) -> bool:
    if kinds & HELD:
        return sift(context, LIST_ALL, kinds, 0, 0) > 0
    if kinds & (Kind.PASS if observation_of(context).now.formation else Kind.PLAIN_PLAY):  # these always are
        return True
    return list_families(observation_of(context), kinds, MAX_JOKERS, free_buffer(context)) > 0


@jitable_cold
def consult(context: DecisionContext, bot: Address, kinds: int) -> Packed:
    """Ask from inside a decision, for a move or (`ASK_JOKERS`) for jokers. `NO_MOVE` if no such move is legal."""
    if context.asking_depth >= MAX_ASKING_DEPTH:
        raise RecursionError("a strategy keeps asking itself; view.preferred() is for studies")
    if kinds != ASK_JOKERS and not _any_legal(context, kinds & (at(BotHandle, bot).kinds | HELD)):
        return NO_MOVE, 0, 0
    used = context.buffer_used
    context.asking_depth += 1
    move = (0, ask_jokers(context, bot), 0) if kinds == ASK_JOKERS else ask_move(context, bot, kinds)
    context.asking_depth -= 1
    if context.buffer_used != used:
        context.buffer_used, context.listed_request = used, 0
    return move


@jitable
def begin_decision(match: Match) -> None:
    match.context.draws, match.context.buffer_used = 0, 0


@jitable
def lay_own_jokers(match: Match) -> None:
    """Let the seat to move lay down the jokers that its bot chooses."""
    begin_decision(match)
    lay_jokers(match.state, ask_jokers(match.context, match.bots[match.state.observation.now.seat]))
    observe(match.state)


@jitable_cold
def finish_round(match: Match) -> None:
    """Let the seated bots play until the round is over."""
    now = match.state.observation.now
    while now.phase == LAYING_JOKERS:
        lay_own_jokers(match)
    over = now.phase != PLAYING
    while not over:  # the hottest loop of all, so it skips the test of the phase that `step` would make
        begin_decision(match)
        over = make_move(match.state, _ask_seated(match.context, match.bots[now.seat]))
        observe(match.state)


@jitable_cold
def finish_after_choice(match: Match, choice: Packed) -> bool:
    """Make a choice, and play on to the round's end. False if the choice is illegal."""
    if not legal_choice(match.state.observation, choice):
        return False
    step(match.state, choice)
    finish_round(match)
    return True
