"""Built-in functions that strategies expect, and that numba lacks or knows only for its own containers."""

from typing import Any

from numba.core import types
from numba.extending import overload

from .lower_values import INLINE, ChainType


@overload(any)
def _any(items: Any) -> Any:
    def compiled(items: Any) -> bool:
        for item in items:
            if item:
                return True
        return False

    return compiled if isinstance(items, types.IterableType) else None


@overload(all)
def _all(items: Any) -> Any:
    def compiled(items: Any) -> bool:
        for item in items:
            if not item:
                return False
        return True

    return compiled if isinstance(items, types.IterableType) else None


@overload(sum, **INLINE)
def _sum(items: Any) -> Any:
    def compiled(items: Any) -> int:
        total = 0
        for item in items:
            total += item
        return total

    return compiled if isinstance(items, ChainType) else None
