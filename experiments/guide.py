"""The field guide: the three answers, their checklist, what survives other rules and opponents, and all the studies."""

import answers
import bombs
import checklist_pages
import jokers
import overview
import playbook_pages
import robustness
import tide

from onda_sim import Checklist, InputError, Lab, Playbook, fit_checklist, fit_playbook, read_checklist, read_playbook

OPTIONS = ("checklist", "playbook", "entrants")
# A small search: a larger one would take longer than all the rest of the guide.
ENTRANTS = "search:rollouts=50 master expert checklist playbook tidy surfer bomber miser greedy random".split()
TOPICS = {
    "jokers": (jokers, "Which cards to lay down as jokers", 0.5),  # a joker fork replays the whole round
    "tide": (tide, "When to turn the tide", 1.0),
    "bombs": (bombs, "When a bomb is worth playing", 1.0),
}
CHAPTERS = {
    "last_round": ("Ahead or behind in the last round", 0.4),
    "luck": ("How much is luck?", 0.3),
    "tournament": ("How strong are the computer players?", 0.05),
    "balance": ("How do rule variants change the game?", 0.05),
}


def checklist_for(lab: Lab) -> Checklist:
    """The bundled one is for the default rules; other rules get their own, unless `[options]` names one."""
    if "checklist" in lab.options or not lab.rules.changes():
        return read_checklist(lab, lab.options.get("checklist", "checklist"))
    return fit_checklist(lab)


def playbook_for(lab: Lab) -> Playbook:
    if "playbook" in lab.options or not lab.rules.changes():
        return read_playbook(lab, lab.options.get("playbook", "playbook"))
    return fit_playbook(lab)


def study(lab: Lab) -> None:
    if unknown := set(lab.options) - set(OPTIONS):
        raise InputError(f"options: there is no '{min(unknown)}'. Allowed: {', '.join(OPTIONS)}.")
    entrants = lab.options.get("entrants", ENTRANTS)
    if not isinstance(entrants, list) or len(entrants) == 1:
        raise InputError("options: entrants: expected a list of at least two players for the tournament")
    report, checklist, playbook = lab.report, checklist_for(lab), playbook_for(lab)
    told, proof = answers.measured(lab, checklist), checklist_pages.prove(lab, checklist)
    for question in answers.QUESTIONS:
        told.tell(lab, question, f"{question}/report.html")
    report.text(f"{answers.GROUP} {answers.how_measured(lab)}")
    checklist_pages.headline(lab, proof)
    report.as_index()

    pages = {}
    for name, (script, title, share) in TOPICS.items():
        script.study(lab.but(share=share).page(name, title), with_rules=False, told=told)
        pages[name] = title
    warnings = {line: " ".join(said[1:]) for line, said in robustness.check(lab, checklist).items()}
    checklist_pages.sheet(lab, checklist, proof, warnings)
    playbook_pages.teach(lab.page("count", playbook_pages.TITLE), playbook)
    overview.frequencies(lab.but(share=0.5).page("overview", "How the games go"))
    pages |= {"robustness": robustness.TITLE, "count": playbook_pages.TITLE, "overview": "How the games go"}
    for name, (title, share) in CHAPTERS.items():
        players = {"last_round": lab.players, "tournament": entrants}.get(name)  # else the chapter's own
        lab.but(players, share=share).run(name, keep_players=bool(players))
        pages[name] = title
    report.section("Read on")
    for name, title in pages.items():
        report.link(title, f"{name}/report.html")
