"""The three answers, which every page takes from the one checklist, and the sections that prove them."""

from collections.abc import Mapping
from dataclasses import dataclass

from findings import BEGINNER

from onda_sim import Checklist, Estimate, InputError, Lab, read_checklist

QUESTIONS = {
    "jokers": "Which cards should I lay down as jokers?",
    "tide": "When should I turn the tide?",
    "bombs": "When is a bomb worth playing?",
}
NAMES = {"master": "master", "search:rollouts=24": "a small search"}
HABITS = {
    "jokers": "lays down its lowest cards",
    "tide": "turns whenever nothing else beats the table",
    "bombs": "bombs only when it has no ordinary play, and never with a joker",
}
GROUP = "A group is a single, or a set or run of up to 4. Sort your hand, jokers aside, into as few as you can."
STRONGER = {"master": 0.25, "search:rollouts=24": 0.06}  # each with its share of the games


@dataclass(frozen=True)
class Answers:
    checklist: Checklist
    worths: Mapping[str, Estimate]  # what a beginner gains from each answer alone
    rounds: int

    def tell(self, lab: Lab, question: str, page: str = "") -> None:
        """Open a page with it."""
        if question not in self.worths:
            lab.report.question(QUESTIONS[question], without_answer(lab, question))
            return
        worth = self.worths[question]
        meaning = f"points a round for a beginner who changes nothing else{DOUBTS[worth.sign()]}"
        lab.report.question(QUESTIONS[question], self.checklist.answers[question], worth, meaning, page)


DOUBTS = {1: "", 0: ": these games show no clear gain", -1: ": at this table the answer fails"}


def is_asked(lab: Lab, question: str) -> bool:
    rules = lab.rules
    return bool({"jokers": rules.jokers, "tide": rules.jokers and rules.turns, "bombs": rules.bombs}[question])


def without_answer(lab: Lab, question: str) -> str:
    if is_asked(lab, question):
        return "This checklist has no line on it."
    return {
        "jokers": "These rules switch jokers off: none are laid down.",
        "tide": "These rules switch turning off: there are no turns, or no jokers to turn with.",
        "bombs": "These rules switch bombs off: there are no bomb cards.",
    }[question]


def checklist_of(lab: Lab) -> Checklist:
    """The bundled one, unless the config's `[options]` name another."""
    if unknown := set(lab.options) - {"checklist"}:
        raise InputError(f"options: there is no '{min(unknown)}'. Allowed: checklist.")
    return read_checklist(lab, lab.options.get("checklist", "checklist"))


def measured(lab: Lab, checklist: Checklist, questions: tuple[str, ...] = tuple(QUESTIONS)) -> Answers:
    """A beginner sits in the first seat, with and without each answer, on deals that no line was fitted to."""
    fresh = lab.but(deals="answers")
    asked = [question for question in questions if is_asked(lab, question) and question in checklist.answers]
    found = {question: fresh.compare(checklist.told(BEGINNER, question), BEGINNER) for question in asked}
    return Answers(
        checklist, {name: one.gain for name, one in found.items()}, sum(one.rounds for one in found.values())
    )


def opponents(lab: Lab) -> str:
    others = lab.players[1:]
    names = others[0] if len(set(others)) == 1 else ", ".join(others)
    return f"{len(others)} computer player{'s' if len(others) > 1 else ''} ({names})"


def how_measured(lab: Lab, questions: tuple[str, ...] = tuple(QUESTIONS)) -> str:
    habits = "; ".join(HABITS[question] for question in questions)
    return f"An answer is played against {opponents(lab)} by a beginner ({BEGINNER}), who otherwise {habits}."


def stronger_play(lab: Lab, answers: Answers, question: str) -> None:
    """The answer against the beginner's habit again, in the hands of strong players, who fill every seat."""
    if question not in answers.worths:
        return
    gains = {}
    for player, share in STRONGER.items():
        table = lab.but([player] * len(lab.players), deals="stronger play", share=share)
        gains[player] = table.compare(
            answers.checklist.told(player, question), answers.checklist.untold(player, question)
        ).gain
    signs = {player: gain.sign(len(gains)) for player, gain in gains.items()}
    if all(sign > 0 for sign in signs.values()):
        verdict = "The answer survives stronger play"
    elif any(sign < 0 for sign in signs.values()):
        verdict = "The answer does not survive stronger play"
    else:
        verdict = "These games leave open whether the answer survives stronger play"
    words = {1: "it gains", 0: "it shows no clear gain", -1: "it loses"}
    found = ", and ".join(f"with {NAMES[player]} in every seat {words[sign]}" for player, sign in signs.items())
    lab.report.answer(f"{verdict}: {found}.")
    lab.report.section("Stronger play")
    how = (
        f"The strong player follows the answer, or else does as a beginner, who {HABITS[question]}. It makes all its "
        "other choices itself. master is expert without its short cuts, and search plays its best few moves out in "
        "guessed deals. A bar is what the answer gains over that habit."
    )
    tables = {f"{one} in every seat": gain for one, gain in gains.items()}
    lab.report.bars("The answer under stronger play", tables, how, by="Table")
