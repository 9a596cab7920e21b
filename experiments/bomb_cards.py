"""How often each bomb card comes up, and what it is worth."""

import pandas as pd
from findings import listed, worth_having

from onda_sim import Estimate, Lab


def verdict(worth: Estimate, small: float, cards: int) -> str:
    if worth.within(small, cards):
        return "hardly matters"
    return "matters" if worth.sign(cards) > 0 and worth.value >= small else "needs more games"


def section(lab: Lab) -> None:
    """The stack is played as it lies, so a card's figures include how late it shows."""
    report, uses = lab.report, lab.but(slack=4).play().bomb_use
    policies = {name: {"never": f"action == 'bomb' and bomb == '{name[0]}'"} for name in uses}
    worths = {name: gain.times(-1) for name, gain in lab.but(deals="bomb cards", slack=2).prices(policies).items()}
    verdicts = {name: verdict(worth, worth_having(lab), len(uses)) for name, worth in worths.items()}
    letters = {word: [name[0] for name in uses if verdicts[name] == word] for word in sorted(set(verdicts.values()))}
    said = {
        "matters": "Worth having",
        "hardly matters": "Worth next to nothing",
        "needs more games": "Too close to call",
    }
    answer = " ".join(f"{words}: {listed(letters[word])}." for word, words in said.items() if word in letters)
    report.question("Does every bomb card matter?", answer, page="#bomb-cards")
    report.section("Bomb cards", "They lie in a stack, lettered from the top. A deep one shows late, or never.")
    tricks = sum(use.played.n for use in uses.values())
    rows = [[name, use.played.n / tricks, use.playable, use.played, worths[name]] for name, use in uses.items()]
    how = (
        "Shows: its share of all tricks. Playable and played: of those tricks, the ones in which anyone could, or did, "
        f"bomb. Worth: what {lab.players[0]} loses, in points a round, by never playing it."
    )
    report.table(
        "Each bomb card", pd.DataFrame(rows, columns=["card", "shows %", "playable %", "played %", "worth"]), how
    )
