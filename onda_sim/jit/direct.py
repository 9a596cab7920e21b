"""Translates a simple function straight from its syntax tree, several times quicker than numba's front end does.

numba's front end rebuilds the control flow from bytecode and then solves for the types, which takes tens of
milliseconds for the smallest function, and a program has hundreds. Nearly all are simple: no value is counted by
reference, and each variable keeps one type. One walk then finds the types. Each operation is still typed and emitted by
numba, so the two ways agree. A function that is not simple, or that has an error, is left to numba.
"""

import ast
import builtins
import enum
import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types

from . import library
from .declare import Function
from .dependencies import cells_of
from .numba_internals.extending import CompileResult, Kinds, NumbaError, Values, cgutils, items_of, type_of
from .numba_internals.operations import Operations
from .numba_internals.pipeline import LONGEST_UNROLLED, LeanCompiler
from .numba_internals.steps import Action, Step, call_step, watcher_of
from .source import BINARY, UNARY, is_python_number, tree_of

TREE = "_onda_tree"  # the attribute of a function that was made from a tree, and has no source
Emit = Callable[[], ir.Value]  # writes an expression's code
Perform = Callable[[], object]  # and a statement's
Store = Callable[[ir.Value], None]
_UNKNOWN = object()
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
}


class NotSimple(Exception):
    """The function needs numba's front end."""


class Typed(NamedTuple):
    """An expression. The walk finds its type, and `emit` writes its code once the function's own type is known."""

    kind: types.Type
    emit: Emit


def _reused(value: Typed) -> tuple[Typed, Typed]:
    """Two forms of a value that is needed twice: the first works it out, and the second only repeats it."""
    kept = []

    def first() -> ir.Value:
        kept.append(value.emit())
        return kept[-1]

    return Typed(value.kind, first), Typed(value.kind, lambda: kept[-1])


class _Expressions:
    builder: ir.IRBuilder

    def __init__(self, function: FunctionType, operations: Operations) -> None:
        self.code, self.operations, self.context = function.__code__, operations, operations.context
        self.scopes = cells_of(function), function.__globals__, vars(builtins)
        self.watcher = watcher_of(function)
        self.kinds: dict[str, types.Type] = {}
        self.slots: dict[str, ir.Value] = {}
        self.line = 0

    def show(self, step: Step | None) -> None:
        if self.watcher and step:
            self.watcher.watch(self.code, step, self.context, self.builder)

    def watched(self, value: Typed, step: Step | None) -> Typed:
        def emit() -> ir.Value:
            self.show(step)
            return value.emit()

        return Typed(value.kind, emit) if self.watcher else value

    def cast(self, value: Typed, kind: types.Type) -> ir.Value:
        return self.context.cast(self.builder, value.emit(), value.kind, kind)

    def merged(self, value: Typed, kind: types.Type) -> Typed:
        """A value on one of several paths, as the type that they have in common."""
        line = self.line

        def emit() -> ir.Value:
            given = value.emit()
            self.show(Step("merge", None, (value.kind,), (kind,), line, [lambda: given]))
            return self.context.cast(self.builder, given, value.kind, kind)

        return Typed(kind, emit)

    def common_kind(self, kinds: Sequence[types.Type]) -> types.Type:
        kind = self.operations.typing.unify_types(*map(types.unliteral, kinds))
        if kind is None or isinstance(kind, types.Optional):
            raise NotSimple
        return kind

    def static(self, node: ast.expr) -> object:
        """The value of a literal, a global, or a member of a module or an enum."""
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name) and node.id not in self.code.co_varnames:
            return next((scope[node.id] for scope in self.scopes if node.id in scope), _UNKNOWN)
        if isinstance(node, ast.Attribute) and isinstance(owner := self.static(node.value), _NAMESPACES):
            return getattr(owner, node.attr, _UNKNOWN)
        if isinstance(node, ast.UnaryOp) and type(node.op) in UNARY:
            value = self.static(node.operand)
            return UNARY[type(node.op)](value) if is_python_number(value) else _UNKNOWN
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
            base, exponent = self.static(node.left), self.static(node.right)
            return base**exponent if is_python_number(base) and is_python_number(exponent) else _UNKNOWN
        return _UNKNOWN

    def constant(self, value: object) -> Typed:
        value = int(value) if isinstance(value, enum.IntEnum) else value
        kind = self.operations.type_of_constant(value)
        return Typed(kind, lambda: self.context.get_constant_generic(self.builder, kind, value))

    def expression(self, node: ast.expr) -> Typed:
        if (known := self.static(node)) is not _UNKNOWN:
            value = self.constant(known)
        else:
            self.line = node.lineno
            value = self.visitor(node)(node)
        if not self.operations.is_simple(value.kind, may_be_array=not isinstance(node, ast.Call)):
            raise NotSimple
        return value

    def visitor(self, node: ast.AST) -> Callable[[Any], Any]:
        if not hasattr(self, f"visit_{type(node).__name__}"):
            raise NotSimple
        return getattr(self, f"visit_{type(node).__name__}")

    def apply(self, function: Function | str, *args: Typed, action: Action | None = None) -> Typed:
        """Apply an operator, or one of numba's own steps such as "getiter"."""
        callee = function if isinstance(function, str) else self.operations.type_of_constant(function)
        given = tuple(one.kind for one in args)
        signature = self.operations.signature(callee, given, ())

        def emit() -> ir.Value:
            values = [one.emit() for one in args]
            loads = [functools.partial(lambda value: value, one) for one in values]
            self.show(action and Step(action, function, given, signature.args, self.line, loads))
            taken = map(functools.partial(self.context.cast, self.builder), values, given, signature.args)
            return self.operations.call(self.builder, callee, signature, [*taken])

        return Typed(signature.return_type, emit)

    def truth(self, value: Typed) -> Typed:
        if value.kind == types.boolean:
            return value
        if self.watcher and isinstance(value.kind, types.Optional):
            raise NotSimple
        return self.apply(bool, value)

    def condition(self, node: ast.expr) -> Typed:
        """The truth of an expression. For that, the sides of `and` and `or` need no type in common."""
        if isinstance(node, ast.BoolOp):
            return self.short_circuit([self.condition(one) for one in node.values], isinstance(node.op, ast.And))
        return self.truth(self.expression(node))

    def choice(self, test: Typed, if_true: Typed, if_false: Typed) -> Typed:
        kind = self.common_kind([if_true.kind, if_false.kind])
        sides = self.merged(if_true, kind), self.merged(if_false, kind)

        def emit() -> ir.Value:
            arrivals = []
            with self.builder.if_else(test.emit()) as branches:
                for branch, side in zip(branches, sides, strict=True):
                    with branch:
                        arrivals.append((side.emit(), self.builder.block))
            result = self.builder.phi(type_of(arrivals[0][0]))
            for arrival in arrivals:
                result.add_incoming(*arrival)
            return result

        return Typed(kind, emit)

    def short_circuit(self, values: Sequence[Typed], is_and: bool) -> Typed:
        if len(values) == 1:
            return values[0]
        (first, again), rest = _reused(values[0]), self.short_circuit(values[1:], is_and)
        return self.choice(self.truth(first), rest, again) if is_and else self.choice(self.truth(first), again, rest)

    def item(self, items: Emit, kinds: Kinds, index: int) -> Typed:
        if not -len(kinds) <= index < len(kinds):
            raise NotSimple
        return Typed(kinds[index], lambda: self.builder.extract_value(items(), index % len(kinds)))

    def variable(self, name: str, kind: types.Type) -> Store:
        """What stores a value in a variable, which has to keep its first type."""
        held = self.kinds.setdefault(name, types.unliteral(kind))
        if held != types.unliteral(kind):
            raise NotSimple
        return lambda value: self.builder.store(self.context.cast(self.builder, value, kind, held), self.slots[name])

    def visit_Name(self, node: ast.Name) -> Typed:
        if node.id not in self.kinds:
            raise NotSimple
        return Typed(self.kinds[node.id], lambda: self.builder.load(self.slots[node.id]))

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Typed:
        value = self.expression(node.value)
        store = self.variable(node.target.id, value.kind)

        def emit() -> ir.Value:
            store(result := value.emit())
            return result

        return Typed(value.kind, emit)

    def visit_Tuple(self, node: ast.Tuple) -> Typed:
        items = [self.expression(one) for one in node.elts]
        kind = types.BaseTuple.from_types([types.unliteral(one.kind) for one in items])
        return Typed(kind, lambda: self.context.make_tuple(self.builder, kind, [*map(self.cast, items, kind)]))

    def visit_Attribute(self, node: ast.Attribute) -> Typed:
        return self.attribute(self.expression(node.value), node.attr)

    def attribute(self, owner: Typed, name: str) -> Typed:
        kind = self.operations.attribute_type(owner.kind, name)
        value = Typed(kind, lambda: self.operations.attribute(self.builder, owner.kind, owner.emit(), name, kind))
        return self.watched(value, Step("attribute", name, (owner.kind,), (), self.line))

    def visit_Subscript(self, node: ast.Subscript) -> Typed:
        return self.subscript(self.expression(node.value), self.expression(node.slice))

    def subscript(self, owner: Typed, index: Typed) -> Typed:
        if isinstance(owner.kind, types.BaseTuple) and isinstance(index.kind, types.IntegerLiteral):
            return self.item(owner.emit, items_of(owner.kind), index.kind.literal_value)
        return self.apply(operator.getitem, owner, index, action="get")

    def visit_BinOp(self, node: ast.BinOp) -> Typed:
        return self.apply(BINARY[type(node.op)], self.expression(node.left), self.expression(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Typed:
        if isinstance(node.op, ast.Not):
            test = self.condition(node.operand)
            return Typed(types.boolean, lambda: self.builder.not_(test.emit()))
        return self.apply(UNARY[type(node.op)], self.expression(node.operand))

    def visit_BoolOp(self, node: ast.BoolOp) -> Typed:
        return self.short_circuit([self.expression(one) for one in node.values], isinstance(node.op, ast.And))

    def visit_IfExp(self, node: ast.IfExp) -> Typed:
        return self.choice(self.condition(node.test), self.expression(node.body), self.expression(node.orelse))

    def visit_Compare(self, node: ast.Compare) -> Typed:
        left, tests = self.expression(node.left), []
        for test, side in zip(node.ops, node.comparators, strict=True):
            right, again = _reused(self.expression(side))
            tests.append(self.comparison(test, left, right))
            left = again
        return self.short_circuit(tests, is_and=True)

    def comparison(self, test: ast.cmpop, left: Typed, right: Typed) -> Typed:
        if type(test) in _COMPARISONS:
            return self.apply(_COMPARISONS[type(test)], left, right, action="compare")
        first, again = _reused(left)
        found = self.truth(self.apply(operator.contains, right, again, action="compare"))

        def emit() -> ir.Value:
            first.emit()  # Python works out the left side first
            return found.emit() if isinstance(test, ast.In) else self.builder.not_(found.emit())

        return Typed(types.boolean, emit)

    def visit_Call(self, node: ast.Call) -> Typed:
        if (function := self.static(node.func)) is not _UNKNOWN:
            callee = Typed(self.operations.type_of_constant(function), self.context.get_dummy_value)
        elif isinstance(node.func, ast.Attribute):
            callee = self.attribute(self.expression(node.func.value), node.func.attr)
        else:
            raise NotSimple
        args = [self.expression(one) for one in (*node.args, *(word.value for word in node.keywords))]
        given, names = tuple(one.kind for one in args), tuple(str(word.arg) for word in node.keywords)
        signature = self.operations.signature(callee.kind, given, names)

        def emit() -> ir.Value:
            receiver = callee.emit()
            values = self.operations.arguments(self.builder, signature, [(one.emit(), one.kind) for one in args], names)
            values = [receiver, *values] if signature.recvr else values
            return self.operations.call(self.builder, callee.kind, signature, values)

        step = call_step(callee.kind, given, signature.args[: len(node.args)], node.lineno)
        return self.watched(Typed(signature.return_type, emit), step)


class _Loop(NamedTuple):
    """Where `continue` and `break` go."""

    next_turn: ir.Block
    end: ir.Block


class _Function(_Expressions):
    """Translates a function's statements. Each one's visitor returns what emits it."""

    returns: types.Type

    def translate(self, node: ast.FunctionDef, arg_kinds: Sequence[types.Type]) -> library.Translated:
        names = self.code.co_varnames[: len(arg_kinds)]
        if node.args.vararg or node.args.kwarg or self.code.co_cellvars:
            raise NotSimple
        self.results: list[types.Type] = []
        self.loops: list[_Loop] = []
        self.reachable, self.breaks = True, False
        parameters = [*map(self.parameter, names, arg_kinds)]
        body = self.block([*node.body, ast.Return(None, lineno=node.end_lineno or node.lineno)])
        self.returns = self.common_kind(self.results or [types.none])
        if not self.operations.is_simple(self.returns, may_be_array=False):
            raise NotSimple

        def emit(builder: ir.IRBuilder, values: Values) -> None:
            self.builder = builder
            with builder.goto_entry_block():
                for name, kind in self.kinds.items():
                    self.slots[name] = builder.alloca(self.context.get_value_type(kind))
            for store, value in zip(parameters, values, strict=True):
                store(value)
            body()
            if not builder.block.is_terminated:
                builder.unreachable()

        return self.operations.define(self.returns, emit)

    def parameter(self, name: str, kind: types.Type) -> Store:
        default = self.constant(kind.value) if isinstance(kind, types.Omitted) else None
        if not self.operations.is_simple(default.kind if default else kind, may_be_array=True):
            raise NotSimple
        store = self.variable(name, default.kind if default else kind)
        return (lambda _: store(default.emit())) if default else store

    def block(self, statements: Sequence[ast.stmt]) -> Perform:
        parts = []
        for node in statements:
            is_idle = isinstance(node, ast.Pass) or isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if self.reachable and not is_idle:
                self.line = node.lineno
                parts.append(self.visitor(node)(node))
        return lambda: [part() for part in parts]

    def go_to(self, block: ir.Block) -> None:
        if not self.builder.block.is_terminated:
            self.builder.branch(block)

    def target(self, node: ast.expr, kind: types.Type) -> Store:
        if isinstance(node, ast.Name):
            return self.variable(node.id, kind)
        if isinstance(node, ast.Attribute):
            return self.field(self.expression(node.value), node.attr, kind)
        if isinstance(node, ast.Subscript):
            return self.element(self.expression(node.value), self.expression(node.slice), kind)
        if not (isinstance(node, ast.Tuple) and isinstance(kind, types.BaseTuple) and len(kind) == len(node.elts)):
            raise NotSimple
        stores = [*map(self.target, node.elts, items_of(kind))]

        def unpack(items: ir.Value) -> None:
            for store, value in zip(stores, cgutils.unpack_tuple(self.builder, items, len(stores)), strict=True):
                store(value)

        return unpack

    def field(self, owner: Typed, name: str, kind: types.Type) -> Store:
        setter = self.operations.setter(owner.kind, name, types.unliteral(kind))
        return lambda value: setter(self.builder, owner.emit(), value)

    def element(self, owner: Typed, index: Typed, kind: types.Type) -> Store:
        given: list[ir.Value] = []
        setting = self.apply(operator.setitem, owner, index, Typed(kind, given.pop), action="set")

        def store(value: ir.Value) -> None:
            given.append(value)
            setting.emit()

        return store

    def visit_Assign(self, node: ast.Assign) -> Perform:
        value = self.expression(node.value)
        stores = [self.target(one, value.kind) for one in node.targets]

        def emit() -> None:
            result = value.emit()
            for store in stores:
                store(result)

        return emit

    def visit_AugAssign(self, node: ast.AugAssign) -> Perform:
        """Translate `a += b` as `a = a + b`, since no simple value changes in place."""
        target = node.target
        if isinstance(target, ast.Name):
            old, storing = self.visit_Name(target), functools.partial(self.variable, target.id)
        elif isinstance(target, ast.Attribute):
            owner, again = _reused(self.expression(target.value))
            old, storing = self.attribute(owner, target.attr), functools.partial(self.field, again, target.attr)
        else:
            owner, again = _reused(self.expression(target.value))
            index, same = _reused(self.expression(target.slice))
            old, storing = self.subscript(owner, index), functools.partial(self.element, again, same)
        new = self.apply(BINARY[type(node.op)], old, self.expression(node.value))
        store = storing(new.kind)
        return lambda: store(new.emit())

    def visit_Expr(self, node: ast.Expr) -> Perform:
        return self.expression(node.value).emit

    def visit_Return(self, node: ast.Return) -> Perform:
        value = self.expression(node.value) if node.value else self.constant(None)
        self.results.append(value.kind)
        self.reachable = False

        def emit() -> None:
            self.line = node.lineno
            result = self.context.get_return_value(self.builder, self.returns, self.merged(value, self.returns).emit())
            self.context.call_conv.return_value(self.builder, result)

        return emit

    def visit_Raise(self, node: ast.Raise) -> Perform:
        """Stop with an error. Which exception it was is never read: Python is asked the same again."""
        self.reachable = False
        return lambda: self.context.call_conv.return_exc(self.builder)

    def visit_If(self, node: ast.If) -> Perform:
        test, body = self.condition(node.test), self.block(node.body)
        after_body, self.reachable = self.reachable, True
        otherwise = self.block(node.orelse)
        self.reachable |= after_body

        def emit() -> None:
            with self.builder.if_else(test.emit()) as branches:
                for branch, statements in zip(branches, (body, otherwise), strict=True):
                    with branch:
                        statements()

        return emit

    def visit_Break(self, node: ast.Break) -> Perform:
        self.reachable, self.breaks = False, True
        return lambda: self.go_to(self.loops[-1].end)

    def visit_Continue(self, node: ast.Continue) -> Perform:
        self.reachable = False
        return lambda: self.go_to(self.loops[-1].next_turn)

    def loop_body(self, node: ast.For | ast.While, endless: bool = False) -> Perform:
        if node.orelse:
            raise NotSimple
        outer_breaks, self.breaks = self.breaks, False
        body = self.block(node.body)
        self.reachable, self.breaks = self.breaks or not endless, outer_breaks
        return body

    @contextmanager
    def inside(self, loop: _Loop) -> Iterator[None]:
        self.loops.append(loop)
        yield
        self.go_to(self.loops.pop().next_turn)

    def repeat(self, test: Emit, body: Perform) -> None:
        start, turn, end = (self.builder.append_basic_block() for _ in range(3))
        self.go_to(start)
        self.builder.position_at_end(start)
        self.builder.cbranch(test(), turn, end)
        self.builder.position_at_end(turn)
        with self.inside(_Loop(start, end)):
            body()
        self.builder.position_at_end(end)

    def visit_While(self, node: ast.While) -> Perform:
        test = self.condition(node.test)
        body = self.loop_body(node, endless=self.static(node.test) is True)
        return lambda: self.repeat(test.emit, body)

    def visit_For(self, node: ast.For) -> Perform:
        items = self.expression(node.iter)
        if isinstance(items.kind, types.UniTuple) and len(items.kind) <= LONGEST_UNROLLED:
            return self.unrolled(node, items.emit, items.kind)
        start, cursor = _reused(self.apply("getiter", items))
        advance, pair = _reused(self.apply("iternext", cursor))
        if not self.operations.is_simple(start.kind, may_be_array=False) or not isinstance(pair.kind, types.Pair):
            raise NotSimple
        store, body = self.target(node.target, pair.kind.first_type), self.loop_body(node)

        def turn() -> None:
            store(self.context.pair_first(self.builder, pair.emit(), pair.kind))
            body()

        def emit() -> None:
            start.emit()
            self.repeat(lambda: self.context.pair_second(self.builder, advance.emit(), pair.kind), turn)

        return emit

    def unrolled(self, node: ast.For, items: Emit, kind: types.UniTuple) -> Perform:
        store, body = self.target(node.target, kind.dtype), self.loop_body(node)

        def emit() -> None:
            end = self.builder.append_basic_block()
            for value in cgutils.unpack_tuple(self.builder, items(), len(kind)):
                next_turn = self.builder.append_basic_block()
                with self.inside(_Loop(next_turn, end)):
                    store(value)
                    body()
                self.builder.position_at_end(next_turn)
            self.go_to(end)
            self.builder.position_at_end(end)

        return emit


_NAMESPACES = ModuleType | enum.EnumMeta | enum.IntEnum


def _translated(function: FunctionType, operations: Operations, kinds: Sequence[types.Type]) -> library.Translated:
    node = getattr(function, TREE, None) if watcher_of(function) else tree_of(function)
    if node is None:
        raise NotSimple
    return _Function(function, operations).translate(node, kinds)


class DirectCompiler(LeanCompiler):
    def translated(self, function: FunctionType) -> CompileResult:
        key = library.key_of(function, tuple(self.state.args), self.state.flags.summary())
        with suppress(NotSimple, NumbaError, NotImplementedError), Operations(self.state, function) as operations:
            found = library.find(key) if key else None
            if found is None:
                found = _translated(function, operations, self.state.args)
                if key:
                    library.keep(key, found)
            return operations.adopt(found)
        return super().translated(function)
