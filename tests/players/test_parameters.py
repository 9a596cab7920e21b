import math

import pytest

from onda_sim.errors import InputError
from onda_sim.players.objects import strategy_from
from onda_sim.players.strategies import load_strategy

HEAD = "import math\nPARAMS = {'cost': 1.5, 'cards': 3, 'bold': True}\n"
RATE = "\ndef rate_move(view, move):\n    return view.params.cost\n"


def loaded(folder, text):
    (folder / "mine.py").write_text(HEAD + text + RATE)
    return load_strategy(folder / "mine.py")


def test_bounds_are_kept_for_a_file_and_for_its_function(tmp_path):
    strategy = loaded(tmp_path, "BOUNDS = {'cost': (0, math.inf), 'cards': [1, 15]}")
    assert strategy.bounds == {"cost": (0, math.inf), "cards": (1, 15)}
    assert strategy_from(strategy.functions["rate_move"], "mine").bounds == strategy.bounds


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ("[(0, 5)]", "must be a dict"),
        ("{'cots': (0, 5)}", "Did you mean 'cost'"),
        ("{'cost': 5}", r"cost: expected \(least, most\)"),
        ("{'cost': ('0', '5')}", r"expected \(least, most\)"),
        ("{'cost': (5, 0)}", "the least value and then the most"),
        ("{'cost': (0, math.nan)}", "the least value and then the most"),
        ("{'cards': (1.2, 1.8)}", "whole number"),
        ("{'bold': (0, 1)}", "only a parameter that is a number"),
    ],
)
def test_bad_bounds_are_refused_at_loading(tmp_path, bounds, message):
    with pytest.raises(InputError, match=f"mine.py: BOUNDS.*{message}"):
        loaded(tmp_path, f"BOUNDS = {bounds}")
