"""Means and rates with 95% intervals, where the independent unit is the deal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Protocol

ALPHA = 0.05
THIN_DEALS = 30
_NORMAL_FROM_DEALS = 10_000  # there Student's t is within 0.0003 of the normal, and scipy need not be imported


class Sums(Protocol):
    """Sums over deals. In each deal a figure was observed `n` times, and those observations added up to `total`."""

    @property
    def deals(self) -> int: ...
    @property
    def n(self) -> int: ...
    @property
    def total(self) -> int: ...
    @property
    def n_squares(self) -> int: ...
    @property
    def products(self) -> int: ...
    @property
    def total_squares(self) -> int: ...


def critical_value(deals: int, claims: int = 1) -> float:
    """How many standard errors a 95% interval spans each way, if it is one of `claims` (Bonferroni)."""
    level = 1 - ALPHA / (2 * max(claims, 1))
    if deals >= _NORMAL_FROM_DEALS:
        return NormalDist().inv_cdf(level)
    from scipy.special import stdtrit

    return float(stdtrit(max(deals - 1, 1), level))


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, from `n` observations in `deals` independent deals."""

    value: float
    low: float
    high: float
    n: int
    deals: int
    # The count and the total in each block of deals, where a job kept them. They let `minus` pair two estimates.
    _blocks: tuple[tuple[int, float], ...] = field(default=(), repr=False, compare=False)
    # How many blocks a paired interval was measured from. They, and not the deals, set its degrees of freedom.
    _paired_blocks: int = field(default=0, repr=False, compare=False)

    @property
    def thin(self) -> bool:
        """Too few deals to trust the interval."""
        return self.deals < THIN_DEALS

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    @property
    def _units(self) -> int:
        return self._paired_blocks or self.deals

    def _reach(self, claims: int) -> float:
        """The half width that the interval needs as one of `claims`."""
        return self.half_width * critical_value(self._units, claims) / critical_value(self._units)

    def sign(self, claims: int = 1) -> int:
        """1 or -1 if the value is clearly above or below zero, even as one of `claims` such tests; else 0."""
        if self.thin:
            return 0
        needed = self._reach(claims)
        return int(self.value > needed) - int(self.value < -needed)

    def within(self, size: float, claims: int = 1) -> bool:
        """Whether the value is clearly nearer to zero than `size`: no effect worth having, and not too few games."""
        return not self.thin and abs(self.value) + self._reach(claims) < size

    def times(self, factor: float) -> "Estimate":
        low, high = sorted((self.low * factor, self.high * factor))
        blocks = tuple((n, total * factor) for n, total in self._blocks)
        return replace(self, value=self.value * factor + 0.0, low=low + 0.0, high=high + 0.0, _blocks=blocks)

    @property
    def _filled_blocks(self) -> int:
        return sum(n > 0 for n, _ in self._blocks)

    def _pulls(self) -> list[float]:
        """How far each block pulls the mean from where the rest would put it."""
        return [(total - n * self.value) / self.n for n, total in self._blocks]

    def minus(self, other: "Estimate") -> "Estimate":
        """Paired if both come from a paired lab. Else the widths add, which is safe whatever deals the two share."""
        if not self.n or not other.n:
            return NO_DATA
        deals = min(self.deals, other.deals)
        if self._blocks and other._blocks and min(self._filled_blocks, other._filled_blocks) >= THIN_DEALS:
            gaps = [one - two for one, two in zip(self._pulls(), other._pulls(), strict=True)]
            half = critical_value(len(gaps)) * math.sqrt(sum(gap * gap for gap in gaps) * len(gaps) / (len(gaps) - 1))
            value = self.value - other.value
            return Estimate(value, value - half, value + half, self.n + other.n, deals, _paired_blocks=len(gaps))
        low, high = self.low - other.high, self.high - other.low
        blocks = min(self._units, other._units) if self._paired_blocks or other._paired_blocks else 0
        return Estimate(self.value - other.value, low, high, self.n + other.n, deals, _paired_blocks=blocks)

    @staticmethod
    def mean_of(parts: "Sequence[Estimate]") -> "Estimate":
        """The mean of some estimates that share no deal."""
        value = sum(one.value for one in parts) / len(parts)
        below = math.hypot(*(one.value - one.low for one in parts)) / len(parts)
        above = math.hypot(*(one.high - one.value for one in parts)) / len(parts)
        return Estimate(
            value, value - below, value + above, sum(one.n for one in parts), min(one.deals for one in parts)
        )

    def __str__(self) -> str:
        if not self.n:
            return "no data"
        return f"{self.value:+.2f} ({self.low:+.2f} to {self.high:+.2f}{', too few games' if self.thin else ''})"


NO_DATA = Estimate(math.nan, math.nan, math.nan, 0, 0)


def variance(sums: Sums) -> float:
    """Of total / n, by the cluster-robust ratio estimator. Whole numbers until the last step, so nothing cancels."""
    deals, n, total = sums.deals, sums.n, sums.total
    residual = n * n * sums.total_squares - 2 * n * total * sums.products + total * total * sums.n_squares
    return residual * deals / ((deals - 1) * n**4) if deals > 1 else math.inf


def mean(sums: Sums, unit: int = 1, limits: tuple[float, float] = (-math.inf, math.inf)) -> Estimate:
    """`limits` are what the mean cannot pass; they are the whole interval when there is only one deal."""
    if not sums.n:
        return NO_DATA
    value = sums.total / (sums.n * unit)
    half = critical_value(sums.deals) * math.sqrt(variance(sums)) / unit
    blocks = tuple((n, total / unit) for n, total in getattr(sums, "blocks", ()))
    return Estimate(value, max(value - half, limits[0]), min(value + half, limits[1]), sums.n, sums.deals, blocks)


def unseen_share(deals: int) -> float:
    """If so many deals all ended alike, at most this share of all deals would end otherwise (Clopper and Pearson)."""
    return 1 - (ALPHA / 2) ** (1 / deals)


def rate(sums: Sums, unit: int = 1) -> Estimate:
    """Wilson's interval, at the number of independent trials that would be as precise as these deals."""
    if not sums.n:
        return NO_DATA
    share, spread, z = sums.total / (sums.n * unit), variance(sums) / unit**2, critical_value(sums.deals)
    if spread == 0 or sums.deals < 2:
        unseen = unseen_share(sums.deals)
        return Estimate(share, share * (1 - unseen), share + (1 - share) * unseen, sums.n, sums.deals)
    pull = z * z * spread / (share * (1 - share))
    centre, half = (share + pull / 2) / (1 + pull), math.sqrt(z * z * spread + pull * pull / 4) / (1 + pull)
    return Estimate(share, max(centre - half, 0.0), min(centre + half, 1.0), sums.n, sums.deals)


def deals_for_precision(pilot: list[Estimate], pilot_deals: int, half_width: float) -> int:
    """A quarter more than the pilot suggests, as its own variance is only an estimate."""
    widest = max((estimate.half_width for estimate in pilot if estimate.n), default=0.0)
    return max(math.ceil(min(1.25 * pilot_deals * min(widest / half_width, 1e9) ** 2, 1e18)), THIN_DEALS)
