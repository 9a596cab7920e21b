"""The field guide: all the studies, what survives other rules and opponents, and a one-page cheat sheet."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import findings

from onda_sim import Estimate, Lab

TOPICS = {"jokers": "Which jokers?", "tide": "When to turn the tide?", "bombs": "When to bomb?"}
JOKERS_SHARE = 0.25  # a joker fork replays the whole round
ROBUSTNESS_SHARE = 0.25
HEADLINE_SHARE = 0.15  # of that, as forks take longer than games
WORTH_REMEMBERING = 0.05  # points a round
EASY_BOMBS = [{"shape": shape, "length": length} for length in (2, 3) for shape in ("run", "set")]
SUITED_BOMBS = [
    {"shape": "run", "length": 3, "suits": "alternating"},
    {"shape": "set", "length": 3},
    {"shape": "run", "length": 2, "suits": "same"},
    {"shape": "run", "length": 4, "suits": "same"},
    {"shape": "set", "length": 2, "suits": "alternating"},
    {"shape": "run", "length": 3, "suits": "same"},
]
READINGS: dict[str, dict[str, Any]] = {
    "online preset": {"preset": "online"},
    "hand of 10": {"hand_size": 10},
    "hand of 14": {"hand_size": 14},
    "joker penalty 0": {"joker_penalty": 0},
    "joker penalty 3": {"joker_penalty": 3},
    "easy bombs": {"bombs": EASY_BOMBS},
    "suited bombs": {"bombs": SUITED_BOMBS},
    "tide and bombs carry over": {"new_round": "keep"},
    "winner leads": {"first_leader": "winner"},
    "jokers after a turn": {"jokers_after_turn": True},
}
NO_DATA = Estimate(float("nan"), float("nan"), float("nan"), 0, 0)


@dataclass(frozen=True)
class Claim:
    study: str
    text: str
    measure: Callable[[Lab], Estimate]  # above zero where the claim holds
    gain: Estimate | None = None  # for a rule of thumb: as proven in its study


def claims_of(study: str, found: findings.Findings, studied: str) -> list[Claim]:
    def headline(lab: Lab) -> Estimate:
        effects = lab.but(share=HEADLINE_SHARE).fork(found.question, first_only=True)
        if found.ways:
            return effects.by_way()[found.ways[0]].minus(effects.by_way()[found.ways[1]])
        return effects.overall.times(found.sign)

    def played(follower: str, breaker: str) -> Callable[[Lab], Estimate]:
        def measure(lab: Lab) -> Estimate:
            base = f":base={lab.players[0]}" * (lab.players[0] != studied)
            gain = lab.compare(follower + base, breaker + base).gain
            return NO_DATA if gain.low == gain.high == 0 else gain  # its situation never comes up

        return measure

    rules = [Claim(study, rule.text, played(rule.follower, rule.breaker), rule.worth) for rule in found.thumbs.rules]
    return [Claim(study, found.headline, headline)] * bool(found.headline) + rules


def settings_of(lab: Lab) -> dict[str, Lab]:
    player, size = lab.players[0], len(lab.players)
    settings = {"as studied": lab} | {name: lab.but(rules=changes) for name, changes in READINGS.items()}
    for other in {2, 3, 4, 5} - {size}:
        settings[f"{other} players"] = lab.but(list(itertools.islice(itertools.cycle(lab.players), other)))
    for opponent in ("random", "greedy", "tidy", "expert"):
        if lab.players[1:] != (opponent,) * (size - 1):
            settings[f"against {opponent}"] = lab.but([player] + [opponent] * (size - 1))
    if player.lower() != findings.BEGINNER:
        settings[f"if you play like {findings.BEGINNER}"] = lab.but([findings.BEGINNER, *lab.players[1:]])
    return settings


def robustness(lab: Lab, claims: list[Claim]) -> dict[Claim, str]:
    page = lab.page("robustness", "What survives other rules, tables and opponents")
    settings = settings_of(page.but(deals="robustness", share=ROBUSTNESS_SHARE))
    cells = {
        (claim.text, name): claim.measure(setting) if setting.playable else NO_DATA
        for claim in claims
        for name, setting in settings.items()
    }
    signs = {key: one.sign(len(cells)) for key, one in cells.items() if one.n}
    summaries = {}
    for claim in claims:
        own = {name: sign for (text, name), sign in signs.items() if text == claim.text}
        holds, reverses = sum(sign > 0 for sign in own.values()), [name for name, sign in own.items() if sign < 0]
        unclear = len(own) - holds - len(reverses)
        summaries[claim] = (
            f"Holds in {holds} of {len(own)} settings"
            + f"; too small to tell in {unclear}" * bool(unclear)
            + (f"; reverses: {', '.join(reverses)}." if reverses else "; never reverses.")
        )
        if reverses:
            page.report.answer(f"Reverses ({', '.join(reverses)}): {claim.text}")
    values = list(signs.values())
    page.report.answer(
        f"Of {len(values)} checks, {values.count(1)} hold, {values.count(0)} are too small to tell and "
        f"{values.count(-1)} reverse."
    )
    how = (
        "Numbers are points a round in the finding's favour. For a rule of thumb: a player who follows it against one "
        "who breaks it. For a headline: the effect of one decision. Verdicts are corrected for the size of the table. "
        f"{lab.players[0]} is not trained again for each setting."
    )
    if cells:
        page.report.verdicts("Finding by finding", cells, how)
    return summaries


def study(lab: Lab) -> None:
    report = lab.report
    found = {name: lab.but(share=JOKERS_SHARE if name == "jokers" else 1).run(name) for name in TOPICS}
    claims = [claim for name, one in found.items() if one for claim in claims_of(name, one, lab.players[0])]
    summaries = robustness(lab, claims)
    lab.but(share=0.5).run("overview")
    lab.but(share=0.1).run("tournament", keep_players=False)
    lab.but(share=0.08).run("balance", keep_players=False)

    thumbs = [claim for claim in claims if claim.gain]
    lines = [
        (TOPICS[claim.study], claim.text, claim.gain, summaries[claim], f"{claim.study}/report.html#rules-of-thumb")
        for claim in thumbs
        if claim.gain and claim.gain.sign(len(thumbs)) > 0 and claim.gain.value >= WORTH_REMEMBERING
    ]
    beaten = sum(rule.gain.sign(len(thumbs)) > 0 for one in found.values() if one for rule in one.thumbs.rules)
    report.answer(
        f"Of {len(thumbs)} fitted rules of thumb, {len(lines)} gained at least {WORTH_REMEMBERING} points a round "
        f"on fresh deals against breaking them, and stand here. "
        f"Against {lab.players[0]}'s own judgement, {beaten} gained."
    )
    how = (
        f"The gain is points a round for {lab.players[0]} following that line against breaking it (for jokers: against "
        "random jokers). A plain play beats the table from the hand alone: no joker, turn or bomb."
    )
    report.sheet(lines, how)
    report.section("The evidence")
    for name, title in {
        **TOPICS,
        "robustness": "What survives other rules?",
        "overview": "How do the games go?",
        "tournament": "How strong are the players?",
        "balance": "How do rule variants change the game?",
    }.items():
        report.link(title, f"{name}/report.html")
