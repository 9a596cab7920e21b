import functools
import random

import reference

from onda_sim import Cards
from onda_sim.formats.notation import card_names, parse_cards


@functools.cache
def fewest_plays(values):
    if not values:
        return 0
    low = values[0]
    plays = [[low] * length for length in range(1, 5)] + [list(range(low, low + length)) for length in range(2, 5)]
    possible = [play for play in plays if all(values.count(value) >= play.count(value) for value in play)]
    return 1 + min(fewest_plays(tuple(reference.without(values, play))) for play in possible)


def test_the_quick_plan_is_possible_and_nearly_always_the_shortest():
    rng, gaps = random.Random(1), []
    for _ in range(2000):
        hand = rng.sample(reference.deck({"values": 15}), 10)
        gaps.append(Cards(parse_cards(hand)).plays_needed() - fewest_plays(tuple(sorted(map(reference.value, hand)))))
    assert set(gaps) <= {0, 1} and sum(gaps) < 0.015 * len(gaps)


def test_long_stretches_take_several_runs():
    assert [Cards(parse_cards([f"{n}a" for n in range(1, size + 1)])).plays_needed() for size in (4, 5, 9, 13, 15)] == [
        1,
        2,
        3,
        4,
        4,
    ]


def test_loose_cards_fit_no_set_or_run():
    assert card_names(Cards(parse_cards("1a 3a 3b 5a 6b 15b")).loose().bits) == ["1a", "15b"]
