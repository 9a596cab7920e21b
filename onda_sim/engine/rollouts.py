"""Plays each choice of one position out in many imagined deals."""

from ..game.movegen import get
from ..game.rng import draw
from ..game.scoring import points, round_margin
from ..game.win_chance import win_chance_after_round
from ..jit.declare import Record, jitable, record
from ..jit.primitives import at, words
from ..view.asking import finish_after_choice
from ..view.world import World

OUTCOME_WORDS = 3
SCORE, MARGIN, WIN = range(OUTCOME_WORDS)
CHANCE_UNIT = 6000  # a chance to win is counted in these parts, which keeps a shared win whole


@record
class Request(Record):
    context: int
    me: int
    others: int
    key: int
    choices: int
    choice_count: int
    outcomes: int  # by world and choice: the score, the margin in `MARGIN_UNIT`s, and the win in `CHANCE_UNIT`s
    seat: int
    chosen_jokers: int


@jitable
def play_worlds(address: int, first: int, end: int) -> int:
    request = at(Request, address)
    outcomes, written = words(request.outcomes), 0
    for number in range(first, end):
        world = World(request.context, draw(request.key, number) | 1, request.me, request.others, request.chosen_jokers)
        for index in range(request.choice_count):
            match = world._match()
            finish_after_choice(match, get(request.choices, index))
            end_of_round = match.state.observation
            outcomes[written + SCORE] = points(end_of_round, request.seat)
            outcomes[written + MARGIN] = round_margin(end_of_round, request.seat)
            outcomes[written + WIN] = int(CHANCE_UNIT * win_chance_after_round(end_of_round, request.seat) + 0.5)
            written += OUTCOME_WORDS
    return 0
