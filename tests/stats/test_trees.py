import numpy as np

from onda_sim.stats.trees import MOST_RULES, fit_rules


def decisions(seed, effect):
    rng = np.random.default_rng(seed)
    levels = rng.integers(0, 8, (20_000, 4))
    return levels, np.c_[effect(levels) + rng.normal(0, 3, len(levels)), np.zeros(len(levels))]


def test_a_planted_rule_is_found():
    leaves = fit_rules(*decisions(1, lambda levels: np.where(levels[:, 2] <= 3, 1.0, -1.0)))
    assert [(leaf.ranges, leaf.option) for leaf in leaves] == [({2: (0, 3)}, 0), ({2: (4, 7)}, 1)]


def test_noise_gives_no_rule():
    assert [fit_rules(*decisions(seed, lambda _: 0)) for seed in range(20)] == [[]] * 20


def test_no_more_rules_than_a_person_can_remember():
    leaves = fit_rules(*decisions(2, lambda levels: 9.0 * np.sign(levels[:, :3] - 2.5).prod(axis=1)))
    assert len(leaves) == MOST_RULES
