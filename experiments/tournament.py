"""Who is best: every pair of strategies on duplicate deals, with ratings, styles and speed."""

import statistics
from typing import Any

import pandas as pd

from onda_sim import Lab

STYLE_SHARE, SEARCH_STYLE_SHARE = 0.25, 0.02
WORTH_SAYING = 0.05
SETTINGS = {
    "lines": "The player knows only so many of the playbook's first lines.",
    "rollouts": "The player imagines so many ends of the round before each move. More is stronger, and slower.",
}


def styles(lab: Lab, names: list[str], size: int, slow: list[str]) -> None:
    rows, speeds = [], []
    for name in names:
        table = lab.but([name] * size, deals="styles", share=SEARCH_STYLE_SHARE if name in slow else STYLE_SHARE)
        style = table.play().styles[0]
        value = sum(value * share.value for value, share in style.joker_values.items())
        rows.append([name, value, style.wilds, style.joker_fates["never used"], style.turns, style.bombs])
        speeds.append([name, int(float(f"{table.speed():.2g}"))])
    lab.report.section("Style and speed")
    columns = ["strategy", "mean joker value", "wild jokers", "jokers never used %", "turns", "bombs"]
    lab.report.table(
        "Styles",
        pd.DataFrame(rows, columns=columns),
        "Each against copies of itself. Counts are for one seat in one round.",
        sortable=True,
    )
    how = "On one core, timed during this run."
    lab.report.table("Speed", pd.DataFrame(speeds, columns=["strategy", "decisions a second"]), how, csv=False)


def notes(lab: Lab, result: Any, thin: bool) -> None:
    if not thin and not result.cycles:
        lab.report.text("No cycle shows: no strategy clearly beats one that, through others, beats it.")
    if result.shortened:
        lab.report.text(
            f"A player that searches is slow, so {len(result.shortened)} of its matches, which a first look showed to "
            "be lopsided, had fewer games."
        )
    if not thin and (saved := statistics.median(result.variance_saved)) >= WORTH_SAYING:
        lab.report.text(
            f"Each deal was played again with the players moved round the table. At a typical table such duplicate "
            f"deals saved {saved:.0%} of the variance, and so of the games needed."
        )


def best_sentence(result: Any) -> str:
    """The duel that it quotes is the one that decides the first place."""
    best, second = list(result.ratings)[:2]
    duel = f"Head to head, {best} gains {result.edges[best, second]} points a round on {second}."
    first = [name for name, place in result.places.items() if place == 1]
    if len(first) == 1:
        return f"{best} is best. {duel}"
    tie = f"{', '.join(first[:-1])} and {first[-1]} are tied for first place"
    if any({best, second} <= set(cycle) for cycle in result.cycles):
        return f"{tie}, as they beat each other in a cycle."
    return f"{tie}: these games cannot part them. {duel}"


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
    report.section(
        "Ratings",
        "The players form a ladder, and the best has 0. Each step down is what a player loses head to head, in points "
        "a round, against the one just above it.",
    )
    how = "Players share a place where the 95% range of their duel includes zero."
    entries = [(entry, name) for name in result.ratings for entry in (name, *result.copies.get(name, ()))]
    places = [result.places[name] for _, name in entries]
    rows = [
        [place, "tied" if places.count(place) > 1 else "", entry, result.ratings[name]]
        for place, (entry, name) in zip(places, entries, strict=True)
    ]
    report.bars("Ratings with intervals", result.ratings, "The shorter the bar, the nearer to the best.", by="Strategy")
    report.fold("Places and ties")
    report.table("Ratings", pd.DataFrame(rows, columns=["place", "tie", "strategy", "rating"]), how)
    if result.edges:
        report.section("Head to head")
        how = (
            "How far the row's player ends ahead of the column's: once alone among copies of the other, once the "
            "other way round, and averaged."
        )
        report.map("Head to head", result.edges, "Strategy", "Opponent", how)
        rows = [[one, *(result.win_rates.get((one, two)) for two in result.ratings)] for one in result.ratings]
        frame = pd.DataFrame(rows, columns=["strategy", *(f"{name} %" for name in result.ratings)])
        notes(lab, result, thin)
        report.fold("Games won")
        report.table("Games won alone", frame, f"The row alone among copies of the column. Par is {1 / size:.0%}.")
    styles(lab, list(result.ratings), size, result.searching)
