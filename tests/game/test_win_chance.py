import pytest

from onda_sim.formats.rules import Rules
from onda_sim.game.options import RuleSet
from onda_sim.game.win_chance import leads_to_come, win_chance


def rule_set(players, **changes):
    rules = RuleSet()
    Rules().updated(changes).fill(rules, players)
    return rules


def chances(totals, rounds_left, next_leader=0, **changes):
    rules = rule_set(len(totals), **changes)
    return [win_chance(totals, rules, seat, rounds_left, next_leader) for seat in range(len(totals))]


def test_with_no_round_left_the_best_totals_share_the_win():
    assert chances([-3, -4], 0) == [1, 0]
    assert chances([-7, -5, -5, -9, -5], 0) == [0, 1 / 3, 1 / 3, 0, 1 / 3]


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_chances_add_up_and_follow_the_totals(players):
    found = chances([-3 * seat for seat in range(players)], 2)
    assert sum(found) == pytest.approx(1) and found == sorted(found, reverse=True)


def test_a_gap_counts_for_less_with_more_rounds_left_or_higher_stakes():
    late = chances([0, -6], 2)[0]
    assert 0.5 < chances([0, -6], 6)[0] < late and 0.5 < chances([0, -6], 2, joker_penalty=8)[0] < late


def test_leads_to_come():
    assert [leads_to_come(rule_set(3), seat, 4, 2) for seat in range(3)] == [1, 1, 2]
    assert [leads_to_come(rule_set(3, first_leader="winner"), seat, 4, 2) for seat in range(3)] == [0, 0, 1]
