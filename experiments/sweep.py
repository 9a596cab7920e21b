"""What each value of the first player's parameters gains over that player as it is."""

from onda_sim import Lab


def study(lab: Lab) -> None:
    for parameter, values in lab.sweeps.items():
        lab.report.section(parameter)
        lab.sweep(parameter, values)
