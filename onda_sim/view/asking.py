"""Asks players for their decisions, validates each answer, and plays rounds to their end."""

from ..game.legality import legal, legal_jokers
from ..game.movegen import fallback_move, list_families
from ..game.moves import LAY_JOKERS, NO_MOVE, Kind, Packed, action_of, is_among, jokers_in
from ..game.play import apply, lay_jokers, start_play
from ..game.state import JOKER_PHASE, MAX_JOKERS, observe
from ..jit.declare import jitable, jitable_cold
from ..jit.primitives import address_of, at, call
from .context import ASK_JOKERS, MAX_ASKING_DEPTH, BotHandle, DecisionContext, Match, free_buffer


class PlayerFailed(Exception):
    """Unwinds the engine. The desk's `failure` says who failed, and its table still shows where."""


@jitable
def _fail(context: DecisionContext, bot: int, kinds: int, draws: int, code: int) -> None:
    failure = context.failure
    if failure.bot == 0:  # when one player asks another, the innermost failure is the cause
        failure.bot, failure.kinds, failure.draws = bot, kinds, draws
        failure.answer[0], failure.answer[1], failure.answer[2] = code, context.answer_cards, context.answer_jokers
    raise PlayerFailed


@jitable
def ask_move(context: DecisionContext, bot: int, kinds: int) -> Packed:
    """The player's move among some kinds, of which at least one must be legal."""
    player, draws = at(BotHandle, bot), context.draws
    kinds &= player.kinds
    code = call(player.entry, address_of(context), bot, kinds)
    move = code, context.answer_cards, context.answer_jokers
    if legal(context.observation, move):
        if kinds == Kind.ANY or is_among(kinds, action_of(code), jokers_in(code)):
            return move
    elif kinds & Kind.PLAIN_PLAY or (code != 0 and code != NO_MOVE):  # else it only had no answer among these kinds
        _fail(context, bot, kinds, draws, code)
    return fallback_move(context.observation, kinds, free_buffer(context))


@jitable
def ask_jokers(context: DecisionContext, bot: int) -> int:
    draws = context.draws
    code = call(at(BotHandle, bot).entry, address_of(context), bot, ASK_JOKERS)
    if code != 0 or not legal_jokers(context.observation, context.answer_cards):
        _fail(context, bot, ASK_JOKERS, draws, code)
    return context.answer_cards


@jitable
def _any_legal(context: DecisionContext, kinds: int) -> bool:
    if kinds & (Kind.PASS if context.observation.now.formation else Kind.PLAIN_PLAY):  # these always are
        return True
    return list_families(context.observation, kinds, MAX_JOKERS, free_buffer(context)) > 0


@jitable_cold
def consult(context: DecisionContext, bot: int, kinds: int) -> Packed:
    """Ask from inside a decision, for a move or (`ASK_JOKERS`) for jokers. `NO_MOVE` if no such move is legal."""
    if context.asking_depth >= MAX_ASKING_DEPTH:
        raise RecursionError("a strategy keeps asking itself; view.preferred() is for studies")
    if kinds != ASK_JOKERS and not _any_legal(context, kinds & at(BotHandle, bot).kinds):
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
    observe(match.context.observation, match.hidden)
    match.context.draws, match.context.buffer_used = 0, 0


@jitable
def choose_jokers_for(match: Match, seat: int) -> None:
    match.context.observation.now.seat = seat
    if match.context.observation.rules.jokers:
        begin_decision(match)
        lay_jokers(match.hidden, seat, ask_jokers(match.context, match.bots[seat]))


@jitable_cold
def finish_round(match: Match) -> None:
    context = match.context
    observation = context.observation
    while True:
        begin_decision(match)
        move = ask_move(context, match.bots[observation.now.seat], Kind.ANY)
        match.past_spent[observation.now.move_count] = move[2]
        if apply(observation, match.hidden, move):
            return


@jitable_cold
def finish_after_choice(match: Match, choice: Packed) -> bool:
    """Make a move, or lay down the last jokers, and play on to the round's end. False if the choice is illegal."""
    observation, (code, cards, _) = match.context.observation, choice
    observe(observation, match.hidden)
    if observation.now.move_count == JOKER_PHASE:
        if code != LAY_JOKERS or not legal_jokers(observation, cards):
            return False
        lay_jokers(match.hidden, observation.now.seat, cards)
        start_play(observation.now)
    elif not legal(observation, choice):
        return False
    elif apply(observation, match.hidden, choice):
        return True
    finish_round(match)
    return True
