"""What each value of the first player's parameters gains over that player as it is."""

from onda_sim import Lab


def study(lab: Lab) -> None:
    lab.sweep_many(lab.sweeps)
