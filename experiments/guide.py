"""The field guide: the playbook with its evidence, what survives other rules and opponents, and all the studies."""

import bombs
import jokers
import overview
import playbook_pages
import robustness
import tide

from onda_sim import InputError, Lab, Playbook, fit_playbook, read_playbook

TOPICS = {
    "jokers": (jokers, "Which cards to lay down as jokers", 0.25),  # a joker fork replays the whole round
    "tide": (tide, "When to turn the tide", 0.5),
    "bombs": (bombs, "When a bomb is worth playing", 0.5),
}
CHAPTERS = {
    "last_round": ("Ahead or behind in the last round", 0.5),
    "tournament": ("How strong are the computer players?", 0.05),
    "balance": ("How do rule variants change the game?", 0.05),
}


def playbook_for(lab: Lab) -> Playbook:
    """The bundled playbook is for the default rules; other rules get their own, unless `[options]` names one."""
    if "playbook" in lab.options or not lab.rules.changes():
        return read_playbook(lab, lab.options.get("playbook", "playbook"))
    return fit_playbook(lab)


def study(lab: Lab) -> None:
    if unknown := set(lab.options) - {"playbook", "entrants"}:
        raise InputError(f"options: there is no '{min(unknown)}'. Allowed: playbook, entrants.")
    entrants = lab.options.get("entrants", [])
    if not isinstance(entrants, list) or len(entrants) == 1:
        raise InputError("options: entrants: expected a list of at least two players for the tournament")
    report, playbook = lab.report, playbook_for(lab)
    playbook_pages.teach(lab, playbook, robustness.check(lab, playbook))
    report.as_index()

    report.section("Read on", "These pages look closer at how the computer players fare, one choice at a time.")
    report.link("The evidence for each line", "evidence/report.html")
    report.link(robustness.TITLE, "robustness/report.html")
    # The playbook is the guide's one piece of advice, so the studies leave out their own rules of thumb.
    for name, (script, title, share) in TOPICS.items():
        script.study(lab.but(share=share).page(name, title), with_rules=False)
        report.link(title, f"{name}/report.html")
    overview.frequencies(lab.but(share=0.5).page("overview", "How the games go"))
    report.link("How the games go", "overview/report.html")
    for name, (title, share) in CHAPTERS.items():
        players = {"last_round": lab.players, "tournament": entrants}.get(name)  # else the chapter's own
        lab.but(players, share=share).run(name, keep_players=bool(players))
        report.link(title, f"{name}/report.html")
