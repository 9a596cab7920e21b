import numpy as np
import pytest
from scipy import stats

from onda_sim import Estimate
from onda_sim.engine.tally import Moments
from onda_sim.formats.rules import Rules
from onda_sim.jobs.batches import BatchRun
from onda_sim.jobs.jobs import Job, Totals, every_order
from onda_sim.lab.standings import Standings
from onda_sim.players.bots import BotLoader
from onda_sim.stats.estimates import critical_value, mean, rate


def moments(counts, totals):
    sums = (counts, totals, counts * counts, counts * totals, totals * totals)
    return Moments(len(counts), *(int(part.sum()) for part in sums))


def test_one_observation_a_deal_gives_students_interval():
    values = np.random.default_rng(1).integers(-9, 9, 40)
    found = mean(moments(np.ones(40, int), values))
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_repeating_a_deals_observations_does_not_narrow_the_interval():
    values, ones = np.random.default_rng(2).integers(0, 2, 200), np.ones(200, int)
    for estimate in (mean, rate):
        assert estimate(moments(16 * ones, 16 * values)).half_width == pytest.approx(
            estimate(moments(ones, values)).half_width
        )


def test_a_rate_of_0_or_1_still_has_a_width():
    ones = np.ones(100, int)
    exact = stats.binomtest(0, 100).proportion_ci().high
    assert (rate(moments(ones, 0 * ones)).high, rate(moments(ones, ones)).low) == pytest.approx((exact, 1 - exact))


def test_a_claim_from_many_figures_or_few_deals_needs_more():
    found = Estimate(0.12, 0.02, 0.22, 10**5, 10**5)
    assert (found.sign(), found.times(-1).sign(), found.sign(claims=20)) == (1, -1, 0)
    assert Estimate(5, 4, 6, 1000, 29).sign() == 0


@pytest.mark.parametrize("deals", [2, 199, 200, 9999])
@pytest.mark.parametrize("claims", [1, 1000])
def test_the_critical_value_is_students(deals, claims):
    assert critical_value(deals, claims) == pytest.approx(stats.t.ppf(1 - 0.025 / claims, deals - 1), rel=1e-8)


def test_a_difference_from_nothing_is_nothing():
    assert str(Estimate(1, 0, 2, 99, 99).minus(mean(Moments(0, 0, 0, 0, 0, 0)))) == "no data"


@pytest.mark.slow
def test_the_standings_intervals_cover_at_their_rate_in_spite_of_rotations():
    job = Job(tuple(map(BotLoader().load, ["greedy", "random", "greedy"])), every_order(range(3)), Rules(), 3)
    compiled = job.compile()

    def first_player(start, deals):
        return Standings(job, Totals.empty(job.cells).plus(BatchRun(compiled, start, start + deals).run())).players[0]

    truth, samples = first_player(10**6, 60_000), [first_player(60 * index, 60) for index in range(800)]
    for name in ("score", "win_rate", "margin"):
        covered = [getattr(one, name).low <= getattr(truth, name).value <= getattr(one, name).high for one in samples]
        assert 0.925 <= np.mean(covered) <= 0.975, name


@pytest.mark.parametrize(("errors", "sign"), [(4.0, 0), (4.25, 1)])
def test_a_paired_claim_has_the_degrees_of_freedom_of_its_blocks(errors, sign):
    """As one of 231 claims, 32 blocks need 4.19 standard errors, however many deals they hold."""
    noise = np.resize([1.0, -1.0], 32)
    value = errors * noise.std(ddof=1) / np.sqrt(32)
    one = Estimate(value, -9, 9, 320_000, 320_000, tuple((10_000, 10_000 * (value + own)) for own in noise))
    other = Estimate(0.0, -9, 9, 320_000, 320_000, ((10_000, 0.0),) * 32)
    assert one.minus(other).sign(231) == sign == -one.minus(other).times(-2).sign(231)
