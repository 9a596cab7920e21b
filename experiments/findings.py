"""Words for a finding. Each is made from its estimate, so that it cannot claim more than the games show."""

from collections.abc import Iterable, Mapping

from onda_sim import Estimate, InputError, Lab

BEGINNER = "greedy"
A_ROUND, A_DECISION = "points a round", "points a decision"


def says(subject: str, effect: Estimate, claims: int = 1, against: str = "", unit: str = A_ROUND) -> str:
    """A sentence on an effect. `claims` is the number of figures that this one was drawn from."""
    if effect.thin:
        return f"{subject} cannot be judged from so few deals ({effect.deals})."
    sign = effect.sign(claims)
    if sign == 0:
        return f"{subject} makes no clear difference{against}: {effect} {unit}."
    size = effect.times(sign)
    verb = "gains" if sign > 0 else "loses"
    return f"{subject} {verb} {size.value:.2f} {unit}{against} ({size.low:.2f} to {size.high:.2f})."


def costs(prices: Mapping[str, Estimate], name: str) -> str:
    """The end of a sentence on one entry of a price list, as in "costs 0.25"."""
    gain = prices[name]
    if gain.thin:
        return "cannot be judged from so few games"
    verbs = {1: f"gains {gain.value:.2f}", 0: "makes no clear difference", -1: f"costs {-gain.value:.2f}"}
    return verbs[gain.sign(len(prices))]


def listed(parts: Iterable[object], joint: str = "and") -> str:
    """As in "A, B and C"."""
    *early, last = map(str, parts)
    return f"{', '.join(early)} {joint} {last}" if early else last


def worth_having(lab: Lab) -> float:
    """The least that matters, in points a round under the lab's scoring."""
    return round(0.05 * lab.rules.stakes, 2) or 0.01


def check_options(lab: Lab, *allowed: str) -> None:
    for key in sorted(set(lab.options) - set(allowed)):
        raise InputError(f"options: there is no '{key}'. Allowed: {', '.join(allowed) or 'none'}.")
