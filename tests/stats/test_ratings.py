import itertools

import pytest

from onda_sim import Estimate
from onda_sim.stats.ratings import ladder, rank


def ranking(gains):
    pairs = itertools.permutations(range(len(gains)), 2)
    edges = {(a, b): Estimate(gains[a][b], gains[a][b] - 0.1, gains[a][b] + 0.1, 999, 999) for a, b in pairs}
    return rank(edges, ladder(edges, len(gains)))


def test_a_ladder_is_ranked_in_order_and_close_players_tie():
    skills = [1.0, 3.0, 2.98, -2.0]
    found = ranking([[one - other for other in skills] for one in skills])
    assert found.places == [3, 1, 1, 4] and found.cycles == []
    assert [one.value for one in found.ratings] == pytest.approx([-2, 0, -0.02, -5])


def test_players_are_never_tied_beside_an_interval_that_excludes_zero():
    skills = [3.0, 2.89, *range(-8, 0)]
    assert ranking([[one - other for other in skills] for one in skills]).places[:2] == [1, 2]


def test_players_that_lose_alike_to_the_best_are_parted_by_their_own_duel():
    found = ranking([[0, 3, 3], [-3, 0, 1.6], [-3, -1.6, 0]])
    assert [one.value for one in found.ratings] == pytest.approx([0, -3, -4.6]) and found.places == [1, 2, 3]


def test_a_cycle_is_pointed_out_and_a_copy_gives_nobody_an_edge():
    rock_paper_scissors = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
    for entries in ([0, 1, 2], [0, 1, 2, 2]):
        found = ranking([[rock_paper_scissors[one][other] for other in entries] for one in entries])
        assert found.cycles == [list(range(len(entries)))] and set(found.places) == {1}
        assert [one.value for one in found.ratings] == pytest.approx([0] * len(entries), abs=1e-6)
