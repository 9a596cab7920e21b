"""A name that files written with release 1.1 import. The code is in `onda_sim.agent`."""

from onda_sim.agent.train.critic_features import *  # noqa: F403
