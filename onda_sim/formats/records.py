"""A round as `onda replay --json` and `Game.record` write it, and as `onda review` reads it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ..errors import InputError, shorten
from ..game.moves import Packed, seat_of
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..game.state import MAX_MOVES, GameState, past_move, seat_bit
from ..jit.primitives import popcount
from . import parsing
from .choices import read_choice
from .notation import add_checked, card_names, move_json, parse_cards
from .parsing import located
from .rules import Rules
from .settings import MAX_GAMES

T = TypeVar("T")
RECORD_FORMAT = 2  # format 1 had neither `format` nor `rules`
# `practice` holds what the practice table needs to go on with a game.
_KEYS = ("game", "round", "leader", "players", "deal", "jokers", "moves", "scores", "format", "rules", "practice")


def round_record(
    game: int,
    number: int,
    leader: int,
    players: Sequence[str],
    dealt: Sequence[int],
    laid: Sequence[int],
    moves: Iterable[tuple[int, Packed]],
    scores: Sequence[int],
    rules: Rules,
) -> dict[str, Any]:
    """`moves` are (seat, move), and the other lists go by seat. `rules` holds what differs from the defaults."""
    return {
        "game": game,
        "round": number,
        "leader": leader,
        "players": list(players),
        "deal": [card_names(cards) for cards in dealt],
        "jokers": [card_names(cards) for cards in laid],
        "moves": [{"seat": seat, **move_json(move)} for seat, move in moves],
        "scores": list(scores),
        "format": RECORD_FORMAT,
        "rules": rules.differences(Rules()),
    }


def unfinished_round_record(state: GameState, players: Sequence[str], rules: Rules) -> dict[str, Any]:
    """It has no scores, and no jokers for a seat that has yet to lay them down."""
    observation, seats = state.observation, range(len(players))
    now = observation.now
    moves = [(seat_of(observation.past_codes[at]), past_move(state, at)) for at in range(now.move_count)]
    dealt, laid = ([cards[seat] for seat in seats] for cards in (state.dealt, state.laid))
    record = round_record(0, observation.round_number, now.first_leader, players, dealt, laid, moves, [], rules)
    jokers = [None if now.to_lay & seat_bit(seat) else record["jokers"][seat] for seat in seats]
    return record | {"jokers": jokers, "scores": None}


@dataclass(frozen=True)
class WrittenRound:
    """A record whose form is checked. Whether it keeps the rules shows only when it is played again."""

    game: int
    number: int
    leader: int
    players: list[str]
    dealt: list[int]
    laid: list[int | None]  # None for a seat that has yet to lay down its jokers
    moves: list[tuple[int | None, Packed]]  # each with its seat, where that is written
    scores: list[int] | None  # None for a round that is still being played
    rules: Rules


def is_record(value: Any) -> bool:
    return isinstance(value, Mapping) and "deal" in map(parsing.plain_name, value)


def _read_move(value: Any, players: int) -> tuple[int | None, Packed]:
    if not isinstance(value, Mapping):
        raise InputError(f'expected a move, as in {{"seat": 0, "action": "pass"}}, not {shorten(value)}')
    seat = next((seat for key, seat in value.items() if parsing.plain_name(key) == "seat"), None)
    with located("seat"):
        seat = None if seat is None else parsing.whole_number(seat, 0, players - 1)
    return seat, read_choice(value)


def _read_dealt(value: Any, rules: Rules) -> list[int]:
    hands, together = [], 0
    for seat, written in enumerate(parsing.items(value, MIN_PLAYERS, MAX_PLAYERS)):
        with located(f"seat {seat}"):
            hands.append(parse_cards(written, rules.values))
            together, size = add_checked(together, hands[-1]), rules.hand_size_for(len(value))
            if popcount(hands[-1]) != size:
                raise InputError(f"these rules deal {size} cards, jokers included, not {popcount(hands[-1])}")
    return hands


def read_round(value: Any, changes: Mapping[str, Any]) -> WrittenRound:
    """`changes` are rule options that go over the record's own. Format 1 has none of its own."""
    if not is_record(value):
        raise InputError(f"expected a round as `onda replay --json` writes it, with its 'deal', not {shorten(value)}")
    written = next((item for key, item in value.items() if parsing.plain_name(key) == "format"), 1)
    with located("format"):
        if parsing.whole_number(written, 1, 10**6) > RECORD_FORMAT:
            raise InputError(f"it is {written}, and this onda_sim reads up to {RECORD_FORMAT}. Update onda_sim")
    given = parsing.table(value, _KEYS)

    def read(key: str, reader: Callable[[Any], T], default: T) -> T:
        with located(key):
            return default if given.get(key) is None else reader(given[key])

    def by_seat(reader: Callable[[Any], T]) -> Callable[[Any], list[T]]:
        return lambda value: [reader(item) for item in parsing.items(value, players, players)]

    rules = read("rules", Rules().updated, Rules()).updated(changes)
    with located("deal"):
        dealt = _read_dealt(given["deal"], rules)
    players, moves = len(dealt), []
    rules.check(players)
    written_moves: list[Any] = read("moves", lambda value: parsing.items(value, 0, MAX_MOVES), [])
    for index, move in enumerate(written_moves, 1):
        with located(f"move {index}"):
            moves.append(_read_move(move, players))
    number = read("round", lambda value: parsing.whole_number(value, 0, rules.rounds - 1), 0)
    return WrittenRound(
        read("game", lambda value: parsing.whole_number(value, 0, MAX_GAMES), 0),
        number,
        read("leader", lambda value: parsing.whole_number(value, 0, players - 1), number % players),
        read("players", by_seat(lambda name: parsing.text(name, 5000)), [f"seat {seat}" for seat in range(players)]),
        dealt,
        read("jokers", by_seat(lambda cards: None if cards is None else parse_cards(cards)), [None] * players),
        moves,
        read("scores", by_seat(lambda points: parsing.whole_number(points, -(10**6), 10**6)), None),
        rules,
    )
