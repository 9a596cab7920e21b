import numpy as np
import pytest

from onda_sim.playbook.search import CountLine, Decisions, first_draft, in_teaching_order, in_whole_points, search

PLANTED = [CountLine(1, (), 6), CountLine(8, (2,), 3, -6), CountLine(9, (), -3)]


def decisions(seed, count=20_000):
    """Each option gains what the planted lines say, under noise as large as a fork's."""
    rng, size = np.random.default_rng(seed), 4 * count
    measures, conditions = (rng.integers(0, 2, (rows, size), np.int8) for rows in (12, 5))
    blank = Decisions(measures, conditions, np.zeros(size, np.float32), np.full(count, 4))
    gains = (blank.scores(PLANTED) / 10 + rng.normal(0, 2, size)) / count
    return Decisions(measures, conditions, gains.astype(np.float32), blank.sizes)


def test_the_search_finds_a_planted_count_and_nothing_else():
    data = decisions(1)
    lines = in_whole_points(data, search(data, 6, first_draft(data)))
    shapes = {(line.measure, line.conditions, tuple(np.sign(line.weights))) for line in lines}
    assert shapes == {(line.measure, line.conditions, tuple(np.sign(line.weights))) for line in PLANTED}
    assert all(weight == round(weight) and abs(weight) <= 9 for line in lines for weight in line.weights)
    fresh = decisions(2)
    assert fresh.sharply(fresh.scores(lines)) > 0.95 * fresh.sharply(fresh.scores(PLANTED))


@pytest.mark.slow
def test_the_limit_keeps_the_best_lines_and_the_answers_come_first():
    data, answer = decisions(1), CountLine(0, (0,), 2, 0, signs=(1, 0))
    lines = in_teaching_order(data, in_whole_points(data, search(data, 3, [*first_draft(data)[1:], answer])), 1)
    assert [line.measure for line in lines] in ([0, 1, 8], [0, 8, 1]) and lines[0].points > 0 == lines[0].otherwise
