"""For designers: how rule variants and table sizes change the game, and what each mechanic is worth."""

import itertools
from collections import Counter
from dataclasses import dataclass
from typing import Any

import bomb_cards
import pandas as pd
import seats
from findings import check_options

from onda_sim import Comparison, Estimate, Lab

BASE = "base rules"
MECHANICS = {"turns": "never turning", "bombs": "never bombing", "wilds": "never using a wild joker"}
SEAT_SHARE = 4  # a game is won or lost, which says far less than its points
MOST_NAMED = 3  # in one sentence
LONGEST_NAME = 44  # letters
LONGEST_OPEN_KEY = 800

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


def variants_of(lab: Lab) -> dict[str, Lab]:
    """By name. One that spells out long changes, such as a list of bombs, is numbered instead."""
    variants = {BASE: lab}
    for name, rules in lab.variants.items():
        too_long = len(name) > LONGEST_NAME and name == ", ".join(rules.changes(lab.rules))
        if rules != lab.rules:
            variants[f"variant #{len(variants)}" if too_long else name] = lab.but(rules=rules)
    return variants


def tables(lab: Lab, variants: dict[str, Lab]) -> dict[Setting, Lab]:
    """All share one seed, so they share their deals wherever deck and hand size are equal."""
    found = {}
    for (name, variant), size in itertools.product(variants.items(), lab.table_sizes):
        table = variant.but(list(itertools.islice(itertools.cycle(variant.players), size)), paired=True)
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
        "wilds": rules.jokers and (rules.max_jokers_per_play != 0 or rules.max_jokers_per_bomb in (1, 2, 3)),
    }
    return {name: table.compare(player, f"{player}:without={name}").gain for name in MECHANICS if exists[name]}


def curve_places(variants: dict[str, Lab], key: str) -> dict[str, tuple[int, str]]:
    """Each variant's number for an option, and what else it changes. Empty unless the option takes several numbers."""
    base, places = variants[BASE].rules, {}
    for name, variant in variants.items():
        others = [change for change in variant.rules.changes(base) if not change.startswith(f"{key}=")]
        if type(number := variant.rules.to_table()[key]) is int:
            places[name] = number, ", ".join(others)[:LONGEST_NAME]
    lines = Counter(rest for _, rest in set(places.values()))
    on_a_line = {name: place for name, place in places.items() if lines[place[1]] > 1}
    return on_a_line if len({number for number, _ in on_a_line.values()}) > 2 else {}


def draw(lab: Lab, figure: Figure, variants: dict[str, Lab]) -> None:
    lab.report.fold(figure.title)
    left = set(variants)
    for key in lab.rules.to_table():
        if places := curve_places(variants, key):
            points = {
                (places[name][0], ", ".join(filter(None, [table, places[name][1]]))): one
                for (name, table), one in figure.values.items()
                if name in places
            }
            lab.report.curve(f"{figure.title} by {key}", points, figure.how, key, figure.unit, "Table")
            left -= places.keys()
    if left:
        rest = {key: one for key, one in figure.values.items() if key[0] in {BASE, *left}}
        lab.report.plot(figure.title, rest, figure.how, figure.unit, "Variant", "Table")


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
        lab.report.table("Difference from the base rules", pd.DataFrame(rows, columns=columns), how, shown=False)


def key_of(lab: Lab, variants: dict[str, Lab]) -> None:
    meanings = {name: " ".join(one.rules.sentences(lab.rules)) for name, one in variants.items() if name != BASE}
    if sum(map(len, meanings.values())) > LONGEST_OPEN_KEY:
        lab.report.fold("What each name means")
    lab.report.explain(meanings)


def side_by_side(lab: Lab, settings: dict[Setting, Lab], counts: dict[Setting, Any], earned: Figure) -> None:
    rows = []
    for key, table in settings.items():
        played = counts[key]
        uses = [played.decisions.value, played.turns.value, played.bombs.value, played.styles[0].wilds.value]
        rows.append([key[0], len(table.players), earned.values[key], *uses])
    columns = ["variant", "players", "skill", "moves", "turns", "bombs", "wild jokers"]
    frame = pd.DataFrame(rows, columns=columns)
    unused = [name for name in columns[3:] if lab.rules.is_idle(name) and not frame[name].any()]
    how = f"Press a heading to sort. Skill: {earned.how} The counts are for one round."
    lab.report.table("All variants", frame.drop(columns=unused), how, sortable=True)


def skill_in(found: Comparison) -> Estimate:
    """A lead in units of its own swing, so that it does not change with the size of the points."""
    return found.gain.times(1 / found.luck if found.luck else 0)


def study(lab: Lab) -> None:
    check_options(lab)
    report, strong, variants, points = lab.report, lab.players[0], variants_of(lab), "points a round"
    settings = tables(lab, variants)
    weak = "random" if strong.lower() == "greedy" else "greedy"
    counts = {key: table.play() for key, table in settings.items()}
    skill = {
        key: table.but([table.players[0]] + [weak] * (len(table.players) - 1)).compare(table.players[0])
        for key, table in settings.items()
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
        "Skill against luck",
        f"skill ({strong} among {weak})",
        "times luck",
        f"The lead of {strong} at a table of {weak}, over how far luck swings it in a game. Above 1, skill wins.",
        {key: skill_in(one) for key, one in skill.items()},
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

    plain = {size: table for (name, size), table in settings.items() if name == BASE}
    usual = min(plain, key=lambda size: abs(len(plain[size].players) - 4))
    for figure in (pace[1], earned):  # neither changes with the size of the points
        answer_shifts(lab, figure, usual)
    prices_said = [
        f"{figure.values[BASE, usual].value:.2f} by {words}"
        for figure, words in zip(costs, MECHANICS.values(), strict=True)
        if (BASE, usual) in figure.values and not figure.values[BASE, usual].thin
    ]
    if prices_said:
        report.answer(f"At that table {strong} loses, in points a round, {', '.join(prices_said)}.")

    seats.section(lab, [table.but(share=SEAT_SHARE) for table in plain.values()])
    if lab.rules.bombs:
        bomb_cards.section(plain[usual].but(paired=False))
    report.section("Variants")
    side_by_side(lab, settings, counts, earned)
    key_of(lab, variants)
    report.section("More figures")
    differences(lab, settings, [*pace, earned, *costs])
    for figure in [*pace, earned, *costs]:
        if figure.values:
            draw(lab, figure, variants)
