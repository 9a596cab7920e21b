"""For `balance`: whether each bomb card matters.

The stack's order is fixed, so a card always shows in the same tricks. To part the card from its trick, the stack is
played in each of its rotations, on other deals each time.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from onda_sim import NO_MOVE, Action, Estimate, Feature, Fork, Kind, Lab, Move, View

ROTATION_SHARE = 0.5
SELDOM = 0.05  # of the tricks under a card
HIDDEN = 0.5  # of an equal share of the tricks
# Each verdict, and how it is said of several cards.
VERDICTS = {
    "matters": "matter",
    "matters, but seldom shows": "matter, but seldom show",
    "gains nothing clear": "gain nothing clear",
    "is seldom played": "are seldom played",
    "needs more games": "need more games",
}
NO_DATA = Estimate(math.nan, math.nan, math.nan, 0, 0)


def chosen_bomb(view: View) -> Move:
    """Only the bombs that the player really plays: the others are no part of what a card is worth."""
    move = view.preferred(Kind.ANY)
    return move if move.action == Action.BOMB else NO_MOVE


def place_in_stack(view: View, move: Move) -> int:
    return view.bomb.index


PLACE = Feature(place_in_stack, "Place in the stack", range(8))
BOMBING = Fork("chosen bomb", chosen_bomb, ~Kind.BOMB, by=[PLACE])


def pooled(parts: Sequence[Estimate]) -> Estimate:
    """Of estimates that share no deal, each weighted by its cases."""
    parts = [part for part in parts if part.n]
    if not parts:
        return NO_DATA
    cases = sum(part.n for part in parts)
    value = sum(part.value * part.n for part in parts) / cases
    below = math.hypot(*((part.value - part.low) * part.n for part in parts)) / cases
    above = math.hypot(*((part.high - part.value) * part.n for part in parts)) / cases
    return Estimate(value, value - below, value + above, cases, sum(part.deals for part in parts))


@dataclass(frozen=True)
class BombCard:
    name: str
    shows: float  # its share of the tricks, with the stack as it is. The rest is over all rotations.
    playable: Estimate
    played: Estimate
    gain: Estimate  # each time that it is played, over the player's best other move
    worth: float  # that gain, in points for one player in one round

    def verdict(self, cards: int) -> str:
        if self.played.thin:
            return "needs more games"
        if self.played.value < SELDOM:
            return "is seldom played"
        if self.gain.sign(cards) <= 0:
            return "gains nothing clear"
        return "matters, but seldom shows" if self.shows < HIDDEN / cards else "matters"


def measure(table: Lab) -> tuple[list[BombCard], dict[tuple[int, str], Estimate]]:
    """The cards, and how often a bomb is played at each place in the stack."""
    stack = table.rules.to_table()["bombs"]
    size = len(stack)
    counts, gains = [], []
    for shift in range(size):
        rules = {"bombs": stack[shift:] + stack[:shift]}
        rotated = table.but(rules=rules, deals=f"stack {shift}", share=ROTATION_SHARE, paired=False)
        counts.append(rotated.play())
        gains.append(rotated.fork(BOMBING).by(PLACE))
    uses = [list(one.bomb_use.values()) for one in counts]
    hands = len(table.players) * sum(one.rounds for one in counts)
    tricks = sum(use.played.n for use in uses[0])
    cards = []
    for card, name in enumerate(counts[0].bomb_use):
        places = [(card - shift) % size for shift in range(size)]
        own = [rotation[place] for rotation, place in zip(uses, places, strict=True)]
        gain = pooled([found.get(str(place), NO_DATA) for found, place in zip(gains, places, strict=True)])
        playable, played = pooled([use.playable for use in own]), pooled([use.played for use in own])
        worth = gain.value * gain.n / hands if gain.n else 0.0
        cards.append(BombCard(name, own[0].played.n / tricks, playable, played, gain, worth))
    by_place = {}
    for place in range(size):
        by_place[place + 1, "the stack as it is"] = uses[0][place].played
        by_place[place + 1, "all cards, each in turn"] = pooled([rotation[place].played for rotation in uses])
    return cards, by_place


def _answer(cards: list[BombCard]) -> str:
    by_verdict: dict[str, list[str]] = {}
    for card in cards:
        by_verdict.setdefault(card.verdict(len(cards)), []).append(card.name.partition(":")[0])
    said = []
    for verdict, (*others, last) in by_verdict.items():
        said.append(
            f"Cards {', '.join(others)} and {last} {VERDICTS[verdict]}." if others else f"Card {last} {verdict}."
        )
    return " ".join(said)


def bombs_section(lab: Lab, table: Lab) -> None:
    report = lab.report
    cards, by_place = measure(table)
    report.question("Does every bomb card matter?", _answer(cards), page="#bomb-cards")
    report.section(
        "Bomb cards",
        f"With {len(table.players)} players and the base rules. A card deep in the stack shows only late in a round, "
        "when hands are short. So the stack was also played from each of its other cards, which gives every card "
        "every place. It still follows the same card each time.",
    )
    rows = [
        [card.name, card.verdict(len(cards)), card.shows, card.playable, card.played, card.gain, card.worth]
        for card in cards
    ]
    columns = ["card", "verdict", "shows %", "playable %", "played %", "gain when played", "worth a round"]
    how = (
        "Shows: its share of all tricks, with the stack as it is. The rest is over all places. Playable and played: "
        "of the tricks under that card, those in which anyone could, or did, bomb. The gain is in points a decision, "
        "over that player's best other move. Worth: those gains, for one player in one round. Seldom played is under "
        f"{SELDOM:.0%}."
    )
    report.table("Each bomb card", pd.DataFrame(rows, columns=columns), how)
    how = "The line for all cards is what the place alone does. Where the other lies off it, that is the card's doing."
    report.curve("Bombs by place in the stack", by_place, how, "Place in the stack", "% of tricks bombed", "Cards")
