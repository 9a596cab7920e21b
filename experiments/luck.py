"""What makes a good hand, how much the deal decides, and how often the better player wins an evening.

Cards are dealt at random, so what goes with a card is caused by it: plain regression will do, without forks.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from onda_sim import Cards, Estimate, InputError, Lab

RIVALS = ["checklist", "master"]
RIVAL_SHARE = 0.25  # for each of the two ways round to sit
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
        "A hand here is all that you are dealt, before you lay down jokers. Its groups are the fewest singles, sets "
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


def shared(margins: np.ndarray, again: np.ndarray) -> Estimate:
    """The share of the variance that comes back when other players get the same deals."""
    games = min(len(margins), len(again))
    one, other = margins[:games].reshape(games, -1), again[:games].reshape(games, -1)
    return share_of((one * other).sum(axis=1), (one**2 + other**2).sum(axis=1) / 2)


def deal_section(lab: Lab, hands: Hands, rival: str | None) -> None:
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
    of_round, _, of_game, _ = shares.values()
    if rival:
        again = by_seat(lab.but([rival] * players, share=2 * RIVAL_SHARE).rounds(), "margin", players)
        shares["A round", f"the same deal, played again by {rival}"] = shared(margins, again)
        shares["A game", f"the same deal, played again by {rival}"] = shared(totals, again.sum(axis=1))
    winners = np.isclose(totals, totals.max(axis=1, keepdims=True))
    favourites = whole.sum(axis=1).argmax(axis=1)
    won = rate_of(winners[np.arange(len(totals)), favourites] / winners.sum(axis=1))
    report.question(
        "How much does the deal decide?",
        f"Your own cards and seat explain {of_round.value:.0%} of how a round's results vary, and "
        f"{of_game.value:.0%} of a game's. The player with the best cards wins {won.value:.0%} of the games, where a "
        f"fair share is {1 / players:.0%}.",
        page="#the-deal",
    )
    report.section("The deal")
    how = (
        "The share of the variance in margin that values, groups and seats foretell, in games that the fit never saw. "
        "These are lower limits: the rest includes how the hands happen to meet, which is luck too. Playing the same "
        "deals again with other players catches some of that."
    )
    report.bars("What the deal explains", shares, how, "% of the variance", "Stretch", "From")


def lead_over(lab: Lab, rival: str) -> np.ndarray:
    """The first player's points less the rival's, in each game. They swap seats from one game to the next."""
    player, _, *rest = lab.players
    leads = []
    for sign, seated in ((1, [player, rival]), (-1, [rival, player])):
        rounds = lab.but([*seated, *rest], deals=f"evenings {sign}", share=RIVAL_SHARE).rounds()
        leads.append(sign * (rounds.score_0 - rounds.score_1).groupby(rounds.game).sum().to_numpy())
    games = min(map(len, leads))
    return np.column_stack([lead[:games] for lead in leads]).ravel()


def evenings_section(lab: Lab, rivals: list[str]) -> None:
    report, player, curves, said = lab.report, lab.players[0], {}, []
    for rival in rivals:
        leads = lead_over(lab, rival)
        edge = share_of(leads, np.ones(len(leads)))
        better, worse = (rival, player) if edge.sign() < 0 else (player, rival)
        name = f"{better} against {worse}"
        for length in EVENINGS:
            evenings = leads[: len(leads) // length * length].reshape(-1, length).sum(axis=1)
            curves[length, name] = rate_of((1 + np.sign(evenings) * (edge.sign() or 1)) / 2)
        if edge.sign():
            said.append(
                f"With a lead of {abs(edge.value):.1f} points a game ({name}), on "
                f"{curves[USUAL_EVENING, name].value:.0%} of evenings."
            )
        else:
            said.append(f"Neither of {player} and {rival} is clearly the better.")
    question = f"How often does the better player win an evening of {USUAL_EVENING} games?"
    report.question(question, " ".join(said), page="#an-evening")
    report.section("An evening")
    how = (
        f"The two sit side by side at a table of {len(lab.players)}, swap seats after each game, and add up their "
        "points. A draw counts half, and 50% is a coin toss."
    )
    report.curve("Evenings won", curves, how, "Games in the evening", "% of evenings won", "Players")


def read_rivals(lab: Lab) -> list[str]:
    for key in set(lab.options) - {"rivals"}:
        raise InputError(f"options: there is no '{key}'. Allowed: rivals.")
    rivals = lab.options.get("rivals", RIVALS)
    if not (isinstance(rivals, list) and all(isinstance(name, str) for name in rivals)):
        raise InputError('options: rivals: expected a list of players, as in ["tidy"]')
    return rivals


def study(lab: Lab) -> None:
    rivals = read_rivals(lab)
    hands = Hands(lab.but([lab.players[0]] * len(lab.players)))
    if len(hands.margins) < LEAST_GAMES or not hands.margins.any():
        lab.report.answer(f"To tell luck from skill takes {LEAST_GAMES} games or more, and scores that differ.")
        return
    lab.report.text(
        f"From {hands.margins.size:,} hands in {len(hands.margins):,} games, all played by {lab.players[0]}."
    )
    cards_alone = foretold(hands.traits, hands.margins) - foretold(
        hands.traits[..., -len(lab.players) :], hands.margins
    )
    hand_section(lab, hands, cards_alone)
    deal_section(lab, hands, next((name for name in rivals if name != lab.players[0]), None))
    if rivals:
        evenings_section(lab, rivals)
