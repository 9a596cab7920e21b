"""A whole way to play in at most 12 lines: fitted for these rules and opponents, and then proven on fresh deals."""

from typing import Any

import playbook_pages

from onda_sim import InputError, Lab, Playbook, fit_playbook

OPTIONS = ("candidates", "bundled", "lines")


def fitted(lab: Lab, options: dict[str, Any]) -> Playbook:
    for key, value in options.items():
        if key not in OPTIONS:
            raise InputError(f"options: there is no '{key}'. Allowed: {', '.join(OPTIONS)}.")
        if key == "bundled" and not isinstance(value, bool):
            raise InputError(f"options: bundled: expected true or false, not {value!r}")
    return fit_playbook(lab, **options)


def study(lab: Lab) -> Playbook:
    playbook = fitted(lab, dict(lab.options))
    playbook_pages.teach(lab, playbook)
    lab.report.link("This sheet as a strategy file", "playbook.py")
    return playbook
