"""Refuses code that would run without complaint and be wrong: a test that is never true, or a helper imported late."""

import ast
import linecache
import re
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from ..jit.checked.syntax import assignments
from ..jit.dependencies import CodeDependencies, globals_of, is_users
from ..jit.source import tree_of
from ..view.moves import Move
from .glossary import ENUM_ATTRIBUTES
from .importing import SEARCHED, names_a_helper

_NEVER_NONE = ("table", "take")
_OURS_OR_OWN = ("self", "cls")


class _Function:
    """A function's tree, read through the variables that are set once, as in `kind = move.action`."""

    def __init__(self, node: ast.FunctionDef, constants: dict[str, Any]) -> None:
        self.node, self.constants = node, constants
        stores = [one.id for one in ast.walk(node) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)]
        self.locals = {*stores, *assignments(node.args)}
        self.values: dict[str, list[ast.expr]] = {}
        for one in ast.walk(node):
            if isinstance(one, ast.Assign | ast.AnnAssign | ast.NamedExpr) and one.value:
                for target in one.targets if isinstance(one, ast.Assign) else [one.target]:
                    self._note(target, one.value)
        self.once = {name for name in stores if stores.count(name) == 1} - set(assignments(node.args))

    def _note(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name):
            self.values.setdefault(target.id, []).append(value)
        elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for pair in zip(target.elts, value.elts, strict=False):
                self._note(*pair)

    def origin(self, node: ast.expr) -> ast.expr:
        for _ in self.once:
            if not (isinstance(node, ast.Name) and node.id in self.once and node.id in self.values):
                break
            node = self.values[node.id][0]
        return node

    def constant(self, node: ast.expr) -> Any:
        """The constant that a node stands for, or else the node itself."""
        node = self.origin(node)
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Tuple | ast.List | ast.Set):
            return [self.constant(item) for item in node.elts]
        if isinstance(node, ast.Name) and node.id not in self.locals:
            return self.constants.get(node.id, node)
        if isinstance(node, ast.Attribute) and getattr(self.constant(node.value), "__name__", "") == "onda_sim":
            return getattr(self.constant(node.value), node.attr, node)
        return node

    def attribute(self, node: ast.expr) -> str:
        node = self.origin(node)
        is_read = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") not in _OURS_OR_OWN
        return node.attr if isinstance(node, ast.Attribute) and is_read else ""

    def reads_a_fact(self, node: ast.expr) -> bool:
        """Whether it may read a fact, which is text where a move's members are not. The usual names decide."""
        owner = self.origin(self.origin(node).value)  # type: ignore[attr-defined]
        return not re.search(r"\b(move|view|table)$", ast.unparse(owner))

    def is_made_by_the_view(self, node: ast.expr) -> bool:
        """Whether it is an argument or a loop's variable. Any other, or a helper's result, may be the very object."""
        return isinstance(node, ast.Name) and node.id in self.locals and node.id not in self.values


def _is_text(value: Any) -> bool:
    items = value if isinstance(value, list | tuple | set | frozenset | dict) else [value]
    return bool(items) and all(isinstance(item, str) for item in items)


def _pitfalls(function: _Function, own_attributes: set[str], uses_facts: bool) -> Iterator[tuple[int, str]]:
    for node in ast.walk(function.node):
        if not isinstance(node, ast.Compare):
            continue
        for left, test, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
            for subject, other in ((left, right), (right, left)):
                name, value = function.attribute(subject), function.constant(other)
                if name in own_attributes:
                    continue
                if name in ENUM_ATTRIBUTES and _is_text(value) and not (uses_facts and function.reads_a_fact(subject)):
                    kind = ENUM_ATTRIBUTES[name]
                    like = f"{kind.__name__}.{next(iter(kind.__members__))}"
                    yield node.lineno, f"`{name}` is never text. Compare it with {like} or the like."
                elif name in _NEVER_NONE and value is None:
                    yield node.lineno, f"`{name}` is never None. It is false when empty: test it with `if` or `if not`."
                elif isinstance(test, ast.Is | ast.IsNot) and isinstance(value, Move):
                    if function.is_made_by_the_view(subject):
                        yield node.lineno, "`is` never finds two moves the same. Write == or != in its place."


def _late_imports(function: ast.FunctionDef, folders: list[str] | None) -> Iterator[tuple[int, str]]:
    """The imports of helpers inside a function. By then such a name finds nothing, or another player's file."""
    for node in ast.walk(function):
        if folders and isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module or ""] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            if getattr(node, "level", 0) or any(names_a_helper(name.partition(".")[0], folders) for name in names):
                yield node.lineno, "Import a file of your own at the top of the file, and not in a function."


def refuse_pitfalls(dependencies: CodeDependencies) -> None:
    functions = [one for one in dependencies.functions if is_users(one) and "-packages" not in one.__code__.co_filename]
    definitions = [(function, node) for function in functions if (node := tree_of(function))]
    stores = [one for _, node in definitions for one in ast.walk(node) if isinstance(one, ast.Attribute)]
    own_attributes = {one.attr for one in stores if isinstance(one.ctx, ast.Store)} | dependencies.fields
    uses_facts = "facts" in dependencies.words()
    for function, node in definitions:
        never_true = _pitfalls(_Function(node, globals_of(function)), own_attributes, uses_facts)
        for line, hint in (*_late_imports(node, function.__globals__.get(SEARCHED)), *never_true):
            file = function.__code__.co_filename
            raise InputError(f"{file}, line {line}: {hint}\n    {linecache.getline(file, line).strip()}")
