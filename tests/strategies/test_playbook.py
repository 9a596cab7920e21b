import functools
import random
from collections import Counter

import pytest
from helpers import ROOT

from onda_sim import Cards, Game, play
from onda_sim.files import STRATEGIES
from onda_sim.players.importing import import_script

FIRST_EXPERT = str(ROOT / "tests/fixtures/release-1/expert_weights.npz")


@functools.cache
def margin(player, size=4):
    """On the same deals for every player."""
    return play([player] + [FIRST_EXPERT] * (size - 1), 4000, seed=77).margin[0]


@functools.cache
def fewest_groups(values):
    """By trying every single, set and run that holds the lowest value."""
    if not values:
        return 0
    low, held = values[0], Counter(values)
    shapes = [Counter(shape) for size in range(1, 5) for shape in ([low] * size, range(low, low + size))]
    return 1 + min(fewest_groups(tuple(sorted((held - shape).elements()))) for shape in shapes if shape <= held)


def test_groups_are_the_fewest_that_a_reader_could_find():
    groups, view, rng = import_script(STRATEGIES / "playbook_basics.py").module.groups, Game().view(), random.Random(1)
    beaten = 0
    for _ in range(1500):
        deck = [(value, suit) for value in range(1, rng.choice([6, 9, 16])) for suit in "aabb"]
        hand = rng.sample(deck, rng.randint(1, 15))
        cards = Cards(" ".join(f"{value}{suit}" for value, suit in hand))
        assert groups(view, cards) == fewest_groups(tuple(sorted(value for value, _ in hand))), cards
        beaten += groups(view, cards) < cards.plays_needed()
    assert beaten


@pytest.mark.slow
@pytest.mark.parametrize(("size", "share"), [(4, 0.75), (2, 0.6)])
def test_it_closes_most_of_greedys_gap_to_the_first_releases_expert(size, share):
    assert margin("playbook", size) > (1 - share) * margin("greedy", size)


@pytest.mark.slow
def test_each_step_is_clearly_better_than_the_one_before():
    margins = [margin(player) for player in ("greedy", "playbook:lines=3", "playbook:lines=6", "playbook")]
    assert all(later > earlier + 0.1 for earlier, later in zip(margins, margins[1:], strict=False))
