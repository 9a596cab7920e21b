"""Does the judge pick better choices when its imagined deals explain the round so far?

    python tests/benchmarks/inference.py expert --games 500

`expert` plays first rounds against three of the opponent. At each of its moves the judge picks twice: with the round's
history, and from the bare position. Where the picks differ, both are played out against the real opponents.

The real deal alone would be a noisy test. So a Metropolis chain starts from it, and swaps hidden cards wherever the
opponents would have played exactly as they did. Each of its deals is then as likely to be the real one.
"""

import argparse
import hashlib
import statistics
import time
from pathlib import Path

import numpy as np

from onda_sim import Game
from onda_sim.coach.judge import JUDGE, Judge, has_choice
from onda_sim.formats.position import position_json, read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.game.cards import add, gather, remove
from onda_sim.game.dealing import take_from
from onda_sim.game.flow import step
from onda_sim.game.movegen import get
from onda_sim.game.moves import LAY_JOKERS, Kind
from onda_sim.game.rng import draw
from onda_sim.game.scoring import MARGIN_UNIT, round_margin
from onda_sim.game.state import PLAYING, GameState, past_move
from onda_sim.jit.declare import Record, jitable, jitable_cold, record
from onda_sim.jit.primitives import address_of, at, call, copy, popcount
from onda_sim.jit.program import build
from onda_sim.jobs.rollouts import Rollouts
from onda_sim.players.bots import BotLoader
from onda_sim.players.handles import SeatedBot
from onda_sim.view.asking import ask_jokers, ask_move, begin_decision, finish_after_choice
from onda_sim.view.context import Match, Matches
from onda_sim.view.inference import _known, _rewind, _undealt

PLAYERS, DEALS, SWAPS_A_DEAL = 4, 200, 9


@record
class Question(Record):
    match: int
    real: int
    choices: int
    gain: int  # of the first choice over the second, summed over the deals


@jitable_cold
def plays_as_it_did(match: Match, real: GameState) -> bool:
    state, now, own = match.state, match.state.observation.now, real.observation.now.seat
    _rewind(match, real.observation)
    while now.phase != PLAYING:
        begin_decision(match)
        jokers = real.laid[own] if now.seat == own else ask_jokers(match.context, match.bots[now.seat])
        step(state, (LAY_JOKERS, jokers, 0))
    for index in range(real.observation.now.move_count):
        move = past_move(real, index)
        if now.seat != own:
            begin_decision(match)
            asked = ask_move(match.context, match.bots[now.seat], Kind.ANY)
            if asked[0] != move[0] or asked[1] != move[1]:
                return False
            move = asked
        step(state, move)
    return True


@jitable
def try_swap(match: Match, real: GameState, key: int) -> None:
    seat = (real.observation.now.seat + 1 + draw(key, 0) % (PLAYERS - 1)) % PLAYERS
    before = match.state.dealt[seat]
    hidden = remove(before, _known(real.observation, seat))
    count = min(1 + draw(key, 1) % 3, popcount(hidden))
    given = gather(take_from(hidden, count, draw(key, 2)))
    received = gather(take_from(_undealt(match, real.observation), count, draw(key, 3)))
    match.state.dealt[seat] = add(remove(before, given), received)
    if not plays_as_it_did(match, real):
        match.state.dealt[seat] = before


@jitable
def measure(address: int, key: int, deals: int) -> int:
    question = at(Question, address)
    match, real = at(Match, question.match), at(GameState, question.real)
    copy(match.state, real)
    for deal in range(deals):
        for index in range(2):
            if not plays_as_it_did(match, real):
                return -1
            finish_after_choice(match, get(question.choices, index))
            question.gain += (1 - 2 * index) * round_margin(match.state.observation, real.observation.now.seat)
        for swap in range(SWAPS_A_DEAL):
            try_swap(match, real, draw(draw(key, deal), swap))
    return 0


# This is engine code, with raw addresses, so it compiles as the package's own. The digest keeps the cache fresh.
for own_code in (Question, plays_as_it_did, try_swap, measure):
    own_code.__module__ = f"onda_sim.benchmark_{hashlib.sha256(Path(__file__).read_bytes()).hexdigest()}"


def gains_of(game, own, judge, seated, entry, key):
    """For each move of the seat `own` that has a history: what the pick that uses it gains, or None if they agree."""
    rules, matches = Rules(), Matches()
    matches.top.bots[:PLAYERS] = [bot.address for bot in seated[1]]
    while game.round == 0:
        state = game._state
        if game.seat == own and state.observation.now.move_count and has_choice(state.observation):
            bare = read_whole_position(position_json(state.observation), rules)
            picks = [judge.pick(seen, rules).by_points[0] for seen in (state.observation, bare)]
            choices = np.array(picks, np.int64)
            question = Question(address_of(matches.top), address_of(state), choices.ctypes.data)
            if picks[0] != picks[1] and call(entry, address_of(question), key, DEALS) < 0:
                raise SystemExit("the opponent does not repeat its choices")
            yield question.gain / (DEALS * MARGIN_UNIT) if picks[0] != picks[1] else None
        game.step(game.ask(seated[0][game.seat]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opponent")
    parser.add_argument("--games", type=int, default=500)
    parser.add_argument("--seed", type=int, default=77)
    parser.add_argument("--rollouts", type=int, default=1800)
    args = parser.parse_args()
    me, other = map(BotLoader().load, (JUDGE, args.opponent))
    judge, entry = (
        Judge(Rollouts(me, me, True, args.seed, 1, ""), args.rollouts),
        build(measure, "the measurement").address,
    )
    handles, rounds, began = {id(bot): SeatedBot(bot) for bot in (me, other)}, [], time.process_time()
    for number in range(args.games):
        own = number % PLAYERS
        bots = [me if seat == own else other for seat in range(PLAYERS)]
        seated = bots, [handles[id(bot)] for bot in bots]
        rounds.append(list(gains_of(Game(PLAYERS, args.seed, number=number), own, judge, seated, entry, number)))
    totals = [sum(filter(None, gains)) for gains in rounds]
    moves = [gain for gains in rounds for gain in gains]
    half = 1.96 * statistics.stdev(totals) / len(totals) ** 0.5
    differing, seconds = 1 - moves.count(None) / len(moves), time.process_time() - began
    print(f"Against {args.opponent}, the picks differ in {differing:.0%} of {len(moves):,} moves.")
    print(f"Inference gains {statistics.mean(totals):+.3f} ± {half:.3f} a round. That took {seconds:.0f} CPU-seconds.")


if __name__ == "__main__":
    main()
