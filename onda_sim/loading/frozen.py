"""Finds the parameters whose defaults a file copies out of `PARAMS`, so that setting them later has no effect."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_LOOK_AT_NAMES_ONLY = ("list", "tuple", "set", "sorted", "len", "enumerate")


class Frozen(NamedTuple):
    line: int
    also_read: bool  # the code reads it from `view.params` as well


def _names_set_by(statement: ast.stmt) -> set[str]:
    """With those whose content it may change, as in `TABLE.append(..)`."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    found = set()
    for node in ast.walk(statement):
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            found.add(node.name)
        elif is_stored or is_call:
            found.update(re.findall(r"^\w+(?=$|[.\[])", ast.unparse(node)))
    return found


def _reached(tree: ast.Module, entries: Iterable[str]) -> list[ast.stmt]:
    """The top-level statements that some names depend on."""
    sets = {statement: _names_set_by(statement) - {"PARAMS"} for statement in tree.body}
    names, reached = set(entries), list[ast.stmt]()
    while more := [statement for statement in tree.body if statement not in reached and sets[statement] & names]:
        reached += more
        names |= {node.id for statement in more for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return reached


def _is_params(node: ast.AST) -> bool:
    is_own = isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
    return is_own and ast.unparse(node) in ("PARAMS", "self.PARAMS", "cls.PARAMS", "Player.PARAMS")


def _reads(statement: ast.stmt, parameters: list[str]) -> Iterator[tuple[str, int]]:
    nodes = list(ast.walk(statement))
    keys = {node.func: node.args[0] for node in nodes if isinstance(node, ast.Call) and node.args}
    for parent in nodes:
        for node in filter(_is_params, ast.iter_child_nodes(parent)):
            key = parent.slice if isinstance(parent, ast.Subscript) else keys.get(parent)  # type: ignore[call-overload]
            names_only = (
                isinstance(parent, ast.For | ast.comprehension | ast.Compare)
                or getattr(parent, "attr", "") == "keys"
                or getattr(getattr(parent, "func", None), "id", "") in _LOOK_AT_NAMES_ONLY
            )
            if not names_only:
                read = [key.value] if isinstance(key, ast.Constant) else parameters
                yield from ((name, getattr(node, "lineno", 0)) for name in parameters if name in read)


def frozen_parameters(source: str, entries: Iterable[str], parameters: list[str]) -> dict[str, Frozen]:
    """`entries` are the names that the engine calls."""
    reached = _reached(ast.parse(source), entries) if "PARAMS" in source else []
    nodes = [node for statement in reached for node in ast.walk(statement)]
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    by_name = any(isinstance(node, ast.Name) and node.id in ("getattr", "vars") for node in nodes)
    return {
        name: Frozen(line, "params" in attributes and (name in attributes or by_name))
        for statement in reversed(reached)
        for name, line in _reads(statement, parameters)
    }
