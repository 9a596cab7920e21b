"""For designers: how rule variants and table sizes change the game, and what each mechanic is worth."""

import itertools

import findings
import pandas as pd

from onda_sim import Estimate, Lab

MECHANICS = {"turns": "never turning", "bombs": "never bombing", "wilds": "never using a wild joker"}


def tables(lab: Lab) -> dict[tuple[str, str], Lab]:
    """All share one seed, so they share their deals wherever deck and hand size are equal."""
    variants = {"base rules": lab.rules} | {name: rules for name, rules in lab.variants.items() if rules != lab.rules}
    found = {}
    for (name, rules), size in itertools.product(variants.items(), lab.table_sizes):
        table = lab.but(list(itertools.islice(itertools.cycle(lab.players), size)), rules)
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


def answer_shift(lab: Lab, what: str, figures: dict[tuple[str, str], Estimate], base: tuple[str, str]) -> None:
    """The setting that differs most from the base, if it does so after correcting for their number."""
    shifts = {key: one.minus(figures[base]) for key, one in figures.items() if key != base}
    clear = [key for key, shift in shifts.items() if shift.sign(len(shifts))]
    if shifts:
        named = "; ".join(", ".join(key) for key in sorted(clear, key=lambda key: -abs(shifts[key].value))[:2])
        lab.report.answer(
            f"{len(clear)} of {len(shifts)} other settings clearly change {what}"
            + (f", among them: {named}." if clear else ".")
        )


def study(lab: Lab) -> None:
    report, strong = lab.report, lab.players[0]
    weak = "random" if strong.lower() == "greedy" else "greedy"
    settings = tables(lab)
    counts = {key: table.play() for key, table in settings.items()}
    skill = {
        key: table.but([strong] + [weak] * (len(table.players) - 1)).compare(strong) for key, table in settings.items()
    }
    priced = {key: prices(table) for key, table in settings.items()}
    lead = {key: census.margin_by_position[0] for key, census in counts.items()}
    length = {key: census.decisions for key, census in counts.items()}

    base = min((key for key in settings if key[0] == "base rules"), key=lambda key: abs(len(settings[key].players) - 4))
    report.answer(findings.says(f"Under the base rules with {base[1]}, leading the first trick", lead[base]))
    for name, price in priced[base].items():
        report.answer(findings.says(f"There, {MECHANICS[name]}", price.times(-1), len(MECHANICS)))
    answer_shift(lab, "the first player's advantage", lead, base)
    answer_shift(lab, "the length of a round", length, base)

    report.section("Fairness and pace")
    report.plot("First-player advantage", lead, "The margin of whoever leads a round's first trick. Zero is fair.")
    report.plot("Round length", length, "Passes count as moves.", "moves a round")
    changes = {key: census.lead_changes for key, census in counts.items()}
    report.plot(
        "Changes of the game's leader",
        changes,
        "Rounds after which none of the players who led on points still does.",
        "changes a game",
    )
    report.section("Skill against the deal")
    report.plot(
        "What skill earns",
        {key: one.gain for key, one in skill.items()},
        f"The margin of {strong} at a table of {weak}.",
    )
    rows = [
        [*key, one.gain, one.luck, one.gain.value / one.luck if one.luck else None, one.players[0].win_rate]
        for key, one in skill.items()
    ]
    how = (
        "Luck is the standard deviation of that margin from game to game. Where skill / luck is above 1, skill "
        "outweighs the deal within one game."
    )
    report.table(
        "Skill and luck",
        pd.DataFrame(rows, columns=["variant", "table", "skill", "luck", "skill / luck", "games won %"]),
        how,
    )
    report.section("The price of each mechanic")
    for name, words in MECHANICS.items():
        losses = {key: found[name] for key, found in priced.items() if name in found}
        report.plot(
            f"Lost by {words}",
            losses,
            f"What {strong} loses when it alone gives this up and plays on as well as it can without. It was "
            "not trained for that.",
        )
    report.section("How the mechanics are used", "Frequencies, not effects.")
    rows = [
        [*key, census.styles[0].wilds, census.styles[0].joker_fates["never used"], census.turns, census.bombs]
        for key, census in counts.items()
    ]
    columns = ["variant", "table", "wild jokers a seat", "jokers never used %", "turns a round", "bombs a round"]
    report.table("Jokers, turns and bombs", pd.DataFrame(rows, columns=columns), f"Jokers are those of {strong}.")
    rows = [
        [*key, name, use.playable, use.played]
        for key, census in counts.items()
        for name, use in census.bomb_use.items()
    ]
    how = "Of the tricks with that card on top, those in which anyone could, or did, bomb."
    report.table("Each bomb", pd.DataFrame(rows, columns=["variant", "table", "bomb", "playable %", "played %"]), how)
