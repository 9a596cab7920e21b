"""A name that files written with release 1.1 import. The code is in `onda_sim.agent`."""

import expert_features

from onda_sim.agent.released import network_over

globals().update(network_over(expert_features))
