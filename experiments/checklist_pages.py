"""Measures a checklist on fresh deals, and writes it up as a sheet."""

from collections.abc import Mapping
from dataclasses import dataclass

from answers import GROUP, opponents
from findings import BEGINNER

from onda_sim import Checklist, Estimate, Lab, example_hands

HOW = (
    "Make a move that fits the first line that any move fits. If none does, pass; the leader then counts every lead as "
    "fitting."
)
SMALL_PRINT = [
    f"{GROUP} A move “adds no group” if your hand has no more groups after it than it had before.",
    "A lead opens a trick, and a play beats the table with the same shape. “A play or a bomb” is never a turn. A wild "
    "joker counts as a card of the value that you call it, but only hand cards are “used up”.",
    "A turn costs the joker that you take, which then is a hand card, and it is judged under the new tide. What a "
    "player “holds” is the hand before the move, without jokers, whether that player has passed or not.",
    "Weigh only these moves: a wild joker fills in for a card that you lack, and a bomb of one suit takes the suit "
    "that needs the fewest. Call a wild joker the value that makes the strongest move of that shape with the same "
    "cards.",
    "The strongest move has its best card nearest to the best value. If moves are still equal, take the longest, a set "
    "before a run, a play before a bomb, then your lowest joker, then cards of suit a.",
    "For two jokers, “nearest” adds up their distances. Between equal choices lay down the one whose lowest card is "
    "lowest, and then its next card, with suit a below suit b.",
]
WHOLE_GROUP = "is a whole group"
WORTH_HAVING = 0.05  # points a round


@dataclass(frozen=True)
class Proof:
    worths: dict[int, Estimate]  # by line: what the checklist loses without it
    margins: tuple[Estimate, Estimate]  # of the checklist and of a beginner
    wins: tuple[Estimate, Estimate]
    rounds: int

    def failing(self) -> list[int]:
        return [number for number, worth in self.worths.items() if worth.sign(len(self.worths)) < 0]

    def idle(self) -> list[int]:
        """Clearly too small to matter, and not clearly a gain."""
        claims = len(self.worths)
        return [
            one for one, worth in self.worths.items() if not worth.sign(claims) and worth.within(WORTH_HAVING, claims)
        ]


def prove(lab: Lab, checklist: Checklist) -> Proof:
    fresh = lab.but(deals="proof", paired=True)
    whole, beginner = fresh.compare(checklist.player), fresh.compare(BEGINNER)
    without = {line.number: fresh.compare(f"{checklist.player}:skip={line.number}") for line in checklist.lines}
    return Proof(
        {number: whole.gain.minus(one.gain) for number, one in without.items()},
        (whole.gain, beginner.gain),
        (whole.players[0].win_rate, beginner.players[0].win_rate),
        sum(one.rounds for one in (whole, beginner, *without.values())),
    )


def lines_text(numbers: list[int]) -> str:
    listed = " and ".join(filter(None, [", ".join(map(str, numbers[:-1])), str(numbers[-1])]))
    return f"line{'s' if len(numbers) > 1 else ''} {listed}"


def headline(lab: Lab, proof: Proof) -> None:
    if proof.wins[0].thin:
        lab.report.answer("These are too few games to judge the checklist.")
        return
    lab.report.answer(
        f"Against {opponents(lab)}, someone who knows only the checklist below wins {proof.wins[0].value:.1%} of the "
        f"games, and a beginner {proof.wins[1].value:.1%}. An equal share is {1 / len(lab.players):.0%}. In points a "
        f"round that is {proof.margins[0].value:+.2f} against {proof.margins[1].value:+.2f}."
    )


def line_tests(lab: Lab, checklist: Checklist, proof: Proof) -> None:
    """Says which lines fail at this table, and how to fit new ones."""
    failing, idle = proof.failing(), proof.idle()
    if not (failing or lab.rules.changes() or len(lab.players) != 4):
        return
    said = [
        f"The checklist does better without {lines_text(failing)}: there it fails."
        if failing
        else "No line clearly fails."
    ]
    if idle:
        said.append(f"It gets nothing worth having from {lines_text(idle)}.")
    said.append(f"To fit new lines for this table, run: {checklist.refit}")
    lab.report.answer(" ".join(["Each line was tested again at this table, under these rules.", *said]))


def sheet(lab: Lab, checklist: Checklist, proof: Proof, notes: Mapping[int, str] | None = None) -> None:
    """`notes` are by line."""
    examples = [None] * len(checklist.lines) if lab.provisional else example_hands(lab, checklist)
    warnings = dict.fromkeys(proof.failing(), "At this table you do better without it.")
    lines = [
        {
            "topic": line.topic,
            "advice": line.text,
            "worth": proof.worths[line.number],
            "example": example,
            "note": warnings.get(line.number) or (notes or {}).get(line.number),
        }
        for line, example in zip(checklist.lines, examples, strict=True)
    ]
    lab.report.section("The checklist")
    needed = any(WHOLE_GROUP in line.text for line in checklist.lines)
    more = [f"A move “{WHOLE_GROUP}” if your hand has fewer groups after it."] if needed else []
    lab.report.checklist(lines, f"{HOW} {checklist.ties}", SMALL_PRINT + more)
    lab.report.text(
        "A line's figure is what the whole checklist loses without it. The lines lean on each other, so that is not "
        "what a beginner gains from one answer alone, and the figures do not add up."
    )
