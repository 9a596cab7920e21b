"""The price of some ways of playing, each typed as a condition in the config's [[policies]]."""

import findings
import pandas as pd

from onda_sim import InputError, Lab

COLUMNS = ["name", "gain", "low", "high", "win_gain", "win_low", "win_high", "changed", "games", "never", "always"]


def study(lab: Lab) -> None:
    if not lab.policies:
        raise InputError("policies: give at least one, with a condition under `never` or `always`")
    report, player, rows, found = lab.report, lab.players[0], [], {}
    for policy in lab.policies:
        conditions = policy.get("never"), policy.get("always")
        found[policy["name"]] = one = lab.but(share=2).whatif(*conditions)  # each of the two plays the run's games
        gain, wins = one.gain, one.win_gain
        numbers = [gain.value, gain.low, gain.high, wins.value, wins.low, wins.high, one.changed.value, one.games_each]
        rows.append([policy["name"], *numbers, *conditions])
        said = findings.says(f"{policy['name']}: held to this, {player}", gain, len(lab.policies))
        idle = f"{policy['name']}: this hid no move that {player} would have made."
        report.answer(idle if one.same_games else f"{said} It changes {one.changed.value:.1%} of its moves.")
    report.table("policies", pd.DataFrame(rows, columns=COLUMNS), shown=False)
    report.explain({name: one.words for name, one in found.items()})
    how = f"{player} held to each condition, against itself left free on the same deals. Left of zero, it costs points."
    report.bars("The price list", {name: one.gain for name, one in found.items()}, how, by="policy")
    how = "Of the moves that the free player makes, passes included, those that the condition would hide."
    changed = {name: one.changed for name, one in found.items()}
    report.bars("How often the move changes", changed, how, "% of moves", "policy")
