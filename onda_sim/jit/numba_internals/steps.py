"""Describes each step of users' code, with the types that numba found, to those who judge it."""

import functools
from collections.abc import Callable, Sequence
from types import CodeType, FunctionType
from typing import Any, Literal, NamedTuple, Protocol

from llvmlite import ir
from numba.core import ir as nodes
from numba.core import types
from numba.core.cpu import CPUContext as Context
from numba.core.extending import _Intrinsic as Intrinsic
from numba.core.lowering import Lower

from .extending import Kinds

WATCHER = "_onda_watcher"
Action = Literal["merge", "attribute", "method", "call", "recursion", "compare", "truth", "get", "set"]


class Step(NamedTuple):
    """An operation, the types that it is given, and those that numba converts them to."""

    action: Action
    subject: Any  # the attribute's name, the function, or the method's owner
    given: Kinds
    taken: Kinds
    line: int
    loads: Sequence[Callable[[], ir.Value]] = ()  # of what is merged or compared


class Watcher(Protocol):
    """Judges users' code while it is translated."""

    def watch(self, code: CodeType, step: Step, context: Context, builder: ir.IRBuilder) -> None: ...
    def note_result(self, code: CodeType, error: Exception | None) -> None: ...


def watcher_of(function: FunctionType) -> Watcher | None:
    return function.__globals__.get(WATCHER)


def call_step(callee: types.Type, given: Kinds, taken: Kinds, line: int) -> Step | None:
    if isinstance(callee, types.RecursiveCall):
        return Step("recursion", None, given, taken, line)
    if isinstance(callee, types.BoundFunction):
        return Step("method", callee.this, given, taken, line)
    function = getattr(callee, "typing_key", None)
    return None if isinstance(function, Intrinsic) else Step("call", function, given, taken, line)


def step_of(lowering: Lower, statement: nodes.Inst) -> Step | None:
    def step(action: Action, subject: object, given: list[nodes.Var], taken: Sequence[types.Type] = ()) -> Step:
        loads = [functools.partial(lowering.loadvar, one.name) for one in given]
        return Step(action, subject, tuple(lowering.typeof(one.name) for one in given), tuple(taken), line, loads)

    def merge(given: list[nodes.Var], taken: types.Type) -> Step:
        return step("merge", None, given, [taken] * len(given))

    value: Any = getattr(statement, "value", None)
    line = vars(statement)["loc"].line
    if isinstance(statement, nodes.SetItem | nodes.StaticSetItem):
        return step("set", None, [statement.target, getattr(statement, "index_var", statement.index), value])
    if not isinstance(statement, nodes.Assign):
        return None
    result, kind = lowering.typeof(statement.target.name), value.op if isinstance(value, nodes.Expr) else ""
    if isinstance(value, nodes.Var) or kind == "cast":
        return merge([value.value if kind else value], result)
    if kind == "build_list" and isinstance(result, types.List):
        return merge(value.items, result.dtype)
    if kind == "getattr":
        return step("attribute", value.attr, [value.value])
    if kind == "getitem" or kind == "static_getitem" and value.index_var:
        return step("get", None, [value.value, value.index if kind == "getitem" else value.index_var])
    if kind in ("binop", "unary"):
        given = [value.lhs, value.rhs] if kind == "binop" else [value.value]
        return step("compare" if kind == "binop" else "truth", value.fn, given, lowering.fndesc.calltypes[value].args)
    if kind != "call":
        return None
    kinds = tuple(lowering.typeof(one.name) for one in [*value.args, *dict(value.kws).values()])
    taken = lowering.fndesc.calltypes[value].args[: len(value.args)]
    return call_step(lowering.typeof(value.func.name), kinds, taken, line)
