"""Plays each choice of one position out in many imagined deals."""

from ..game.movegen import get
from ..game.moves import length_of, seat_of
from ..game.rng import draw
from ..game.scoring import round_margin
from ..game.state import Observation
from ..game.win_chance import win_chance_after_round
from ..jit.declare import Record, jitable, record
from ..jit.primitives import Address, at, popcount, words
from ..view.asking import finish_after_choice
from ..view.context import DecisionContext, observation_of
from ..view.inference import first_likely_world
from ..view.world import World

# A rollout's outcome. The margin is in `MARGIN_UNIT`s, the win in `WIN_PARTS`, and the last two are 0 or 1.
OUTCOME_WORDS = 5
SCORE, MARGIN, WIN, WON_TRICK, WENT_OUT = range(OUTCOME_WORDS)
WIN_PARTS = 6000  # a chance to win is counted in these parts, which keeps a shared win whole
# The hidden cards lie at random; or they explain the round so far; or only the jokers are what the others would choose.
AT_RANDOM, INFERRED, JOKERS_CHOSEN = range(3)
_SWEEPS = 3  # each inferred world has a short chain of its own, so that worlds stay independent
_LIKELIHOOD = 0.5  # of a mismatch; higher than in a search, as the others are people who need not play like `others`


@record
class Request(Record):
    context: int
    me: int
    others: int
    key: int
    choices: int
    choice_count: int
    outcomes: int  # by world and choice
    seat: int
    chosen_jokers: int  # how the hidden cards are dealt


@jitable
def _won_trick(asked: Observation, ended: Observation) -> bool:
    """Whether the seat that was asked outlasted the others in that trick, or went out in it."""
    seat, rivals = asked.now.seat, popcount(asked.now.in_trick) - 1
    for index in range(asked.now.move_count, ended.now.move_count):
        code = ended.past_codes[index]
        if length_of(code) == 0:
            if seat_of(code) == seat:
                return False
            rivals -= 1
            if rivals == 0:
                return True
    return ended.now.seat == seat


@jitable
def play_worlds(address: Address, first: int, end: int) -> int:
    request = at(Request, address)
    asked = observation_of(at(DecisionContext, request.context))
    outcomes, written = words(request.outcomes), 0
    for number in range(first, end):
        world = World(request.context, draw(request.key, number) | 1, request.me, request.others, request.chosen_jokers)
        if request.chosen_jokers == INFERRED:
            first_likely_world(world, _SWEEPS, _LIKELIHOOD)
        for index in range(request.choice_count):
            match = world._match()
            finish_after_choice(match, get(request.choices, index))
            ended = match.state.observation
            outcomes[written + SCORE] = ended.now.points[request.seat]
            outcomes[written + MARGIN] = round_margin(ended, request.seat)
            outcomes[written + WIN] = int(WIN_PARTS * win_chance_after_round(ended, request.seat) + 0.5)
            outcomes[written + WON_TRICK] = int(_won_trick(asked, ended))
            outcomes[written + WENT_OUT] = int(ended.now.seat == request.seat)
            written += OUTCOME_WORDS
    return 0
