"""Finds the syntax tree of a function, and answers questions about its names."""

import ast
import copy
import functools
import linecache
import types
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from ..dependencies import bytecode, code_objects

N = TypeVar("N", bound=ast.AST)
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
Scope = ast.FunctionDef | ast.Lambda | Comprehension


@functools.lru_cache(16)
def _parsed(source: str, file: str) -> tuple[list[Any], list[types.CodeType]]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            tree = ast.parse(source)
            module = compile(tree, file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError):
            return [], []
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)], [*code_objects(module)]


def _is_source_of(node: Any, code: types.CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        first = node.decorator_list[0] if node.decorator_list else node
        return (node.name, first.lineno) == (code.co_name, code.co_firstlineno)
    body, spans = node.body, [span for span in code.co_positions() if span[2] or span[3]]
    inside = (
        (body.lineno, body.col_offset) <= (line, column) and (last, end) <= (body.end_lineno, body.end_col_offset)
        for line, last, column, end in spans
    )
    return (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno) and any(inside)


def definition_of(function: Any) -> ast.FunctionDef | None:
    """A copy of the function's tree; None unless its file still holds the very code that it runs."""
    code = function.__code__
    nodes, codes = _parsed("".join(linecache.getlines(code.co_filename, function.__globals__)), code.co_filename)
    twins = [one for one in codes if one.co_firstlineno == code.co_firstlineno and _means(one) == _means(code)]
    found = [node for node in nodes if twins and _is_source_of(node, code)]
    if len(found) != 1:
        return None
    node = copy.deepcopy(found[0])
    return as_definition(node, "unnamed") if isinstance(node, ast.Lambda) else node


def _means(code: types.CodeType) -> str:
    return repr(bytecode(code))


def as_definition(node: ast.Lambda, name: str) -> ast.FunctionDef:
    definition = statement(f"def {name}(): pass", node)
    definition.args, definition.body = node.args, [ast.copy_location(ast.Return(node.body), node.body)]
    return definition


def statement(source: str, place: ast.AST, **parts: ast.AST) -> Any:
    """Parse a statement that counts as standing at `place`, with trees in place of some of its names."""
    tree = ast.parse(source).body[0]
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    return substituted(tree, parts)


def substituted(tree: N, parts: dict[str, Any]) -> N:
    class Substitute(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return copy.deepcopy(parts.get(node.id, node))

    return Substitute().visit(tree)


def rename(trees: Iterable[ast.AST], names: dict[str, str]) -> None:
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes below this one, down to but not into inner scopes."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, Scope):
            yield from _in_scope(child)


def assignments(node: ast.AST) -> list[str]:
    """The names that a statement or scope binds, once for each place that binds them."""
    names = []
    for child in _in_scope(node):
        if isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            names.append(child.id)
        elif isinstance(child, ast.arg):
            names.append(child.arg)
        elif isinstance(child, ast.alias):
            names.append(child.asname or child.name.partition(".")[0])
        elif isinstance(child, ast.FunctionDef | ast.ClassDef | ast.MatchAs | ast.ExceptHandler) and child.name:
            names.append(child.name)
    return names


def free_names(node: ast.AST) -> set[str]:
    """The names that a tree reads from the scopes around it."""
    if isinstance(node, ast.Name):
        return {node.id}
    found = {name for child in ast.iter_child_nodes(node) for name in free_names(child)}
    if not isinstance(node, Scope):
        return found
    outside = free_names(node.generators[0].iter) if isinstance(node, Comprehension) else set()
    return (found - set(assignments(node))) | outside
