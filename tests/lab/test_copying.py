"""A study's functions in a file of their own."""

import math

import numpy as np
import pytest

from onda_sim import PASS, Action, Cards, InputError, Kind
from onda_sim.lab.thumbs.copying import copied

LIMITS = {"far": (math.inf, -math.inf), Action.TURN: [np.float32(0.5), np.array([1.0, math.inf])], "none": set()}
KINDS, SEVENS, GIVING_UP, FALLBACK, SHAPELESS = (Kind.WILD,), Cards("7a 7b"), PASS, 3, object()


def helper(number=FALLBACK):
    return number


ALIAS = helper


def everything():
    return repr([LIMITS, KINDS, SEVENS, GIVING_UP, ALIAS()])


def unwritable():
    return SHAPELESS


def test_constants_of_every_kind_keep_their_values():
    scope = {}
    exec("\n".join(sum(copied([everything]), [])), scope)
    assert scope["everything"]() == everything()


def test_any_other_object_is_refused_by_name():
    with pytest.raises(InputError, match="SHAPELESS: a value of the class object"):
        copied([unwritable])
