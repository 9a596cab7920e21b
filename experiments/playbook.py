"""A checklist of at most 12 lines, and a point count: fitted for these rules and opponents, and proven afresh."""

from typing import Any

import answers
import checklist_pages
import playbook_pages

from onda_sim import InputError, Lab, Playbook, fit_checklist, fit_playbook

OPTIONS = ("candidates", "bundled", "lines")


def options_of(lab: Lab) -> dict[str, Any]:
    for key, value in lab.options.items():
        if key not in OPTIONS:
            raise InputError(f"options: there is no '{key}'. Allowed: {', '.join(OPTIONS)}.")
        if key == "bundled" and not isinstance(value, bool):
            raise InputError(f"options: bundled: expected true or false, not {value!r}")
    return dict(lab.options)


def study(lab: Lab) -> Playbook:
    playbook, checklist = fit_playbook(lab, **options_of(lab)), fit_checklist(lab, **options_of(lab))
    told, proof = answers.measured(lab, checklist), checklist_pages.prove(lab, checklist)
    for question in answers.QUESTIONS:
        told.tell(lab, question)
    lab.report.text(f"{answers.GROUP} {answers.how_measured(lab)}")
    checklist_pages.headline(lab, proof)
    checklist_pages.sheet(lab, checklist, proof)
    lab.report.link("The checklist as a strategy file", "checklist.py")
    playbook_pages.teach(lab.page("count", playbook_pages.TITLE), playbook)
    lab.report.link(playbook_pages.TITLE, "count/report.html")
    lab.report.link("That point count as a strategy file", "playbook.py")
    return playbook
