"""How jokers, turns and bombs change when you are ahead or behind in the last round."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
from findings import A_DECISION

from onda_sim import NO_MOVE, Cards, Effects, Estimate, Feature, Fork, JokerFork, Kind, Lab, Move, View

CLEAR_GAP = 4  # points
BEHIND, CLOSE, AHEAD = "behind", "close", "ahead"
WINS = "wins in 100 games"


def is_last(view: View) -> bool:
    return view.round == view.rules.rounds - 1


def standing(view: View, choice: object) -> int:
    if not is_last(view):
        return -1
    best = view.others[0].score
    for other in view.others:
        best = max(best, other.score)
    return 0 if view.score <= best - CLEAR_GAP else 2 if view.score >= best + CLEAR_GAP else 1


def is_own_kind(view: View, move: Move) -> int:
    own = view.preferred(Kind.ANY)
    return int(own.action == move.action and (own.jokers_used > 0) == (move.jokers_used > 0))


STANDING = Feature(standing, "Your score", [BEHIND, CLOSE, AHEAD], "you are {}")
CHOSEN = Feature(is_own_kind, "The player's own kind of move", ["no", "yes"])


def in_last_round(kinds: int) -> Callable[[View], Move]:
    def preferred(view: View) -> Move:
        return view.preferred(kinds) if is_last(view) else NO_MOVE

    return preferred


def lowest(view: View) -> Cards:
    """Lay down your lowest cards."""
    return view.hand.lowest(view.rules.jokers) if is_last(view) else view.preferred_jokers()


def highest(view: View) -> Cards:
    """Lay down your highest cards."""
    return view.hand.highest(view.rules.jokers) if is_last(view) else view.preferred_jokers()


class Topic(NamedTuple):
    doing: str
    kinds: int
    possible: Callable[[Lab], bool]


TOPICS = {
    "wild": Topic(
        "Spending a joker", int(Kind.WILD), lambda lab: lab.rules.jokers and lab.rules.max_jokers_per_play != 0
    ),
    "turn": Topic("Turning the tide", int(Kind.TURN), lambda lab: lab.rules.jokers and lab.rules.turns),
    "bomb": Topic("Bombing", int(Kind.BOMB), lambda lab: len(lab.rules.bombs) > 0),
}


def in_wins(found: dict) -> dict:
    return {key: estimate.times(100) for key, estimate in found.items()}


def verdict(effect: Estimate, claims: int) -> str:
    if effect.thin:
        return "cannot be judged from so few deals"
    sign = effect.sign(claims)
    return {1: "wins", -1: "loses"}[sign] + f" {abs(effect.value):.1f}" if sign else "makes no clear difference"


def when_chosen(effects: Effects) -> dict[str, Estimate]:
    """An average over every chance would include moves that nobody makes."""
    return {level: one for (level, chosen), one in effects.by(STANDING, CHOSEN).items() if chosen == "yes"}


def finding(doing: str, shares: dict[str, Estimate], wins: dict[str, Estimate], claims: int) -> str:
    if not wins:
        return f"{doing} never came up."
    often = ", ".join(f"{share.value:.0%} when {level}" for level, share in shares.items())
    parts = "; ".join(f"{verdict(effect, claims)} when {level}" for level, effect in wins.items())
    return f"{doing} is chosen at this share of the chances: {often}. In games out of 100, it then {parts}."


def difference(doing: str, margins: dict[str, Estimate], wins: dict[str, Estimate], claims: int) -> str:
    """Whether playing for points would lead the player astray."""
    astray = [level for level in wins if wins[level].sign(claims) * margins[level].sign(claims) < 0]
    if not astray:
        return f"{doing}: at no score do points and wins clearly pull in opposite ways."
    return f"{doing}: when {' or '.join(astray)}, what gains points loses games, or the other way round."


def move_section(lab: Lab, name: str, topic: Topic) -> None:
    report, claims = lab.report, len(TOPICS) * len(STANDING.labels)
    picks = in_last_round(topic.kinds), int(Kind.ANY & ~topic.kinds)
    for_win, for_margin = (lab.fork(Fork(name, *picks, [STANDING, CHOSEN], objective=aim)) for aim in ("win", "margin"))
    wins, margins = in_wins(when_chosen(for_win)), when_chosen(for_margin)
    shares = {level: for_win.share(CHOSEN, "yes", STANDING, level) for level in for_win.by(STANDING)}
    report.answer(finding(topic.doing, shares, wins, claims))
    report.section(topic.doing, difference(topic.doing, margins, wins, claims))
    how = "Of the moments in the last round at which it is possible, those at which the player chooses it."
    report.bars(f"{topic.doing}: how often", shares, how, "% of chances", STANDING.title)
    how = "Over the best other move, where the player chooses it."
    report.bars(f"{topic.doing} by score", wins, how, WINS, STANDING.title)
    rows = [[level, wins[level], margins[level]] for level in wins]
    report.table(f"{topic.doing} in wins and in points", pd.DataFrame(rows, columns=[STANDING.title, WINS, A_DECISION]))


def joker_section(lab: Lab) -> None:
    ways = {"lowest cards": lowest, "highest cards": highest}
    found = in_wins(lab.fork(JokerFork("jokers", ways, [STANDING], objective="win")).by_way(STANDING))
    lab.report.section("Laying down jokers")
    how = "Two simple ways to choose, each against the player's own choice. Below zero, the simple way loses games."
    lab.report.bars("Simple joker choices by score", found, how, WINS, "Laying down the", STANDING.title)
    if found:
        (way, level), worst = min(found.items(), key=lambda item: item[1].value)
        if worst.sign(len(found)) < 0:
            lab.report.answer(f"Of the simple joker choices, laying down the {way} when {level} costs the most games.")


def study(lab: Lab) -> None:
    report = lab.report
    report.explain(
        {
            AHEAD: f"At least {CLEAR_GAP} points above every other player as the last round starts.",
            BEHIND: f"At least {CLEAR_GAP} points below the leader.",
            CLOSE: "Anything between.",
            WINS: "How many more games of 100 you win by making this choice, at one such decision.",
        }
    )
    for name, topic in TOPICS.items():
        if topic.possible(lab):
            move_section(lab, name, topic)
        else:
            report.answer(f"{topic.doing} is not possible under these rules.")
    if lab.rules.jokers:
        joker_section(lab)
