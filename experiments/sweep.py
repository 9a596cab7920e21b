"""What each value of the first player's parameters gains over that player as it is."""

from onda_sim import Lab


def study(lab: Lab) -> None:
    if len(lab.sweeps) > 1:
        lab.sweep_many(lab.sweeps)
        return
    for parameter, values in lab.sweeps.items():
        lab.sweep(parameter, values)
