"""What the seat to move knows, as a row of small numbers for models. It is made from the `Observation` alone.

A row is written a word, or eight columns, at a time. docs/python.md describes each field.
"""

from ..jit.declare import jitable
from ..jit.primitives import WORD, Address, deposit, popcount, select, spread, unsigned_shift, words, wrapping_multiply
from .actions import as_bytes
from .cards import MAX_VALUE, Bitboard, add, remove
from .dealing import unseen_cards
from .legality import top_bomb
from .moves import MoveCode, length_of, low_of
from .options import MAX_BOMBS, MAX_PLAYERS
from .patterns import MAX_PATTERN_VALUES, packed_counts
from .state import LAYING_JOKERS, Observation, has_passed

_BY_VALUE = (*(f"{name}_{suit}" for name in ("hand", "jokers", "unseen", "seen", "shown") for suit in "ab"), "table")
_BY_SEAT = ("hand_sizes", "joker_counts", "passed", "scores")
_SINGLE = (
    *("laying", "leading", "high_tide", "turned", "bombed", "bomb_one_suit", "bomb_alternating", "table_length"),
    *("table_low", "round", "rounds_left", "trick", "players", "jokers_to_lay"),
)
_WIDTHS = {
    **dict.fromkeys(_BY_VALUE, (MAX_VALUE, 2 * WORD)),
    **dict.fromkeys(_BY_SEAT, (MAX_PLAYERS, WORD)),
    "bomb_card": (MAX_BOMBS, WORD),
    "bomb_counts": (MAX_PATTERN_VALUES, WORD),
    **dict.fromkeys(_SINGLE, (1, 1)),
}


def _columns() -> dict[str, slice]:
    found, start = {}, 0
    for name, (used, room) in _WIDTHS.items():
        found[name], start = slice(start, start + used), start + room
    return found


COLUMNS = _columns()
FEATURES = 240  # whole words; the columns between and after the fields are 0
_HAND, _JOKERS, _UNSEEN, _SEEN, _SHOWN, _TABLE, _SEATS, _BOMB, _FLAGS = (
    COLUMNS[name].start // WORD
    for name in ("hand_a", "jokers_a", "unseen_a", "seen_a", "shown_a", "table", "hand_sizes", "bomb_card", "laying")
)
_LOW_NIBBLES = 0x0F0F0F0F0F0F0F0F


@jitable
def _write_by_suit(out: Address, first: int, cards: Bitboard) -> None:
    """Write the copies held of each value of suit a, and then of suit b."""
    spread(out + first * WORD, cards, cards >> 32)


@jitable
def _write_table(row: list[int], formation: MoveCode) -> None:
    """Write the pattern's counts, moved along two words to start at its low."""
    counts, shift = deposit(packed_counts(formation), _LOW_NIBBLES), 8 * max(low_of(formation) - 1, 0)
    within = shift & 63
    spilled = unsigned_shift(unsigned_shift(counts, 1), 63 - within)
    moved = wrapping_multiply(counts, 1 << within)
    row[_TABLE], row[_TABLE + 1] = select(shift < 64, moved, 0), select(shift < 64, spilled, moved)


@jitable
def _write_seats(out: Address, observation: Observation) -> None:
    """Write what is known of each seat, in playing order from the one to move."""
    row, now, players, seat = words(out), observation.now, observation.rules.players, observation.now.seat
    hands, jokers, passed, scores, shown = 0, 0, 0, 0, 0
    for place in range(players):
        hands |= now.hand_sizes[seat] << (8 * place)
        jokers |= now.joker_counts[seat] << (8 * place)
        passed |= has_passed(now, seat) << (8 * place)
        lead = min(max(observation.scores[seat] - observation.scores[now.seat], -127), 127)
        scores |= (lead & 255) << (8 * place)
        shown = add(shown, select(place, now.shown[seat], 0))
        seat = select(seat + 1 < players, seat + 1, 0)
    row[_SEATS], row[_SEATS + 1], row[_SEATS + 2], row[_SEATS + 3] = hands, jokers, passed, scores
    _write_by_suit(out, _SHOWN, shown)


@jitable
def _four_bytes(first: int, second: int, third: int, fourth: int) -> int:
    return first | (second << 8) | (third << 16) | (fourth << 24)


@jitable
def write_features(observation: Observation, picked: Bitboard, out: Address) -> None:
    """Write the row. `picked` are the jokers chosen so far, while they are laid down. They count as jokers already."""
    row, now, rules, bomb = words(out), observation.now, observation.rules, top_bomb(observation)
    _write_by_suit(out, _HAND, remove(observation.hand, picked))
    _write_by_suit(out, _JOKERS, observation.jokers | picked)
    _write_by_suit(out, _UNSEEN, unseen_cards(observation))
    _write_by_suit(out, _SEEN, now.seen)
    _write_table(row, now.formation)
    _write_seats(out, observation)
    row[_BOMB] = select(rules.bomb_count, as_bytes(1 << now.bomb), 0)
    row[_BOMB + 1] = deposit(packed_counts(bomb.pattern), _LOW_NIBBLES)
    laying = int(now.phase == LAYING_JOKERS)
    row[_FLAGS] = _four_bytes(laying, int(now.formation == 0) - laying, now.tide, now.turned) | (
        _four_bytes(now.bombed, bomb.one_suit, bomb.alternating, length_of(now.formation)) << 32
    )
    rounds_left, to_lay = rules.rounds - 1 - observation.round_number, laying * (rules.jokers - popcount(picked))
    row[_FLAGS + 1] = _four_bytes(low_of(now.formation), observation.round_number, rounds_left, now.trick) | (
        _four_bytes(rules.players, to_lay, 0, 0) << 32
    )
