"""A card of at most eight sentences, fitted by play for these rules and opponents, and measured on fresh deals."""

from answers import Answers
from findings import check_options

from onda_sim import InputError, Lab, fit_checklist


def study(lab: Lab) -> None:
    check_options(lab, "candidates", "bundled", "lines")
    if not isinstance(lab.options.get("bundled", True), bool):
        raise InputError(f"options: bundled: expected true or false, not {lab.options['bundled']!r}")
    Answers(lab, fit_checklist(lab, **lab.options)).front_page(lab)
    lab.report.link("The card as a file, which any command takes as a player", "checklist.toml")
