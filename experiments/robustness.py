"""Plays a checklist, with and without each line, under other rules, at other tables and against other opponents."""

import collections
import functools
import itertools
import math
from typing import Any

from checklist_pages import WORTH_HAVING, lines_text
from findings import BEGINNER
from playbook_pages import PLAYERS

from onda_sim import Checklist, Estimate, Lab, Playbook

TITLE = "What survives other rules, tables and opponents"
SHARE = 0.06
MULTIPLES = (1, 4, 16)  # of that share, for a check that a first look leaves open
WANTED_ERRORS = 5.5  # a verdict among some 250 needs 4.2 standard errors, and the first look is itself unsure
TOLD_APART = {"2 players": "At 2 players", "5 players": "At 5 players", "online preset": "Under the online rules"}
WHOLE = "The whole sheet, against playing as a beginner."
EASY_BOMBS = [{"shape": shape, "length": length} for length in (2, 3) for shape in ("run", "set")]
SUITED_BOMBS = [
    {"shape": "run", "length": 3, "suits": "alternating"},
    {"shape": "set", "length": 3},
    {"shape": "run", "length": 2, "suits": "same"},
    {"shape": "run", "length": 4, "suits": "same"},
    {"shape": "set", "length": 2, "suits": "alternating"},
    {"shape": "run", "length": 3, "suits": "same"},
]
# Each setting's name, what it changes, and what that means.
READINGS: dict[str, tuple[dict[str, Any], str]] = {
    "online preset": (
        {"preset": "online"},
        "As online: a bomb card stays until it is played, and a play has one joker at most.",
    ),
    "hand of 10": ({"hand_size": 10}, "10 cards are dealt, jokers included."),
    "hand of 14": ({"hand_size": 14}, "14 cards are dealt, jokers included."),
    "joker penalty 0": ({"joker_penalty": 0}, "A joker left at the end costs nothing."),
    "joker penalty 3": ({"joker_penalty": 3}, "A joker left at the end costs 3 points."),
    "bonus for going out": ({"out_bonus": 5}, "Whoever goes out scores 5 points."),
    "easy bombs": ({"bombs": EASY_BOMBS}, "The bombs are sets and runs of 2 or 3, in any suits."),
    "suited bombs": ({"bombs": SUITED_BOMBS}, "Five of the six bombs ask for one suit, or for alternating suits."),
    "suited runs": ({"run_suits": "same"}, "A run must be all of one suit."),
    "tide and bombs carry over": ({"new_round": "keep"}, "A round starts with the last one's tide and bomb card."),
    "winner leads": ({"first_leader": "winner"}, "Whoever went out leads the next round."),
    "jokers after a turn": ({"jokers_after_turn": True}, "The play after a turn may use wild jokers."),
    "turn without a play": (
        {"play_after_turn": "optional"},
        "You may turn the tide, play nothing and leave the trick.",
    ),
}
LARGER_HANDS = {2: 15, 3: 14}
OPPONENTS = {
    "random": "A player who picks any legal move.",
    **PLAYERS,
    "expert": "A trained computer player, who counts cards.",
}
NO_DATA = Estimate(float("nan"), float("nan"), float("nan"), 0, 0)


def settings_of(lab: Lab) -> dict[str, tuple[Lab, str]]:
    """Each with what it means, unless its name says it all."""
    player, size = lab.players[0], len(lab.players)

    def table_of(players: int) -> Lab:
        return lab.but(list(itertools.islice(itertools.cycle(lab.players), players)))

    settings = {name: (lab.but(rules=changes), meaning) for name, (changes, meaning) in READINGS.items()}
    settings |= {f"{other} players": (table_of(other), "") for other in range(2, 6) if other != size}
    for other, cards in LARGER_HANDS.items():
        settings[f"{other} players with {cards} cards"] = table_of(other).but(rules={"hand_size": cards}), ""
    for opponent, meaning in OPPONENTS.items():
        if lab.players[1:] != (opponent,) * (size - 1):
            settings[f"against {opponent}"] = lab.but([player] + [opponent] * (size - 1)), meaning
    return settings


@functools.cache
def margin(setting: Lab, deals: str, multiple: int, player: str) -> Estimate:
    """Each player plays by itself, so that the whole sheet's games serve every line. The lab pairs their deals."""
    return setting.but(deals=deals, share=multiple).compare(player).gain


def gain(setting: Lab, player: str, instead_of: str) -> Estimate:
    """A first look sizes the check, which is then played on other deals."""
    if not setting.playable:
        return NO_DATA
    first = margin(setting, "first look", 1, player).minus(margin(setting, "first look", 1, instead_of))
    error = math.inf if first.thin else first.half_width / 2
    to_resolve = max(abs(first.value) - error, WORTH_HAVING / 2)
    multiple = next((one for one in MULTIPLES if WANTED_ERRORS * error <= to_resolve * one**0.5), MULTIPLES[-1])
    found = margin(setting, "check", multiple, player).minus(margin(setting, "check", multiple, instead_of))
    return NO_DATA if found.low == found.high == 0 else found  # then the line never made a difference


def verdict(found: Estimate, claims: int) -> str:
    if sign := found.sign(claims):
        return "hold" if sign > 0 else "reverse"
    return "have no effect worth having" if found.within(WORTH_HAVING, claims) else "have too few games to tell"


def summary(verdicts: dict[str, str]) -> list[str]:
    holds = list(verdicts.values()).count("hold")
    reverses = [f"It reverses in the setting “{name}”." for name, one in verdicts.items() if one == "reverse"]
    return [f"It clearly holds in {holds} of {len(verdicts)} other settings.", *reverses]


def what_changes(start: str, whole: Estimate, worths: dict[int, Estimate], claims: int) -> str:
    def lines_that(wanted: str) -> list[int]:
        return [number for number, one in worths.items() if verdict(one, claims) == wanted]

    words = {"reverse": "{} should be left out", "have no effect worth having": "{} can be left out"}
    said = [text.format(lines_text(lines_that(one))) for one, text in words.items() if lines_that(one)]
    most = max(worths, key=lambda number: worths[number].value)
    return (
        f"{start} the sheet is worth {whole.value:+.2f} points a round over a beginner's play, line {most} "
        f"matters most ({worths[most].value:+.2f}), and {' and '.join(said) or 'no line clearly fails'}."
    )


def check(lab: Lab, playbook: Checklist | Playbook) -> dict[int, list[str]]:
    """Writes a page, and returns a summary for each line's number, followed by any warnings."""
    page = lab.page("robustness", TITLE)
    report, settings = page.report, settings_of(page.but(deals="robustness", share=SHARE, paired=True))
    labels = {line.number: f"Line {line.number}. {line.text}" for line in playbook.lines}
    rivals = {WHOLE: BEGINNER} | {label: f"{playbook.player}:skip={number}" for number, label in labels.items()}
    cells = {
        (label, name): gain(setting, playbook.player, rival)
        for label, rival in rivals.items()
        for name, (setting, _) in settings.items()
    }
    verdicts = {
        label: {name: verdict(cells[label, name], len(cells)) for name in settings if cells[label, name].n}
        for label in rivals
    }
    report.answer(" ".join([WHOLE, *summary(verdicts[WHOLE])]))
    for name, start in TOLD_APART.items():
        worths = {number: cells[label, name] for number, label in labels.items() if name in verdicts[label]}
        if worths and not cells[WHOLE, name].thin:
            report.answer(what_changes(start, cells[WHOLE, name], worths, len(cells)))
    checks = collections.Counter(one for label in labels.values() for one in verdicts[label].values())
    counts = ", ".join(f"{count} {one}" for one, count in checks.most_common())
    report.answer(f"Of {checks.total()} checks of single lines, {counts}.")
    report.section("Line by line")
    how = (
        f"A figure is what the sheet loses without the line in that setting, in points a round. Less than "
        f"{WORTH_HAVING} is no effect worth having. A verdict allows for the number of checks. "
        "The opponents are not trained again."
    )
    report.verdicts("Finding by finding", cells, how, WORTH_HAVING)
    report.section("The settings", "Each changes the rules, the table or the opponents. The sheet stays as it is.")
    report.explain({name: meaning for name, (_, meaning) in settings.items() if meaning})
    return {number: summary(verdicts[label]) for number, label in labels.items()}
