"""The card and its three answers, each sentence with its one worth. Every page takes them from here."""

from collections.abc import Mapping, Sequence

from findings import BEGINNER, check_options, worth_having

from onda_sim import Checklist, Estimate, Lab, example_hands, fit_checklist, read_checklist

QUESTIONS = {
    "jokers": "Which cards should I lay down as jokers?",
    "tide": "When should I turn the tide?",
    "bombs": "When is a bomb worth playing?",
}
SWITCHED_OFF = {
    "jokers": "These rules switch jokers off.",
    "tide": "These rules switch turning off.",
    "bombs": "These rules switch bombs off.",
}
HABITS = {
    "jokers": "lays down the lowest cards",
    "tide": "turns whenever the cards in hand cannot beat the table",
    "bombs": "bombs only for want of a play, and only from the hand",
}
DOUBTS = {1: "", 0: ", which these games cannot tell from none", -1: ": at this table the answer fails"}
HOW = "Go out if you can. Otherwise follow the first numbered line that you can; if there is none, pass."
GROUP = "Sort your hand into as few groups as you can: singles, sets and runs. A whole group leaves one group fewer."
WHOLE = "whole card"


def is_usual(lab: Lab) -> bool:
    """Whether this is the table that the bundled card is for."""
    return len(lab.players) == 4 and not lab.rules.within_a_round(4).changes()


def checklist_of(lab: Lab) -> Checklist:
    """The card that `[options]` names, or else the bundled one, which is fitted first for any other table."""
    check_options(lab, "checklist")
    if "checklist" in lab.options or is_usual(lab):
        return read_checklist(lab, lab.options.get("checklist", "checklist"))
    return fit_checklist(lab)


def opponents(lab: Lab) -> str:
    others = lab.players[1:]
    return f"{len(others)} computer player{'s' if len(others) > 1 else ''} ({', '.join(dict.fromkeys(others))})"


def worths_at(lab: Lab, checklist: Checklist, keys: Sequence[str]) -> dict[str, Estimate]:
    """What the card's player loses when it does as a beginner: at some sentences, on some questions, or `WHOLE`."""
    as_beginner = {sentence.key: sentence.as_beginner for sentence in checklist.sentences}
    for question in checklist.answers.keys() - as_beginner:
        as_beginner[question] = checklist.untold(checklist.bot, question)
    variants = {key: as_beginner.get(key, BEGINNER) for key in keys}
    gains = lab.but([checklist.player, *lab.players[1:]]).gains(variants)
    return {key: gain.times(-1) for key, gain in gains.items()}


def note_on(worth: Estimate, small: float) -> str | None:
    if worth.within(small / 2):
        return "At this table a beginner's way does about as well."
    return "At this table a beginner's way does better." if worth.sign() < 0 else None


class Answers:
    """A card, measured on deals that it was not fitted to. Runs of one size and seed get the same figures."""

    def __init__(self, lab: Lab, checklist: Checklist | None = None) -> None:
        self.checklist = checklist or checklist_of(lab)
        self.lab = lab.but(deals="worths")
        self.measured: dict[str, Estimate] = {}

    def worth(self, key: str) -> Estimate:
        """That of a sentence or a question. A question is played alone, so that its own page need play no other."""
        if key not in self.measured:
            keys = [one.key for one in self.checklist.sentences if one.key not in QUESTIONS]
            if self.lab.provisional:  # all at once, so that their players compile side by side
                keys += self.checklist.answers
            elif key in QUESTIONS:
                keys = [key]
            self.measured |= worths_at(self.lab, self.checklist, keys)
        return self.measured[key]

    def tell(self, lab: Lab, question: str, page: str = "") -> None:
        """Put a question with its answer at the top of a page."""
        worth = self.worth(question)
        meaning = f"points a round over a beginner, who {HABITS[question]}{DOUBTS[worth.sign()]}"
        lab.report.question(QUESTIONS[question], self.checklist.answers[question], worth, meaning, page)

    def card(self, lab: Lab, evidence: Mapping[str, str] | None = None) -> None:
        """Draw the card. `evidence` has each sentence's page."""
        sentences = self.checklist.sentences
        examples = [None] * len(sentences) if lab.provisional else example_hands(lab, self.checklist)
        lines = [
            {
                "number": sentence.number,
                "topic": sentence.topic,
                "advice": sentence.text,
                "worth": self.worth(sentence.key),
                "example": example,
                "note": note_on(self.worth(sentence.key), worth_having(lab)),
                "page": (evidence or {}).get(sentence.key),
            }
            for sentence, example in zip(sentences, examples, strict=True)
        ]
        said, top = " ".join(sentence.text for sentence in sentences), lab.rules.values
        meanings = {"group": GROUP, "best value": f"The best value is {top} at high tide, and 1 at low."}
        lab.report.checklist(lines, HOW, [meaning for word, meaning in meanings.items() if word in said])

    def headline(self, lab: Lab) -> None:
        """Say how the whole card does."""
        card, beginner = lab.but(deals="the whole card", slack=3).compare(self.checklist.player, BEGINNER).players[:2]
        if card.win_rate.thin:
            lab.report.answer("These are too few games to judge the card.")
            return
        lab.report.answer(
            f"Against {opponents(lab)}, someone who knows only the card wins {card.win_rate.value:.0%} of the games, "
            f"and a beginner {beginner.win_rate.value:.1%}. An equal share is {1 / len(lab.players):.0%}. In points a "
            f"round they end at {card.margin.value:+.2f} and {beginner.margin.value:+.2f}."
        )

    def front_page(self, lab: Lab) -> None:
        """The three answers, and then the card."""
        for question in self.checklist.answers:
            self.tell(lab, question)
        self.headline(lab)
        lab.report.section("The card")
        self.card(lab)
