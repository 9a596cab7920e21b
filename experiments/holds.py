"""Does the card hold? Each sentence's worth against other opponents, at other tables and under other rules."""

import itertools
from typing import Any

import answers
from answers import WHOLE, Answers
from findings import listed, worth_having

from onda_sim import Estimate, Lab

TITLE = "Does it hold?"
SEARCH = "search:rollouts=24"
SEARCH_SHARE = 0.02  # of the games: it plays a hundred times as slowly as the others
OPPONENTS = {"beginners": "greedy", "master": "master", "a small search": SEARCH}
EASY_BOMBS = [{"shape": shape, "length": length} for length in (2, 3) for shape in ("run", "set")]
# Each reading of the rules: what it changes, and what that means.
READINGS: dict[str, tuple[dict[str, Any], str]] = {
    "online rules": ({"preset": "online"}, "A bomb card stays until it is played, and a play has one joker at most."),
    "hand of 10": ({"hand_size": 10}, ""),
    "hand of 14": ({"hand_size": 14}, ""),
    "dear jokers": ({"joker_penalty": 3}, "A joker left at the end costs 3 points."),
    "bonus": ({"out_bonus": 3}, "Whoever goes out scores 3 points."),
    "easy bombs": ({"bombs": EASY_BOMBS}, "The bombs are sets and runs of 2 or 3, in any suits."),
    "suited runs": ({"run_suits": "same"}, "A run must be all of one suit."),
}
MEANINGS = {
    "master": "expert without its short cuts.",
    "a small search": "It plays its best moves out in guessed deals.",
}


def settings_of(lab: Lab) -> dict[str, Lab]:
    """An owner knows the rules and the table, so then only the opponents change."""
    size, settings = len(lab.players), {}
    for name, opponent in OPPONENTS.items():
        if set(lab.players[1:]) != {opponent}:
            table = lab.but([lab.players[0], *[opponent] * (size - 1)])
            settings[f"against {name}"] = table.but(share=SEARCH_SHARE, slack=2) if opponent == SEARCH else table
    if answers.is_usual(lab):
        for other in (2, 3, 5):
            settings[f"{other} players"] = lab.but(list(itertools.islice(itertools.cycle(lab.players), other)))
        settings |= {name: lab.but(rules=changes) for name, (changes, _) in READINGS.items()}
    return settings


def findings(lab: Lab, names: dict[str, str], worths: dict[str, dict[str, Estimate]]) -> None:
    """`worths` go by setting, and then by sentence."""
    claims = len(worths) * len(names)
    held = [setting for setting, found in worths.items() if found[WHOLE].sign(claims) > 0]
    lab.report.answer(f"The whole card clearly beats a beginner's play in {len(held)} of {len(worths)} other settings.")
    failures = [
        f"A beginner's way beats {name} in these settings: {listed(failing)}."
        for key, name in names.items()
        if (failing := [setting for setting, found in worths.items() if found[key].sign(claims) < 0])
    ]
    lab.report.answer(" ".join(failures) or "No sentence clearly fails in any of them.")


def page(lab: Lab, told: Answers) -> None:
    report, small, sentences = lab.report, worth_having(lab), told.checklist.sentences
    settings = settings_of(lab.but(deals="other settings", settle=small))
    names = {one.key: f"line {one.number}" if one.number else f"the sentence on {one.key}" for one in sentences}
    worths = {name: answers.worths_at(table, told.checklist, [*names, WHOLE]) for name, table in settings.items()}
    findings(lab, names, worths)
    meanings = {name: meaning for name, (_, meaning) in READINGS.items() if name in settings and meaning}
    report.explain(MEANINGS | meanings)
    report.text(
        "A sentence's worth is what the card's player loses when it does as a beginner there, in points a round. The "
        f"card stays as it is in every setting. Less than {small} is not worth having."
    )
    for sentence in sentences:
        meaning = f"Against {answers.opponents(lab)}."
        report.evidence(sentence.number or sentence.key, sentence.text, told.worth(sentence.key), meaning)
        cells = {(sentence.text, name): found[sentence.key] for name, found in worths.items()}
        report.verdicts("", cells, "", small, claims=len(worths) * len(sentences))
