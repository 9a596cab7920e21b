"""Who is best: every pair of strategies on duplicate deals, with ratings, styles and speed."""

from typing import Any

import pandas as pd
from findings import listed

from onda_sim import Lab

STYLE_GAMES, SEARCH_STYLE_GAMES = 500, 30
SETTINGS = {
    "rollouts": "The player imagines so many ends of the round before each move. More is stronger, and slower.",
}


def styles(lab: Lab, names: list[str], size: int) -> None:
    rows, speeds = [], []
    for name in names:
        table = lab.but(
            [name] * size, deals="styles", games=SEARCH_STYLE_GAMES if lab.bot(name).searches else STYLE_GAMES
        )
        style = table.play().styles[0]
        value = sum(value * share.value for value, share in style.joker_values.items())
        rows.append([name, value, style.wilds, style.joker_fates["never used"], style.turns, style.bombs])
        speeds.append([name, int(float(f"{table.speed():.2g}"))])
    lab.report.section("Style and speed")
    columns = ["strategy", "mean joker value", "wild jokers", "jokers never used %", "turns", "bombs"]
    lab.report.table(
        "Styles",
        pd.DataFrame(rows, columns=columns).drop(columns=[one for one in columns if lab.rules.is_idle(one)]),
        "Each against copies of itself. Counts are for one seat in one round.",
        sortable=True,
    )
    how = "On one core, timed during this run."
    lab.report.table("Speed", pd.DataFrame(speeds, columns=["strategy", "decisions a second"]), how, csv=False)


def best_sentence(result: Any) -> str:
    first = [name for name, place in result.places.items() if place == 1]
    if len(first) > 1:
        most = max(result.ratings[name].high for name in first) - min(result.ratings[name].low for name in first)
        return f"{listed(first)} share the first place: none is more than {most:.2f} points a round ahead."
    second = list(result.ratings)[1]
    gap = result.ratings[first[0]].value - result.ratings[second].value
    return f"{first[0]} is best, {gap:.2f} points a round ahead of {second}."


def study(lab: Lab) -> None:
    report, size = lab.report, lab.table_sizes[0]
    result = lab.tournament(size)
    thin = bool(result.edges) and any(rating.thin for rating in result.ratings.values())
    if thin:
        report.answer("These are too few games to rank the strategies.")
    elif result.edges:
        report.answer(f"At a table of {size}, {best_sentence(result)}")
    for cycle in result.cycles:
        report.answer(
            f"There is a cycle: each of {', '.join(cycle)} is clearly beaten by another of them, so no one order fits."
        )
    for name, copies in result.copies.items():
        report.answer(
            f"{name} was entered {len(copies) + 1} times ({', '.join([name, *copies])}). The entries play as "
            "one and are tied."
        )

    report.explain({f"{key}=": text for key, text in SETTINGS.items() if any(f":{key}=" in one for one in lab.players)})
    report.section("Ratings", f"A rating is a player's margin when it sits alone at a table of {result.yardstick}.")
    how = "Players share a place where their ranges overlap."
    entries = [(entry, name) for name in result.ratings for entry in (name, *result.copies.get(name, ()))]
    places = [result.places[name] for _, name in entries]
    rows = [
        [None if thin else place, "tied" if places.count(place) > 1 and not thin else "", entry, result.ratings[name]]
        for place, (entry, name) in zip(places, entries, strict=True)
    ]
    report.bars("Ratings with intervals", result.ratings, f"Zero is as good as {result.yardstick}.", by="Strategy")
    report.table("Ratings", pd.DataFrame(rows, columns=["place", "tie", "strategy", "rating"]), how, shown=False)
    if result.edges:
        report.section("Head to head")
        how = (
            "How far the row's player ends ahead of the column's: once alone among copies of the other, once the "
            "other way round, and averaged."
        )
        report.map("Head to head", result.edges, "Strategy", "Opponent", how)
        rows = [[one, *(result.win_rates.get((one, two)) for two in result.ratings)] for one in result.ratings]
        frame = pd.DataFrame(rows, columns=["strategy", *(f"{name} %" for name in result.ratings)])
        report.table(
            "Games won alone", frame, f"The row alone among copies of the column. Par is {1 / size:.0%}.", shown=False
        )
    styles(lab, list(result.ratings), size)
