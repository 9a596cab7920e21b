"""Finds the syntax tree of a function, and says what its operators mean."""

import ast
import enum
import functools
import linecache
import operator
import types
import warnings
from collections.abc import Callable
from typing import Any, TypeGuard

from .declare import Function
from .dependencies import bytecode, code_objects

BINARY: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.MatMult: operator.matmul,
}
UNARY: dict[type, Callable[..., Any]] = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert}


def is_python_number(value: object) -> TypeGuard[float]:
    return type(value) in (int, float) or isinstance(value, enum.IntEnum)


@functools.lru_cache(128)
def _parsed(source: str, file: str) -> tuple[list[ast.FunctionDef | ast.Lambda], list[types.CodeType]]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            tree = ast.parse(source)
            module = compile(tree, file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError):
            return [], []
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)], [*code_objects(module)]


def _is_source_of(node: ast.FunctionDef | ast.Lambda, code: types.CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        first = node.decorator_list[0] if node.decorator_list else node
        return (node.name, first.lineno) == (code.co_name, code.co_firstlineno)
    body, spans = node.body, [span for span in code.co_positions() if span[2] or span[3]]
    inside = (
        (body.lineno, body.col_offset) <= (line, column) and (last, end) <= (body.end_lineno, body.end_col_offset)
        for line, last, column, end in spans
    )
    return (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno) and any(inside)


def tree_of(function: Function) -> ast.FunctionDef | None:
    """A function's syntax tree, shared and not to be changed. None unless its file still holds the code it runs."""
    code = function.__code__
    nodes, codes = _parsed("".join(linecache.getlines(code.co_filename, function.__globals__)), code.co_filename)
    twins = [one for one in codes if one.co_firstlineno == code.co_firstlineno and _means(one) == _means(code)]
    found = [node for node in nodes if twins and _is_source_of(node, code)]
    if len(found) != 1:
        return None
    node = found[0]
    return as_definition(node, "unnamed") if isinstance(node, ast.Lambda) else node


def _means(code: types.CodeType) -> str:
    return repr(bytecode(code))


def as_definition(node: ast.Lambda, name: str) -> ast.FunctionDef:
    definition: Any = ast.parse(f"def {name}(): pass").body[0]
    definition.args, definition.body = node.args, [ast.copy_location(ast.Return(node.body), node.body)]
    return ast.copy_location(definition, node)
