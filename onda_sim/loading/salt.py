"""Python salts the hashes of texts in each process, so a set of texts has another order in each.

The `onda` command and all workers run with one fixed salt. A user's own Python process has its salt already, so there
code that depends on it gets a note.
"""

import ast
import contextlib
import linecache
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from . import HASH_SEED
from .inputs import is_users_file

_ORDER_IS_IGNORED_BY = ("len", "sorted", "any", "all")


def _called(node: ast.AST) -> str:
    return getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""


def _salted_lines(tree: ast.AST) -> Iterator[int]:
    """Where a set that seems to hold texts is used for more than a test of membership."""
    nodes = list(ast.walk(tree))
    values = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}

    def meant(node: ast.AST) -> ast.AST:
        return values.get(ast.unparse(node), node) if isinstance(node, ast.Name | ast.Attribute) else node

    def is_text(node: ast.AST) -> bool:
        is_literal = isinstance(node, ast.Constant) and isinstance(node.value, str)
        return is_literal or _called(node) in ("str", "repr") or getattr(node, "attr", "") == "name"

    def is_salted(node: ast.AST) -> bool:
        is_set = isinstance(node, ast.Set | ast.SetComp) or _called(node) in ("set", "frozenset", "hash")
        return is_set and any(is_text(part) for one in ast.walk(node) for part in ast.walk(meant(one)))

    for parent in nodes:
        ignores_order = _called(parent) in _ORDER_IS_IGNORED_BY and not getattr(parent, "keywords", None)
        if not (ignores_order or isinstance(parent, ast.Compare | ast.Assign)):
            yield from (getattr(one, "lineno", 1) for one in ast.iter_child_nodes(parent) if is_salted(meant(one)))


def doubts(functions: Iterable[Any], files: Iterable[Path]) -> list[str]:
    """A sentence about the first line of this code that may depend on the salt, if there is one."""
    if os.environ.get("PYTHONHASHSEED") == HASH_SEED:
        return []
    names = dict.fromkeys([*map(str, files), *(function.__code__.co_filename for function in functions)])
    for name in filter(is_users_file, names):
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):
            if line := min(_salted_lines(ast.parse("".join(linecache.getlines(name)))), default=0):
                return [
                    f"may depend on the order of a set of texts in `{linecache.getline(name, line).strip()}`, which "
                    "differs from process to process, so no seed repeats these results. Sort the set, or start "
                    f"Python with PYTHONHASHSEED={HASH_SEED}."
                ]
    return []
