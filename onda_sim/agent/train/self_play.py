"""Plays training games. The learner draws each choice by its rating, and all that the learner needs is written down."""

import math

from ...game.flow import NEXT_ROUND, start, step
from ...game.moves import LAY_JOKERS, Kind, Packed
from ...game.rng import draw
from ...game.scoring import MARGIN_UNIT, round_margin
from ...game.state import LAYING_JOKERS, PLAYING, BySeat, observe
from ...game.win_chance import win_chance, win_chance_after_round
from ...jit.declare import Record, record
from ...jit.primitives import address_of, at, call
from ...view.asking import PlayerFailed, ask_jokers, ask_move, begin_decision
from ...view.cards import Cards, Values
from ...view.context import ASK_JOKERS, Match
from ...view.moves import PASS, Move, unpack
from ...view.view import View
from ..evaluation import Judge, candidates, glance, goes_out, judge_of, rating, shortlist, worth_rating
from ..features import LAYING, choice_rows, decision_gates, decision_rows, glance_rows, screen_rows
from ..network import Rows
from . import experience as columns
from .critic_features import can_follow, critic_rows, quick_plays
from .experience import WHOLE, Log, is_full, line_of, new_line, write

PLUG_IN = True
AMBITION = 0.85  # the chance to win, as a share of the reward; the margin keeps a lost or won game worth playing well
SLACK = 0.4  # the learner tries jokers from a longer list than `expert` does, so that the screen can correct itself
LEAST_CHANCE = 1 / 6  # a rarer option is written down only at times, and then with this chance in place of its own
DOUBT = 1.5  # points below the best glance, beyond which the learner does not rate a move
GLANCE_TEMPERATURE = 0.4
_THOROUGH = 5  # in one decision of so many it rates every move, and the glance learns from that
_NUDGE = 3  # points, to measure how fast the chance to win changes
CHOICE_WIDTH = 8
_CODE, _CARDS, _JOKERS, _RATING, _ODDS, _PUSH, _GLANCE, _GLANCE_ODDS = range(CHOICE_WIDTH)


@record
class Session(Record):
    """Some games at one table."""

    match: int
    learner: int  # its handle; `Match.bots` says where it sits
    round_listener: int  # for opponents with memory; 0 if there are none
    key: int
    games: int
    temperature: int  # in `WHOLE`s of a point
    for_points: int  # one seat in so many plays for margin alone
    to_win: BySeat
    favourites: BySeat  # the jokers that each seat's network rated best
    joker_decisions: BySeat
    totals: BySeat  # these two are room to work in
    plays: BySeat
    choices: Log  # of the decision at hand
    rounds: Log
    states: Log
    decisions: Log
    options: Log
    cards: Log
    glances: Log
    glance_options: Log


def _view_of(session: Session, kinds: int) -> View:
    return View(address_of(at(Match, session.match).context), session.learner, kinds)


def _offer(session: Session, choice: Packed) -> None:
    line = new_line(session.choices)
    line[_CODE], line[_CARDS], line[_JOKERS] = choice


def _offered(session: Session, index: int) -> Packed:
    line = line_of(session.choices, index)
    return line[_CODE], line[_CARDS], line[_JOKERS]


def _best(choices: Log, rating: int) -> int:
    best = 0
    for index in range(choices.used):
        if line_of(choices, index)[rating] > line_of(choices, best)[rating]:
            best = index
    return best


def _softmax(choices: Log, rating: int, odds: int, temperature: float) -> tuple[int, int]:
    """Fills the column `odds` from the column `rating`. Returns the sum of the odds, and the mean rating."""
    highest, total, mean = line_of(choices, _best(choices, rating))[rating], 0, 0.0
    for index in range(choices.used):
        line = line_of(choices, index)
        line[odds] = int(WHOLE * math.exp((line[rating] - highest) / temperature))
        total, mean = total + line[odds], mean + 1.0 * line[odds] * line[rating]
    return total, int(mean / total)


def _keep_likely(choices: Log) -> None:
    bar, kept = line_of(choices, _best(choices, _GLANCE))[_GLANCE] - DOUBT * WHOLE, 0
    for index in range(choices.used):
        line, target = line_of(choices, index), line_of(choices, kept)
        if line[_GLANCE] >= bar:
            target[_CODE], target[_CARDS], target[_JOKERS], kept = line[_CODE], line[_CARDS], line[_JOKERS], kept + 1
    choices.used = kept


def _write_option(options: Log, push: int, rows: Rows, gate: int) -> None:
    option = new_line(options)
    option[columns.PUSH], option[columns.GATE_ROW] = push, gate
    write(option, columns.OPTION_ROWS, rows)


def _write_decision(decisions: Log, first_option: int, end_option: int, gates: Rows, rows: Rows) -> list[int]:
    line = new_line(decisions)
    line[columns.FIRST_OPTION], line[columns.END_OPTION] = first_option, end_option
    write(line, columns.SHARED_ROWS, gates)
    write(line, columns.SHARED_ROWS + len(gates), rows)
    return line


def _thin_out(choices: Log, total: int, taken: int, offset: float) -> int:
    """Turns odds into pushes that add up to 0, and returns how many are not 0.

    Rare choices are sampled systematically, which leaves the mean gradient as it is.
    """
    chances, pushed = 0, 0
    for index in range(choices.used):
        chance = line_of(choices, index)[_ODDS] / total
        if chance < LEAST_CHANCE:
            offset += chance / LEAST_CHANCE
            chance, offset = (LEAST_CHANCE, offset - 1) if offset >= 1 else (0.0, offset)
        line_of(choices, index)[_PUSH] = int(WHOLE * chance)
        chances += int(WHOLE * chance)
    for index in range(choices.used):
        line = line_of(choices, index)
        line[_PUSH] = WHOLE * (index == taken) - WHOLE * line[_PUSH] // chances
        pushed += line[_PUSH] != 0
    return pushed


def _drawn(session: Session, ticket: int) -> int:
    index = 0
    while ticket >= line_of(session.choices, index)[_ODDS]:
        ticket, index = ticket - line_of(session.choices, index)[_ODDS], index + 1
    return index


def _win_slope(session: Session, match: Match, seat: int, rounds_left: int) -> float:
    """The chance to win that a point is worth to a seat, at `session.totals`."""
    rules, totals, leader = match.state.observation.rules, session.totals, match.state.observation.now.first_leader
    totals[seat] += _NUDGE
    higher = win_chance(totals, rules, seat, rounds_left, leader)
    totals[seat] -= 2 * _NUDGE
    lower = win_chance(totals, rules, seat, rounds_left, leader)
    totals[seat] += _NUDGE
    return (higher - lower) / (2 * _NUDGE)


def _reward(session: Session, match: Match, seat: int, margin: float) -> float:
    """Scaled so that a point of margin is worth about 1 at any score, which keeps ratings in points."""
    observation = match.state.observation
    rules, left = observation.rules, observation.rules.rounds - observation.round_number
    for other in range(rules.players):
        session.totals[other] = 0
    usual = _win_slope(session, match, seat, rules.rounds)
    for other in range(rules.players):
        session.totals[other] = observation.scores[other]
    before = win_chance(session.totals, rules, seat, left, observation.now.first_leader)
    gained, slope = win_chance_after_round(observation, seat) - before, _win_slope(session, match, seat, left)
    return (AMBITION * gained + (1 - AMBITION) * usual * margin) / (AMBITION * slope + (1 - AMBITION) * usual)


def _close_round(session: Session, match: Match, first_state: int) -> bool:
    """False, and the round is left out, if it did not fit."""
    full = is_full(session.states) or is_full(session.decisions) or is_full(session.options) or is_full(session.cards)
    if full or is_full(session.glances) or is_full(session.glance_options):
        return False
    line, players = new_line(session.rounds), match.state.observation.rules.players
    line[columns.FIRST_STATE], line[columns.END_STATE] = first_state, session.states.used // players
    line[columns.END_DECISION], line[columns.END_GLANCE] = session.decisions.used, session.glances.used
    for seat in range(players):
        margin = round_margin(match.state.observation, seat) / MARGIN_UNIT
        reward = _reward(session, match, seat, margin) if session.to_win[seat] else margin
        line[columns.MARGINS + seat], line[columns.REWARDS + seat] = int(WHOLE * margin), int(WHOLE * reward)
    return True


def _write_state(session: Session, match: Match) -> int:
    """Shows the critic the game from every seat. Returns the state's number."""
    state, view = match.state, _view_of(session, Kind.ANY)
    now, hidden, rules = state.observation.now, state.hidden, state.observation.rules
    mover, holder, answers, plays = now.seat, now.seat, 0, session.plays
    for back in range(now.move_count):
        past = view.history[now.move_count - 1 - back]
        if past.length:
            holder = past.seat
            break
    for seat in range(rules.players):
        now.seat = seat
        observe(state)
        plays[seat] = quick_plays(view.hand, min(view.jokers_left, rules.max_jokers_per_play))
        if not view.player(seat).passed:
            answers |= can_follow(view) << 2 * seat
    for seat in range(rules.players):
        now.seat = seat
        observe(state)
        best_plays, others_can, opposing, best_score, leader_plays = 99, 0, Values(0), -(1 << 40), 0
        for other in view.others:
            best_plays = min(best_plays, plays[other.seat])
            others_can = max(others_can, answers >> 2 * other.seat & 3)
            opposing |= Cards(hidden.hands[other.seat]).values()
            if other.score > best_score:
                best_score, leader_plays = other.score, plays[other.seat]
        stage = min(rules.rounds - view.round, 3) * session.to_win[seat]
        line = new_line(session.states)
        line[columns.MOVES_MADE] = now.move_count
        rows = critic_rows(view, mover, holder, best_plays, others_can, opposing, stage, leader_plays)
        write(line, columns.CRITIC_ROWS, rows)
    now.seat = mover
    observe(state)
    return session.states.used // rules.players - 1


def _position_after(view: View, choice: Packed) -> tuple[Cards, Cards, int, Move]:
    if choice[0] == LAY_JOKERS:
        return view.hand - Cards(choice[1]), Cards(choice[1]), LAYING, PASS
    move = unpack(choice)
    return view.hand_after(move), view.jokers_after(move), int(move.action), move


def _decide(session: Session, view: View, judge: Judge, state: int) -> tuple[Packed, Packed]:
    """Draws one of the offered choices. Returns it, and the one that is rated best."""
    choices = session.choices
    if choices.used == 1:
        line_of(choices, 0)[_ODDS] = WHOLE
        return _offered(session, 0), _offered(session, 0)
    for index in range(choices.used):
        hand, jokers, action, move = _position_after(view, _offered(session, index))
        line_of(choices, index)[_RATING] = int(WHOLE * rating(view, judge, hand, jokers, action, move))
    total, mean = _softmax(choices, _RATING, _ODDS, session.temperature)
    taken, best, first_option = (
        _drawn(session, view.random_below(total)),
        _best(choices, _RATING),
        session.options.used,
    )
    if _thin_out(choices, total, taken, view.random()):
        for index in range(choices.used):
            if line_of(choices, index)[_PUSH]:
                hand, jokers, action, move = _position_after(view, _offered(session, index))
                rows, gate = choice_rows(view, judge.scene, hand, jokers, action, move)
                _write_option(session.options, line_of(choices, index)[_PUSH], rows, gate)
        gates, shared = decision_gates(view, judge.scene), decision_rows(view, judge.scene)
        line = _write_decision(session.decisions, first_option, session.options.used, gates, shared)
        baseline = line_of(choices, best)[_RATING] if state < 0 else mean
        line[columns.SEAT], line[columns.EXPECTED] = view.seat, line_of(choices, taken)[_RATING] - baseline
        line[columns.BEFORE], line[columns.AFTER] = state, state + 1
    return _offered(session, taken), _offered(session, best)


def _draw_jokers(session: Session) -> int:
    view, decisions = _view_of(session, ASK_JOKERS), session.decisions.used
    likely, session.choices.used = shortlist(view, SLACK), 0
    for cards in view.joker_choices_among(likely):
        _offer(session, cards._as_choice())
    taken, best = _decide(session, view, judge_of(view, session.to_win[view.seat] != 0), -1)
    session.favourites[view.seat] = best[1]
    session.joker_decisions[view.seat] = decisions if session.decisions.used > decisions else -1
    for card in likely:
        laid, total = 0, 0
        for index in range(session.choices.used):
            choice = line_of(session.choices, index)
            laid, total = laid + choice[_ODDS] * (card in Cards(choice[_CARDS])), total + choice[_ODDS]
        line = new_line(session.cards)
        line[columns.LAID] = WHOLE * laid // total
        write(line, columns.SCREEN_ROWS, screen_rows(view, card))
    return taken[1]


def _lay_jokers(session: Session, match: Match) -> int:
    """A seat's baseline is the same deal with its favourite jokers. Returns the number of the state reached."""
    state, players = match.state, match.state.observation.rules.players
    for seat in range(players):
        session.joker_decisions[seat] = -1
    while state.observation.now.phase == LAYING_JOKERS:
        begin_decision(match)
        bot = match.bots[state.observation.now.seat]
        step(
            state, (LAY_JOKERS, _draw_jokers(session) if bot == session.learner else ask_jokers(match.context, bot), 0)
        )
    for seat in range(players):
        hand, jokers, favourite = state.hidden.hands[seat], state.hidden.jokers[seat], session.favourites[seat]
        if session.joker_decisions[seat] >= 0 and jokers != favourite:
            state.hidden.hands[seat] = (Cards(state.dealt[seat]) - Cards(favourite)).bits
            state.hidden.jokers[seat] = favourite
            line_of(session.decisions, session.joker_decisions[seat])[columns.BEFORE] = _write_state(session, match)
            state.hidden.hands[seat], state.hidden.jokers[seat] = hand, jokers
    first = _write_state(session, match)
    for seat in range(players):
        if session.joker_decisions[seat] >= 0:
            line = line_of(session.decisions, session.joker_decisions[seat])
            line[columns.AFTER] = first
            if line[columns.BEFORE] < 0:
                line[columns.BEFORE] = first
    return first


def _write_glances(session: Session, view: View, judge: Judge) -> None:
    choices, first_option = session.choices, session.glance_options.used
    total, _ = _softmax(choices, _RATING, _ODDS, GLANCE_TEMPERATURE * WHOLE)
    guessed, _ = _softmax(choices, _GLANCE, _GLANCE_ODDS, GLANCE_TEMPERATURE * WHOLE)
    for index in range(choices.used):
        line = line_of(choices, index)
        push = WHOLE * line[_ODDS] // total - WHOLE * line[_GLANCE_ODDS] // guessed
        if abs(push) > WHOLE // 200:
            move = unpack(_offered(session, index))
            rows, gate = glance_rows(view, move, view.hand_after(move).plays_needed())
            _write_option(session.glance_options, push, rows, gate)
    gates, shared = decision_gates(view, judge.scene), decision_rows(view, judge.scene)
    _write_decision(session.glances, first_option, session.glance_options.used, gates, shared)


def _draw_move(session: Session, match: Match) -> Packed:
    view, session.choices.used = _view_of(session, Kind.ANY), 0
    moves, plays = candidates(view), view.hand.plays_needed()
    for move in moves:
        if goes_out(view, move):
            return move._packed()
        if worth_rating(view, move, plays):
            _offer(session, move._packed())
    if session.choices.used == 0:
        _offer(session, moves[0]._packed())
    if session.choices.used == 1 and moves[0].length == 0:
        return _offered(session, 0)
    state = session.states.used // view.rules.players - 1
    if len(view.history):
        state = _write_state(session, match)
    judge = judge_of(view, session.to_win[view.seat] != 0)
    for index in range(session.choices.used):
        line_of(session.choices, index)[_GLANCE] = int(WHOLE * glance(view, judge, unpack(_offered(session, index))))
    thorough = view.random_below(_THOROUGH) == 0
    if not thorough:
        _keep_likely(session.choices)
    formation, _ = _decide(session, view, judge, state)
    if thorough and session.choices.used > 1:
        _write_glances(session, view, judge)
    session.choices.used = 0
    for move in view.ways(unpack(formation)):
        _offer(session, move._packed())
    return _decide(session, view, judge, state)[0]


def play_session(address: int, _second: int, _third: int) -> int:
    """The entry point that plays the `Session` at an address."""
    session = at(Session, address)
    match = at(Match, session.match)
    state, now, rules = match.state, match.state.observation.now, match.state.observation.rules
    for game in range(session.games):
        key = draw(session.key, game)
        start(state, draw(key, 0))
        match.line.game += 1
        for seat in range(rules.players):
            session.to_win[seat] = draw(draw(key, 1), seat) % session.for_points != 0
        for number in range(rules.rounds):
            match.context.stream = draw(draw(key, 2), number)
            first_state = _lay_jokers(session, match)
            while now.phase == PLAYING:
                begin_decision(match)
                bot = match.bots[now.seat]
                step(
                    state,
                    _draw_move(session, match) if bot == session.learner else ask_move(match.context, bot, Kind.ANY),
                )
            if session.round_listener and call(session.round_listener, 0, 0, 0) < 0:
                raise PlayerFailed
            if not _close_round(session, match, first_state) or session.rounds.used == session.rounds.room:
                return 0
            step(state, NEXT_ROUND)
    return 0
