"""Builds pieces of syntax trees, and answers questions about their names."""

import ast
import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

N = TypeVar("N", bound=ast.AST)
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
Scope = ast.FunctionDef | ast.Lambda | Comprehension


def statement(source: str, place: ast.AST, **parts: ast.AST) -> Any:
    """Parse a statement that counts as standing at `place`, with trees in place of some of its names."""
    tree = ast.parse(source).body[0]
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    return substituted(tree, parts)


def expression(source: str, place: ast.AST, **parts: ast.AST) -> ast.expr:
    return statement(source, place, **parts).value


def substituted(tree: N, parts: Mapping[str, ast.AST]) -> N:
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
