"""Plays a playbook, with and without each line, under other rules, at other tables and against other opponents."""

import itertools
from typing import Any

from findings import BEGINNER
from playbook_pages import PLAYERS

from onda_sim import Estimate, Lab, Playbook

TITLE = "What survives other rules, tables and opponents"
SHARE = 0.06
WHOLE = "The whole playbook, against playing as a beginner."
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


def gain(setting: Lab, player: str, instead_of: str) -> Estimate:
    """Each player plays by itself, so that the whole playbook's games serve every line. The lab pairs their deals."""
    if not setting.playable:
        return NO_DATA
    found = setting.compare(player).gain.minus(setting.compare(instead_of).gain)
    return NO_DATA if found.low == found.high == 0 else found  # then the line never made a difference


def summary(signs: dict[str, int]) -> list[str]:
    holds, reverses = sum(sign > 0 for sign in signs.values()), [name for name, sign in signs.items() if sign < 0]
    said = [f"It clearly holds in {holds} of {len(signs)} other settings, and reverses in {len(reverses) or 'none'}."]
    if unclear := len(signs) - holds - len(reverses):
        said.append(f"In {unclear} it is too small to tell.")
    return said + [f"It reverses in the setting “{name}”." for name in reverses]


def check(lab: Lab, playbook: Playbook) -> dict[int, list[str]]:
    """Writes a page, and returns a summary for each line's number."""
    page = lab.page("robustness", TITLE)
    settings = settings_of(page.but(deals="robustness", share=SHARE, paired=True))
    labels = {line.number: f"Line {line.number}. {line.text}" for line in playbook.lines}
    rivals = {WHOLE: BEGINNER} | {label: f"{playbook.player}:skip={number}" for number, label in labels.items()}
    cells = {
        (label, name): gain(setting, playbook.player, rival)
        for label, rival in rivals.items()
        for name, (setting, _) in settings.items()
    }
    signs: dict[str, dict[str, int]] = {label: {} for label in rivals}
    for (label, name), found in cells.items():
        if found.n:
            signs[label][name] = found.sign(len(cells))
    page.report.answer(" ".join([WHOLE, *summary(signs[WHOLE])]))
    for label in labels.values():
        if -1 in signs[label].values():
            page.report.answer(" ".join([label, *summary(signs[label])]))
    checks = [sign for label in labels.values() for sign in signs[label].values()]
    page.report.answer(
        f"Of {len(checks)} checks of single lines, {checks.count(1)} hold, {checks.count(0)} are too small to tell "
        f"and {checks.count(-1)} reverse."
    )
    page.report.section(
        "The settings", "Each changes the rules, the table or the opponents. The playbook stays as it is."
    )
    page.report.explain({name: meaning for name, (_, meaning) in settings.items() if meaning})
    how = (
        "A figure is what the playbook loses without the line in that setting, in points a round. A verdict allows "
        "for the number of checks. The opponents are not trained again for each setting."
    )
    page.report.verdicts("Finding by finding", cells, how)
    return {number: summary(signs[label]) for number, label in labels.items()}
