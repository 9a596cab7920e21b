"""Asks players for their decisions, validates each answer, and plays rounds to their end."""

from ..game.legality import legal, legal_jokers
from ..game.movegen import humblest_move, list_families
from ..game.moves import LAY_JOKERS, NO_MOVE, Kind, Packed, action_of, is_among, jokers_in
from ..game.play import apply, lay_jokers, start_play
from ..game.state import JOKER_PHASE, MAX_JOKERS, observe
from ..jit.declare import jitable, jitable_cold
from ..jit.primitives import address_of, at, call
from .context import ASK_JOKERS, MAX_ASKING_DEPTH, Agent, Desk, Frame, free_shelf


class PlayerFailed(Exception):
    """Unwinds the engine. The desk's `failure` says who failed, and its table still shows where."""


@jitable
def _fail(desk: Desk, agent: int, kinds: int, draws: int, code: int) -> None:
    failure = desk.failure
    if failure.agent == 0:  # when one player asks another, the innermost failure is the cause
        failure.agent, failure.kinds, failure.draws = agent, kinds, draws
        failure.answer[0], failure.answer[1], failure.answer[2] = code, desk.answer_cards, desk.answer_jokers
    raise PlayerFailed


@jitable
def ask_move(desk: Desk, agent: int, kinds: int) -> Packed:
    """The player's move among some kinds, of which at least one must be legal."""
    player, draws = at(Agent, agent), desk.draws
    kinds &= player.kinds
    code = call(player.entry, address_of(desk), agent, kinds)
    move = code, desk.answer_cards, desk.answer_jokers
    if legal(desk.table, move):
        if kinds == Kind.ANY or is_among(kinds, action_of(code), jokers_in(code)):
            return move
    elif kinds & Kind.PLAIN_PLAY or (code != 0 and code != NO_MOVE):  # else it only had no answer among these kinds
        _fail(desk, agent, kinds, draws, code)
    return humblest_move(desk.table, kinds, free_shelf(desk))


@jitable
def ask_jokers(desk: Desk, agent: int) -> int:
    draws = desk.draws
    code = call(at(Agent, agent).entry, address_of(desk), agent, ASK_JOKERS)
    if code != 0 or not legal_jokers(desk.table, desk.answer_cards):
        _fail(desk, agent, ASK_JOKERS, draws, code)
    return desk.answer_cards


@jitable
def _any_legal(desk: Desk, kinds: int) -> bool:
    if kinds & (Kind.PASS if desk.table.now.formation else Kind.PLAIN_PLAY):  # these always are
        return True
    return list_families(desk.table, kinds, MAX_JOKERS, free_shelf(desk)) > 0


@jitable_cold
def consult(desk: Desk, agent: int, kinds: int) -> Packed:
    """Ask from inside a decision, for a move or (`ASK_JOKERS`) for jokers. `NO_MOVE` if no such move is legal."""
    if desk.asking_depth >= MAX_ASKING_DEPTH:
        raise RecursionError("a strategy keeps asking itself; view.preferred() is for studies")
    if kinds != ASK_JOKERS and not _any_legal(desk, kinds & at(Agent, agent).kinds):
        return NO_MOVE, 0, 0
    used = desk.shelf_used
    desk.asking_depth += 1
    move = (0, ask_jokers(desk, agent), 0) if kinds == ASK_JOKERS else ask_move(desk, agent, kinds)
    desk.asking_depth -= 1
    if desk.shelf_used != used:
        desk.shelf_used, desk.listed_request = used, 0
    return move


@jitable
def begin_decision(frame: Frame) -> None:
    observe(frame.desk.table, frame.hidden)
    frame.desk.draws, frame.desk.shelf_used = 0, 0


@jitable
def choose_jokers_for(frame: Frame, seat: int) -> None:
    frame.desk.table.now.seat = seat
    if frame.desk.table.rules.jokers:
        begin_decision(frame)
        lay_jokers(frame.hidden, seat, ask_jokers(frame.desk, frame.agents[seat]))


@jitable_cold
def finish_round(frame: Frame) -> None:
    desk = frame.desk
    table = desk.table
    while True:
        begin_decision(frame)
        move = ask_move(desk, frame.agents[table.now.seat], Kind.ANY)
        frame.past_spent[table.now.move_count] = move[2]
        if apply(table, frame.hidden, move):
            return


@jitable_cold
def finish_after_choice(frame: Frame, choice: Packed) -> bool:
    """Make a move, or lay down the last jokers, and play on to the round's end. False if the choice is illegal."""
    table, (code, cards, _) = frame.desk.table, choice
    observe(table, frame.hidden)
    if table.now.move_count == JOKER_PHASE:
        if code != LAY_JOKERS or not legal_jokers(table, cards):
            return False
        lay_jokers(frame.hidden, table.now.seat, cards)
        start_play(table.now)
    elif not legal(table, choice):
        return False
    elif apply(table, frame.hidden, choice):
        return True
    finish_round(frame)
    return True
