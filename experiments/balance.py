"""For designers: how rule variants and table sizes change the game, and what each mechanic is worth."""

import itertools
from dataclasses import dataclass
from typing import Any

import pandas as pd

from onda_sim import Estimate, Lab

BASE = "base rules"
MECHANICS = {"turns": "never turning", "bombs": "never bombing", "wilds": "never using a wild joker"}
MOST_NAMED = 3  # in one sentence

Setting = tuple[str, str]  # a variant and a table size


@dataclass(frozen=True)
class Figure:
    """Something measured at every setting."""

    title: str
    subject: str  # in a sentence
    unit: str
    how: str
    values: dict[Setting, Estimate]

    def shifts(self) -> dict[Setting, Estimate]:
        """Each variant less the base rules at the same table."""
        return {
            (name, table): one.minus(self.values[BASE, table])
            for (name, table), one in self.values.items()
            if name != BASE and (BASE, table) in self.values
        }


def tables(lab: Lab) -> dict[Setting, Lab]:
    """All share one seed, so they share their deals wherever deck and hand size are equal."""
    variants = {BASE: lab.rules} | {name: rules for name, rules in lab.variants.items() if rules != lab.rules}
    found = {}
    for (name, rules), size in itertools.product(variants.items(), lab.table_sizes):
        table = lab.but(list(itertools.islice(itertools.cycle(lab.players), size)), rules, paired=True)
        if table.playable:
            found[name, f"{size} players"] = table
        else:
            lab.report.text(f"The deck is too small for '{name}' with {size} players, so that table is left out.")
    return found


def prices(table: Lab) -> dict[str, Estimate]:
    player, rules = table.players[0], table.rules
    exists = {
        "turns": rules.turns and rules.jokers,
        "bombs": rules.bombs,
        "wilds": rules.jokers and rules.max_jokers_per_play != 0,
    }
    return {name: table.compare(player, f"{player}:without={name}").gain for name in MECHANICS if exists[name]}


def swept_numbers(lab: Lab) -> dict[str, dict[str, tuple[int, str]]]:
    """For each option that takes several numbers: each variant's number, and what else that variant changes."""
    base, swept = lab.rules.to_table(), {}
    changes = {name: rules.differences(lab.rules) for name, rules in {BASE: lab.rules, **lab.variants}.items()}
    for key in base:
        places = {
            name: (change.get(key, base[key]), ", ".join(f"{k} = {v}" for k, v in change.items() if k != key))
            for name, change in changes.items()
            if type(change.get(key, base[key])) is int
        }
        lines = {rest for _, rest in places.values() if len({n for n, r in places.values() if r == rest}) > 1}
        on_a_line = {name: place for name, place in places.items() if place[1] in lines}
        if len({number for number, _ in on_a_line.values()}) > 2:
            swept[key] = on_a_line
    return swept


def answer_shifts(lab: Lab, figure: Figure, table: str) -> None:
    """At the table nearest to four players: which variants move a figure, which way and how far."""
    shifts = {name: one for (name, where), one in figure.shifts().items() if where == table}
    base = figure.values[BASE, table]
    if base.thin:
        lab.report.answer(f"These are too few games to tell {figure.subject}.")
        return
    sentence = f"With {table} and the base rules, {figure.subject} is {base.value:.2f} {figure.unit}."
    clear = [name for name, one in shifts.items() if one.sign(len(shifts))]
    clear.sort(key=lambda name: -abs(shifts[name].value))
    moves = [
        f"'{name}' {'raises' if shifts[name].value > 0 else 'lowers'} it by {abs(shifts[name].value):.2f}"
        for name in clear[:MOST_NAMED]
    ]
    if len(clear) > MOST_NAMED:
        moves.append(f"{len(clear) - MOST_NAMED} more change it by less")
    if moves:
        sentence += f" The variant {'; '.join(moves)}."
    elif shifts:
        widest = max(max(-one.low, one.high) for one in shifts.values())
        sentence += f" No variant clearly changes it, and none by more than about {widest:.2f}."
    lab.report.answer(sentence)


def draw(lab: Lab, figure: Figure) -> None:
    report, swept = lab.report, swept_numbers(lab)
    for key, places in swept.items():
        points = {
            (places[name][0], ", ".join(filter(None, [table, places[name][1]]))): one
            for (name, table), one in figure.values.items()
            if name in places
        }
        report.curve(f"{figure.title} by {key}", points, figure.how, key, figure.unit, "Table")
    on_curves = {name for places in swept.values() for name in places}
    if {name for name, _ in figure.values} - on_curves:
        rest = {key: one for key, one in figure.values.items() if key[0] == BASE or key[0] not in on_curves}
        report.plot(figure.title, rest, figure.how, figure.unit, "Variant", "Table")


def differences(lab: Lab, settings: dict[Setting, Lab], figures: list[Figure]) -> None:
    shifts = [figure.shifts() for figure in figures]

    def deck(key: Setting) -> tuple[int, int]:
        return settings[key].rules.values, settings[key].rules.hand_size_for(len(settings[key].players))

    rows = [
        [*key, *(found.get(key) for found in shifts), "same" if deck(key) == deck((BASE, key[1])) else "other"]
        for key in shifts[0]
    ]
    if rows:
        how = (
            "Each variant less the base rules at the same table, so zero is no change. Where the deck and the hand "
            "size are equal, both played the same deals, and the difference is taken between those."
        )
        columns = ["variant", "table", *(f"{figure.title.lower()} ({figure.unit})" for figure in figures), "deals"]
        lab.report.table("Difference from the base rules", pd.DataFrame(rows, columns=columns), how)


def usage(lab: Lab, counts: dict[Setting, Any]) -> None:
    report = lab.report
    report.section("How the mechanics are used", "These are counts of what happened, not of what pays.")
    rows = [
        [*key, one.styles[0].wilds, one.styles[0].joker_fates["never used"], one.turns, one.bombs]
        for key, one in counts.items()
    ]
    columns = ["variant", "table", "wild jokers a seat", "jokers never used %", "turns a round", "bombs a round"]
    report.table(
        "Jokers, turns and bombs", pd.DataFrame(rows, columns=columns), f"Jokers are those of {lab.players[0]}."
    )
    rows = [[*key, name, use.playable, use.played] for key, one in counts.items() for name, use in one.bomb_use.items()]
    how = "Of the tricks with that card on top, those in which anyone could, or did, bomb."
    report.table("Each bomb", pd.DataFrame(rows, columns=["variant", "table", "bomb", "playable %", "played %"]), how)


def study(lab: Lab) -> None:
    report, strong, settings, points = lab.report, lab.players[0], tables(lab), "points a round"
    weak = "random" if strong.lower() == "greedy" else "greedy"
    counts = {key: table.play() for key, table in settings.items()}
    skill = {
        key: table.but([strong] + [weak] * (len(table.players) - 1)).compare(strong) for key, table in settings.items()
    }
    priced = {key: prices(table) for key, table in settings.items()}
    pace = [
        Figure(
            "First-player advantage",
            "the first player's advantage",
            points,
            "How far whoever leads a round's first trick ends ahead of the others. Zero is fair.",
            {key: one.margin_by_position[0] for key, one in counts.items()},
        ),
        Figure(
            "Round length",
            "a round's length",
            "moves",
            "Passes count as moves.",
            {key: one.decisions for key, one in counts.items()},
        ),
        Figure(
            "Changes of the game's leader",
            "the number of changes at the top",
            "changes a game",
            "Rounds after which none of the players who led on points still does.",
            {key: one.lead_changes for key, one in counts.items()},
        ),
    ]
    earned = Figure(
        "What skill earns",
        f"what skill earns ({strong} among {weak})",
        points,
        f"How far {strong} ends ahead at a table of {weak}.",
        {key: one.gain for key, one in skill.items()},
    )
    how = (
        f"What {strong} loses when it alone gives this up and plays on as well as it can. It was not trained for that."
    )
    costs = [
        Figure(
            f"Lost by {words}",
            f"the cost of {words}",
            points,
            how,
            {key: one[name] for key, one in priced.items() if name in one},
        )
        for name, words in MECHANICS.items()
    ]

    table = min((key for key in settings if key[0] == BASE), key=lambda key: abs(len(settings[key].players) - 4))[1]
    for figure in [*pace[:2], earned, *costs]:
        if (BASE, table) in figure.values:
            answer_shifts(lab, figure, table)

    report.section("What each variant changes")
    names = dict.fromkeys(name for name, _ in settings if name != BASE)
    report.explain({name: " ".join(lab.variants[name].sentences(lab.rules)) for name in names})
    differences(lab, settings, [*pace, earned, *costs])
    report.section("Fairness and pace")
    for figure in pace:
        draw(lab, figure)
    report.section("Skill against the deal")
    draw(lab, earned)
    rows = [
        [*key, one.gain, one.luck, one.gain.value / one.luck if one.luck else None, one.players[0].win_rate]
        for key, one in skill.items()
    ]
    how = (
        "Luck is how far that lead typically strays from game to game (its standard deviation). Where skill / luck is "
        "above 1, skill outweighs the deal within one game."
    )
    columns = ["variant", "table", "skill", "luck", "skill / luck", "games won %"]
    report.table("Skill and luck", pd.DataFrame(rows, columns=columns), how)
    report.section("The price of each mechanic")
    for figure in costs:
        draw(lab, figure)
    usage(lab, counts)
