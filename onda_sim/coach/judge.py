"""The one judge behind hints, the coach and reviews. It knows only what the player knew.

Its imagined deals are keyed by the position, and its pick does not depend on what the player chose. So a position gets
the same verdict wherever it is met, and a player who follows the hint is never marked down.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from ..checklist.fit import card_for
from ..engine.rollouts import MARGIN, WIN
from ..formats.notation import choice_text, faces_of
from ..formats.rules import Rules
from ..formats.settings import DEFAULT_SEED
from ..game.moves import Packed
from ..game.state import Observation
from ..jobs.rollouts import Rollouts
from ..stats.estimates import Estimate
from .picking import Pick, pick_by_halving
from .playouts import Playouts
from .reasons import Reasons, win_clause

JUDGE = "expert:to_win=false"  # prices are in points, so it must play for them even where the game is decided
ROLLOUTS_A_DECISION = 4500
FEWEST_TO_SEARCH = 600  # with fewer rollouts, the judge's own choice is a better alternative than any they would find
GRADES = {"blunder": 1.2, "mistake": 0.6, "inaccuracy": 0.2}  # the least loss of each, under the default scoring
NO_LOSS = Estimate(0.0, 0.0, 0.0, 0, 0)
_MEASURING_SHARE = 1 / 3
_SPARE_OPTIONS = 1  # measured beyond those that a hint shows


@dataclass(frozen=True)
class Price:
    """What one choice costs."""

    choice: Packed
    rival: Packed  # the judge's pick, which a hint names
    gap: Estimate = NO_LOSS  # the rival's margin less the choice's. It may be below 0, which keeps sums unbiased
    grade: str | None = None
    for_the_win: bool = False  # of the two, the one with fewer points wins the game more often: the gap does not count
    why: str | None = None  # for a graded choice: how the rival differs from it
    remark: str | None = None  # where points and the chance to win disagree
    second_opinion: "Price | None" = None  # for a graded choice: the checklist's, if that is not the rival

    @property
    def best(self) -> Packed:
        return self.rival if (self.gap.value > 0) != self.for_the_win else self.choice

    @property
    def plays_to_win(self) -> bool:
        """Whether the choice gives up points, and clearly wins the game more often than the rival."""
        return self.for_the_win and self.gap.value > 0

    @property
    def loss(self) -> Estimate:
        """The gap, but at least 0."""
        gap = self.gap
        return Estimate(max(gap.value, 0.0), max(gap.low, 0.0), max(gap.high, 0.0), gap.n, gap.deals)

    @property
    def close(self) -> bool:
        """Whether the gap is too small to call."""
        return self.gap.low <= 0


@dataclass(frozen=True)
class Option:
    """A choice in a hint, with the loss and the grade that a review would give it."""

    choice: Packed
    margin: Estimate
    win: Estimate | None  # None without the game's scores
    loss: Estimate
    grade: str | None
    why: str | None  # how the first differs from it. None if neither their points nor their chances tell them apart


@dataclass(frozen=True)
class Hint:
    options: list[Option]  # best first
    why: str
    second_opinion: Option | None  # the checklist's choice, if it is not the first
    assumes: str


def grade_limits(rules: Rules) -> dict[str, float]:
    """The least loss of each grade. Where a round is played for more points, a mistake must cost more."""
    return {name: loss * rules.stakes for name, loss in GRADES.items()}


def rollouts_to_measure_in(deals: int) -> int:
    """The budget at which a choice is measured in about so many deals."""
    with_search = round(2 * deals / _MEASURING_SHARE)
    return with_search if with_search >= FEWEST_TO_SEARCH else 2 * deals


def _alike(one: Packed, other: Packed) -> bool:
    """Whether two choices differ at most in the suits that they play, or in which jokers they spend."""
    values, other_values = ([face.value for face in faces_of(cards)] for _, cards, _ in (one, other))
    return one[0] == other[0] and values == other_values


def _remark(playouts: Playouts, picked: Pick, price: Price) -> str | None:
    if price.plays_to_win:
        return f"It gives up points, but {win_clause(playouts, price.choice, price.rival)}."
    if picked.goal == WIN and playouts.wins_more(price.rival, price.choice):
        return f"The choice “{choice_text(price.rival)}” {win_clause(playouts, price.rival, price.choice)}."
    return None


@dataclass(frozen=True)
class Judge:
    rollouts: Rollouts
    budget: int = ROLLOUTS_A_DECISION
    knows_scores: bool = True  # without them it pays no heed to the chance to win

    def knowing(self, scores: bool) -> "Judge":
        """The same judge, for a position in which the game's scores are known or not."""
        return dataclasses.replace(self, knows_scores=scores)

    @property
    def assumes(self) -> str:
        """What its chances to win rest on."""
        if not self.knows_scores:
            return "The scores of the earlier rounds are unknown, so it judges by points, and gives no chance to win."
        me, others = (bot.label.removesuffix(":to_win=false") for bot in (self.rollouts.me, self.rollouts.others))
        who = f"you play on like {me} and the rest like {others}"
        if me == others:
            who = f"everyone, you too, plays on like {me}"
        return (
            f"A chance to win assumes that {who}, and that any later rounds are between equals. "
            "Against weaker players it is higher."
        )

    @property
    def searches(self) -> bool:
        return self.budget >= FEWEST_TO_SEARCH

    @property
    def deals(self) -> int:
        """How many deals a choice is measured in."""
        measuring = int(self.budget * _MEASURING_SHARE) if self.searches else self.budget
        return max(measuring // 2, 2)

    def _rollouts_at(self, observation: Observation) -> Rollouts:
        """The rollouts with this position's own deals, so that the noise of many decisions cancels."""
        now = observation.now
        return self.rollouts.for_decision(observation.hand, observation.jokers, now.move_count, now.formation)

    def pick(self, observation: Observation, rules: Rules) -> Pick:
        rollouts = self._rollouts_at(observation).under(rules, observation.rules.players)
        if self.searches:
            picked = pick_by_halving(rollouts, observation, rules, self.budget - 2 * self.deals)
            return picked if self.knows_scores else Pick(picked.by_points, picked.by_points[0])
        own = rollouts.preferred(observation)[0]
        return Pick([own], own)

    def play_out(self, observation: Observation, rules: Rules, choices: Sequence[Packed]) -> Playouts:
        """Plays some choices out, in the deals that choices are measured in."""
        return Playouts(self._rollouts_at(observation), observation, rules, choices, range(self.deals))

    def reasons(self, observation: Observation, rules: Rules) -> Reasons:
        """The reasons at a position, with the choice of this table's card as the second opinion."""
        player = card_for(rules, observation.rules.players)
        asked = Rollouts(player, player, False, DEFAULT_SEED, 1, "the same command")
        return Reasons(observation, rules, player.card, asked.preferred(observation))

    def _price(self, playouts: Playouts, rules: Rules, picked: Pick, choice: Packed) -> Price:
        rival = picked.best
        gap = playouts.loss(MARGIN, choice, rival)
        if self.knows_scores and playouts.wins_more(choice, rival):
            return Price(choice, rival, gap, for_the_win=gap.value > 0)
        if picked.goal == WIN and gap.value <= 0:
            return Price(choice, rival, gap, for_the_win=choice != rival)
        reached = [name for name, least in grade_limits(rules).items() if gap.value >= least]
        return Price(choice, rival, gap, reached[0] if reached and gap.sign() > 0 else None)

    def price(self, observation: Observation, rules: Rules, choice: Packed, picked: Pick | None = None) -> Price:
        picked = picked or self.pick(observation, rules)
        rival = picked.best
        if choice == rival:
            return Price(choice, rival)
        playouts = self.play_out(observation, rules, [rival, choice])
        price = self._price(playouts, rules, picked, choice)
        price = dataclasses.replace(price, remark=_remark(playouts, picked, price))
        if not price.grade:
            return price
        reasons, second_opinion = self.reasons(observation, rules), None
        for other in reasons.its_choice:
            if not _alike(other, rival):
                played = playouts if other == choice else self.play_out(observation, rules, [rival, other])
                second_opinion = self._price(played, rules, picked, other)
        return dataclasses.replace(price, why=reasons.reason(playouts, rival, choice), second_opinion=second_opinion)

    def hint(self, observation: Observation, rules: Rules, count: int = 3) -> Hint:
        """The `count` best choices. Of those that differ only in which joker they spend, the better stands for both."""
        picked, distinct = self.pick(observation, rules), dict[tuple[int, int], Packed]()
        for choice in (picked.best, *picked.by_points):
            distinct.setdefault(choice[:2], choice)
        best, *others = list(distinct.values())[: count + _SPARE_OPTIONS]
        reasons = self.reasons(observation, rules)
        seconds = [choice for choice in reasons.its_choice if not _alike(choice, best)]
        playouts = self.play_out(observation, rules, [best, *others, *seconds])

        def option(choice: Packed) -> Option:
            price = self._price(playouts, rules, picked, choice)
            why = reasons.why_better(playouts, best, choice, picked.goal)
            win = playouts.value(WIN, choice) if self.knows_scores else None
            return Option(choice, playouts.value(MARGIN, choice), win, price.loss, price.grade, why)

        rest = [choice for choice in playouts.ranked(picked.goal) if choice in others]
        options = [option(choice) for choice in (best, *rest[: count - 1])]
        return Hint(options, _why_first(options), next(map(option, seconds), None), self.assumes)


def _why_first(options: Sequence[Option]) -> str:
    """The first option's reason against the next best that is clearly worse, and if possible not only by a suit."""
    if len(options) == 1:
        return "There is no other choice."
    for option in sorted(options[1:], key=lambda option: _alike(option.choice, options[0].choice)):
        if option.why:
            return f"Against “{choice_text(option.choice)}”: {option.why[0].lower()}{option.why[1:]}"
    return "The next best choices are about as good: the play-outs cannot tell them apart."
