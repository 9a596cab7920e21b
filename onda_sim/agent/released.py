"""The helper `expert_network` of release 1.1, which the files that its `onda copy` and `onda train` wrote import."""

from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from . import evaluation, weights

_FROM_FEATURES = "LAYING NETWORK SCREEN Scene choice_rows decision_gates decision_rows glance_rows scene_of screen_rows"


def network_over(features: ModuleType) -> dict[str, Any]:
    """Its names. They rate with `features`, which may be a user's own, edited `expert_features.py`."""
    scope = vars(weights) | vars(evaluation)
    scope |= {name: getattr(features, name) for name in _FROM_FEATURES.split()}
    for name, value in vars(evaluation).items():
        if isinstance(value, FunctionType) and value.__module__ == evaluation.__name__:
            scope[name] = FunctionType(value.__code__, scope)
    layout = {"network": features.NETWORK.layout, "screen": features.SCREEN.layout}
    scope["LAYOUT"] = layout
    scope["load"] = partial(weights.load, layout=layout)
    scope["load_beside"] = partial(weights.load_beside, layout=layout)
    return {name: value for name, value in scope.items() if not name.startswith("_")}
