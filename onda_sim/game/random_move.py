"""Draws one of the legal moves, all equally likely. It counts them, which is far quicker than listing them."""

import math

from ..jit.declare import jitable, jitable_cold, jitable_rare
from ..jit.primitives import WORD, Address, deposit, high_product, popcount, words
from .cards import add, value_of
from .legality import is_unusual
from .movegen import MOST_FAMILIES, MOVE_BYTES, allowed_ways, get, list_families, list_moves, list_spares
from .moves import NO_MOVE, Packed, jokers_in, length_of, take_of, with_low
from .options import MAX_JOKERS
from .state import Observation
from .ways import WAY_WORDS, WAYS_A_WORD, cards_of_way, lows_by_way, way_of_mark

# The room after the families: their running totals, their marks, and one family's choices of jokers.
_TOTALS = MOST_FAMILIES * MOVE_BYTES
_MARKS = _TOTALS + MOST_FAMILIES * WORD
_SPARES = math.ceil((_MARKS + MOST_FAMILIES * WAY_WORDS * WORD) / MOVE_BYTES) * MOVE_BYTES


@jitable
def _marks_of(out: Address, index: int) -> list[int]:
    return words(out + _MARKS + index * WAY_WORDS * WORD)


@jitable
def _count_family(observation: Observation, out: Address, index: int) -> int:
    """Marks one bit for each low and way of a family, and returns its number of moves."""
    family, lows, _ = get(out, index)
    hand, ways = add(observation.hand, take_of(family)), allowed_ways(observation, family)
    marks, count, word = _marks_of(out, index), 0, 0
    while ways >> (WAYS_A_WORD * word):
        marks[word] = lows_by_way(hand, family, ways, lows, word)
        count, word = count + popcount(marks[word]), word + 1
    return count * list_spares(observation, family, out + _SPARES) if jokers_in(family) else count


@jitable
def _numbered_move(observation: Observation, out: Address, index: int, number: int) -> Packed:
    family, marks, word, spent = get(out, index)[0], _marks_of(out, index), 0, 0
    if jokers_in(family):
        number, spare = divmod(number, list_spares(observation, family, out + _SPARES))
        spent = get(out + _SPARES, spare)[1]
    while number >= popcount(marks[word]):
        number, word = number - popcount(marks[word]), word + 1
    mark = deposit(1 << number, marks[word])
    code = with_low(family, value_of(mark))
    return code, cards_of_way(way_of_mark(mark, word), code), spent


@jitable_rare
def _draw_from_list(observation: Observation, kinds: int, word: int, out: Address) -> Packed:
    return get(out, high_product(word, list_moves(observation, kinds, out)))


@jitable_cold
def draw_move(observation: Observation, kinds: int, random_word: int, out: Address) -> Packed:
    """A random legal move of some kinds, or `NO_MOVE` if there is none. `out` is room as for `list_moves`."""
    count, before = list_families(observation, kinds, MAX_JOKERS, out), words(out + _TOTALS)
    if count == 0:
        return NO_MOVE, 0, 0
    total = passes = int(get(out, 0)[0] == 0)
    for index in range(passes, count):
        family = get(out, index)[0]
        if is_unusual(observation.rules, family) or length_of(family) == 0:  # these cannot be counted
            return _draw_from_list(observation, kinds, random_word, out)
        before[index] = total
        total += _count_family(observation, out, index)
    number, index = high_product(random_word, total), count - 1
    if number < passes:
        return 0, 0, 0
    while before[index] > number:
        index -= 1
    return _numbered_move(observation, out, index, number - before[index])
