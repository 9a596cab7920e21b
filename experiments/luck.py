"""What makes a good hand, how much the deal decides, and how often the better player wins an evening.

Cards are dealt at random, so what goes with a card is caused by it: plain regression will do, without forks.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from findings import check_options
from scipy import stats

from onda_sim import Cards, Estimate, InputError, Lab

RIVALS = ["checklist", "master"]
RIVAL_SHARE = 0.5  # for each of the two ways round to sit
EVENINGS = (1, 2, 3, 5, 10)  # games
USUAL_EVENING = 3
LEAST_GAMES = 100
GROUP = "one more group"


def estimate(value: float, error: float, cases: int, games: int) -> Estimate:
    half = stats.t.ppf(0.975, games - 1) * error
    return Estimate(float(value), float(value - half), float(value + half), cases, games)


def share_of(parts: np.ndarray, wholes: np.ndarray) -> Estimate:
    """One sum over another. Each has an entry for each independent game."""
    value, games = parts.sum() / wholes.sum(), len(parts)
    return estimate(value, (parts - value * wholes).std(ddof=1) * games**0.5 / wholes.sum(), games, games)


def rate_of(wins: np.ndarray) -> Estimate:
    """Wilson's interval, which keeps a width at 0 and at 1. A shared win is a fraction."""
    ends = stats.binomtest(round(wins.sum()), len(wins)).proportion_ci(method="wilson")
    value = float(wins.mean())
    return Estimate(value, min(ends.low, value), max(ends.high, value), len(wins), len(wins))


def groups_of(hand: Any) -> Any:
    """`hand` is text, as in a row."""
    return Cards(hand).groups()


def by_seat(rounds: pd.DataFrame, column: str, players: int) -> np.ndarray:
    """By game, round and seat."""
    values = rounds[[f"{column}_{seat}" for seat in range(players)]].to_numpy()
    return values.reshape(rounds.game.nunique(), -1, players)


class Hands:
    """Every dealt hand with its traits and its margin, by game, round and seat."""

    def __init__(self, lab: Lab) -> None:
        rounds, players, values = lab.rounds(), len(lab.players), range(1, lab.rules.values + 1)
        self.dealt, self.margins = by_seat(rounds, "dealt", players), by_seat(rounds, "margin", players)
        self.middle = (lab.rules.values + 1) // 2
        self.values = [value for value in values if value != self.middle]
        self.names: list[int | str] = [*self.values, GROUP, *(f"place {place}" for place in range(players))]
        places = (np.arange(players) - rounds.leader.to_numpy()[:, None]) % players
        cards = np.array([self.traits_of(text) for text in self.dealt.ravel()], dtype=float)
        self.traits = np.hstack([cards, np.eye(players)[places.ravel()]]).reshape(*self.margins.shape, -1)

    def traits_of(self, text: str) -> list[int]:
        held = [int(name[:-1]) for name in text.split()]
        return [*map(held.count, self.values), len(groups_of(text))]

    def effects(self) -> dict[int | str, Estimate]:
        """Least squares, with errors that treat all the hands of a game as one observation."""
        games, rows = len(self.margins), self.traits.reshape(-1, len(self.names))
        inverse = np.linalg.pinv(rows.T @ rows)
        weights = inverse @ rows.T @ self.margins.ravel()
        pulls = np.einsum("grst,grs->gt", self.traits, self.margins - self.traits @ weights) @ inverse
        errors = np.sqrt((pulls**2).sum(axis=0))
        return {
            name: estimate(weight, error, len(rows), games)
            for name, weight, error in zip(self.names, weights, errors, strict=True)
        }


def foretold(traits: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Each half of the games is foretold by a fit to the other half."""
    found = np.empty_like(margins)
    for half in (0, 1):
        rows = traits[1 - half :: 2].reshape(-1, traits.shape[-1])
        weights = np.linalg.lstsq(rows, margins[1 - half :: 2].ravel())[0]
        found[half::2] = traits[half::2] @ weights
    return found


def explained(margins: np.ndarray, expected: np.ndarray) -> Estimate:
    """The share of the variance. Margins average zero at every table."""
    spread = (margins**2).reshape(len(margins), -1).sum(axis=1)
    left = ((margins - expected) ** 2).reshape(len(margins), -1).sum(axis=1)
    return share_of(spread - left, spread)


def draw_hand(lab: Lab, text: str, caption: str) -> None:
    lab.report.cards(" | ".join(" ".join(map(str, group)) for group in groups_of(text)), caption)


def hand_section(lab: Lab, hands: Hands, own: np.ndarray) -> None:
    report, effects = lab.report, hands.effects()
    ends = {value: effects[value] for value in (lab.rules.values, 1) if value != hands.middle}
    prices = {f"Holding one {value} in place of one {hands.middle}": one for value, one in ends.items()}
    prices["Each extra group"] = effects[GROUP]
    said = [
        f"{name} {'gains' if one.value > 0 else 'loses'} {abs(one.value):.2f} points a round."
        for name, one in prices.items()
        if one.sign(len(prices))
    ]
    report.question("What makes a good hand?", " ".join(said) or "Nothing shows in these games.", page="#a-good-hand")
    report.section(
        "A good hand",
        "A hand here is all that you are dealt. Its groups are the fewest singles, sets "
        "and runs (in any suits) that it splits into.",
    )
    report.bars("What a hand is worth", prices, "Each with the rest of the hand, and the seat, held equal.", by="Trait")
    how = f"What one card of each value gains in place of a card of value {hands.middle}, with as many groups."
    report.curve("What each value is worth", {value: effects[value] for value in hands.values}, how, "Value")
    order = np.argsort(own.ravel(), kind="stable")
    for share, words in ((0.95, "Only one hand in 20 is better"), (0.05, "Only one hand in 20 is worse")):
        index = order[int(share * len(order))]
        worth = own.ravel()[index]
        side = "ahead of" if worth > 0 else "behind"
        caption = f"{words} than this. It ends {abs(worth):.1f} points {side} an average one."
        draw_hand(lab, hands.dealt.ravel()[index], caption)


def lead_over(lab: Lab, rival: str) -> np.ndarray:
    """The first player's points less the rival's, in each game. They swap seats from one game to the next."""
    player, _, *rest = lab.players
    leads = []
    for sign, seated in ((1, [player, rival]), (-1, [rival, player])):
        rounds = lab.but([*seated, *rest], deals=f"evenings {sign}", share=RIVAL_SHARE).rounds()
        leads.append(sign * (rounds.score_0 - rounds.score_1).groupby(rounds.game).sum().to_numpy())
    games = min(map(len, leads))
    return np.column_stack([lead[:games] for lead in leads]).ravel()


def deal_section(lab: Lab, hands: Hands) -> None:
    report, margins, players = lab.report, hands.margins, len(lab.players)
    others = hands.traits.sum(axis=2, keepdims=True) - hands.traits
    own, whole = foretold(hands.traits, margins), foretold(np.concatenate([hands.traits, others], axis=-1), margins)
    totals = margins.sum(axis=1)
    shares = {
        ("A round", "your cards and seat"): explained(margins, own),
        ("A round", "everyone's cards and seats"): explained(margins, whole),
        ("A game", "your cards and seat"): explained(totals, own.sum(axis=1)),
        ("A game", "everyone's cards and seats"): explained(totals, whole.sum(axis=1)),
    }
    winners = np.isclose(totals, totals.max(axis=1, keepdims=True))
    favourites = whole.sum(axis=1).argmax(axis=1)
    won = rate_of(winners[np.arange(len(totals)), favourites] / winners.sum(axis=1))
    answer = (
        f"Among equals, whoever is dealt the best cards wins {won.value:.0%} of the games, where a fair share is "
        f"{1 / players:.0%}."
    )
    report.question("Do the best cards win?", answer, page="#the-deal")
    report.section("The deal")
    how = (
        "How much of the ups and downs in the scores can be foretold from values, groups and seats. Among equals the "
        "rest is luck too: how the hands happen to meet."
    )
    report.bars("What the deal explains", shares, how, "% of the ups and downs", "Stretch", "From")


def how_much_luck(name: str, leads: np.ndarray, evenings: Estimate) -> str:
    """Say luck's share of the mean squared gap between two players. The rest is the better one's lead."""
    lead, swing = abs(leads.mean()), leads.std(ddof=1)
    share = swing**2 / (swing**2 + lead**2)
    return (
        f"For {name}, one game is {'over 99%' if share > 0.99 else f'{share:.0%}'} luck: the better player gains "
        f"{lead:.1f} points, and luck swings that by about {swing:.0f}. After an evening of {USUAL_EVENING} games, the "
        f"better one is ahead {evenings.value:.0%} of the time."
    )


def evenings_section(lab: Lab, rivals: Mapping[str, str]) -> None:
    report, player, curves, said = lab.report, lab.players[0], {}, []
    for called, rival in rivals.items():
        leads = lead_over(lab, rival)
        edge = share_of(leads, np.ones(len(leads)))
        name = f"{called} against {player}" if edge.sign() < 0 else f"{player} against {called}"
        for length in EVENINGS:
            evenings = leads[: len(leads) // length * length].reshape(-1, length).sum(axis=1)
            curves[length, name] = rate_of((1 + np.sign(evenings) * (edge.sign() or 1)) / 2)
        unclear = f"These games show neither of {player} and {called} to be the better."
        said.append(how_much_luck(name, leads, curves[USUAL_EVENING, name]) if edge.sign() else unclear)
    report.question("How much is luck?", " ".join(said), page="#an-evening")
    report.section("An evening")
    how = (
        f"The two sit side by side at a table of {len(lab.players)}, swap seats after each game, and add up their "
        "points. A draw counts half, and 50% is a coin toss."
    )
    report.curve("Evenings won", curves, how, "Games in the evening", "% of evenings won", "Players")


def sections(lab: Lab, rivals: Mapping[str, str]) -> None:
    """`rivals` are those who play an evening against the first player, by what the page calls them."""
    hands = Hands(lab.but([lab.players[0]] * len(lab.players)))
    if len(hands.margins) < LEAST_GAMES or not hands.margins.any():
        lab.report.answer(f"To tell luck from skill takes {LEAST_GAMES} games or more, and scores that differ.")
        return
    if rivals:
        evenings_section(lab, rivals)
    by_seat_alone = foretold(hands.traits[..., -len(lab.players) :], hands.margins)
    hand_section(lab, hands, foretold(hands.traits, hands.margins) - by_seat_alone)
    deal_section(lab, hands)


def study(lab: Lab) -> None:
    check_options(lab, "rivals")
    rivals = lab.options.get("rivals", RIVALS)
    if not (isinstance(rivals, list) and all(isinstance(name, str) for name in rivals)):
        raise InputError('options: rivals: expected a list of players, as in ["tidy"]')
    sections(lab, {name: name for name in rivals})
