"""Rewrites a user's function into the plain loops and checked arithmetic that numba translates faithfully.

Only syntax with a `visit_` method here is compiled. Comprehensions, inner functions and `idioms` become functions of
their own, which get the variables that they read as arguments.
"""

import ast
import builtins
import collections
import contextlib
import enum
import functools
import math
import operator
import types
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from ..errors import OndaError
from . import arithmetic, idioms, syntax
from .constants import as_dtype, is_among
from .declare import GLOSSARY, VALUE_CLASSES
from .dependencies import cells_of, unwrap
from .places import MAX_DEPTH, Fault
from .syntax import assignments, free_names, statement
from .trust import Doubt

OURS = "_onda_"  # starts every name that the rewriting adds
DEPTH = f"{OURS}depth"
_UNKNOWN = object()
_BINARY = {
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
_UNARY = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert}
_FOR_TEMPLATES = {f"{OURS}len": len, f"{OURS}rounding_error": arithmetic.rounding_error}
HINTS = {
    "Import": "Move the import to the top of the file.",
    "ImportFrom": "Move the import to the top of the file.",
    "Global": "Compiled code cannot change a global.",
    "Nonlocal": "Compiled code cannot change a variable of an outer function.",
    "Try": "Compiled code cannot catch an exception. Test for the case with `if`.",
    "GeneratorExp": "A generator compiles only inside sum, min, max, any, all, next, sorted or list.",
    "Set": "A set compiles only after `in`, or inside len or sorted. Use a list.",
    "SetComp": "A set compiles only after `in`, or inside len or sorted. Use a list.",
    "Dict": "A dict compiles only if its keys are constants, and it is set once and never changed.",
    "DictComp": "A dict compiles only if its keys are constants, and it is set once and never changed.",
    "Lambda": "A lambda compiles only as `key=`, or under a name of its own.",
    "Yield": "Return a list in place of `yield`.",
    "JoinedStr": "Compiled code cannot build text.",
}
_binary = functools.cache(arithmetic.binary)


class Module(Protocol):
    """What the functions of one program share."""

    beside_numpy: bool

    def name_for(self, value: Any) -> str: ...
    def constant(self, value: Any, in_recursion: bool) -> Any: ...
    def define(self, definition: ast.FunctionDef, file: str, recursive: bool) -> Any: ...
    def recursive_twin(self, function: Any) -> Any: ...
    def place(self, file: str, line: int) -> int: ...
    def refuse(self, file: str, line: int, hint: str) -> None: ...
    def is_refused(self, file: str, line: int) -> bool: ...
    def is_incomplete(self, function: Any) -> bool: ...


class _Refused(Doubt):
    def __init__(self, node: Any, hint: str) -> None:
        super().__init__(hint)
        self.line = node.lineno


class Rewriter:
    """Rewrites one function. A refused statement is left out, so that one pass finds every obstacle."""

    def __init__(self, module: Module, function: Any, node: ast.FunctionDef, outer: "Rewriter | None" = None) -> None:
        self.module, self.function, self.node = module, function, node
        self.file: str = function.__code__.co_filename
        self.assigned = collections.Counter(assignments(node))
        self.bound = set(assignments(node.args))  # variables that surely have a value at this point
        self.flagged: set[str] = set()  # those that are read where they may have none
        self.spoilt: set[str] = set()  # those that a refused statement assigns
        self.incomplete = False
        self.is_outermost = outer is None
        self.dicts: dict[str, tuple[Any, ...]] = dict(outer.dicts) if outer else {}  # a local one becomes its values
        self.inner: dict[str, tuple[Any, list[str]]] = dict(outer.inner) if outer else {}

    def rewritten(self) -> ast.FunctionDef:
        node = self.node
        if node.args.vararg or node.args.kwarg:
            self.module.refuse(self.file, node.lineno, "A compiled function takes no *args or **kwargs.")
        node.decorator_list, node.returns = [], None
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        body = self.block(node.body)
        flags = [statement(f"{OURS}has_{name} = False", node) for name in sorted(self.flagged)]
        if self.is_outermost and DEPTH in self.assigned:
            flags.append(ast.Expr(self.require(node, statement(f"{DEPTH} < {MAX_DEPTH}", node).value, Fault.DEPTH)))
        node.body = flags + _SetFlags(self.flagged).visit(ast.Module(body, [])).body
        return ast.fix_missing_locations(node)

    # Building blocks

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.expr) and (value := self.static(node)) is not _UNKNOWN:
            return self.constant(value, node)
        method = getattr(self, f"visit_{type(node).__name__}", None)
        if method is None:
            raise _Refused(node, HINTS.get(type(node).__name__, "This kind of Python is not compiled."))
        result = method(node)
        return result if isinstance(result, list) else ast.copy_location(result, node)

    def constant(self, value: Any, node: ast.AST) -> ast.expr:
        try:
            value = self.module.constant(value, DEPTH in self.assigned)
        except Doubt as doubt:
            raise _Refused(node, str(doubt)) from None
        literal = value is None or type(value) in (bool, int, float, str)
        return ast.copy_location(ast.Constant(value) if literal else self.named(value), node)

    def named(self, value: Any) -> ast.Name:
        return ast.Name(self.module.name_for(value), ast.Load())

    def checked(self, function: Any, node: Any, *args: ast.expr) -> ast.expr:
        place = ast.Constant(self.module.place(self.file, node.lineno))
        return ast.copy_location(ast.Call(self.named(function), [place, *args], []), node)

    def require(self, node: Any, condition: ast.expr, fault: Fault) -> ast.expr:
        return self.checked(arithmetic.require, node, condition, ast.Constant(int(fault)))

    def fresh(self, name: str = "") -> str:
        return f"{self.module.name_for(object())}_{name.removeprefix(OURS)}"

    @contextlib.contextmanager
    def perhaps(self) -> Iterator[None]:
        """For code that may not run."""
        before = set(self.bound)
        yield
        self.bound = before

    # What is known before the function runs

    def static(self, node: Any) -> Any:
        """The value of a global, of a literal, or of simple expressions over them."""
        if hasattr(node, "known"):
            return node.known[0]
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name):
            return _UNKNOWN if node.id in self.assigned or node.id in self.inner else self.global_named(node)
        if isinstance(node, ast.Attribute):
            owner = self.static(node.value)
            is_member = isinstance(owner, enum.Enum) and node.attr in ("value", "name")
            is_field = isinstance(owner, tuple) and node.attr in getattr(owner, "_fields", ())
            if is_member or is_field or isinstance(owner, types.ModuleType | enum.EnumMeta):
                if not hasattr(owner, node.attr):
                    raise _Refused(node, f"There is no {ast.unparse(node)}.")
                return getattr(owner, node.attr)
            return _UNKNOWN
        with contextlib.suppress(
            ArithmeticError, LookupError, TypeError, ValueError, OndaError
        ):  # left to fail when it runs
            return self.folded(node)
        return _UNKNOWN

    def folded(self, node: Any) -> Any:
        if isinstance(node, ast.Subscript):
            owner, index = self.static(node.value), self.static(node.slice)
            is_table = isinstance(owner, tuple) or type(owner) in (list, dict, types.MappingProxyType)
            return owner[index] if is_table and index is not _UNKNOWN else _UNKNOWN
        if isinstance(node, ast.Tuple):
            items = tuple(map(self.static, node.elts))
            return _UNKNOWN if is_among(_UNKNOWN, items) else items
        if isinstance(node, ast.Call) and is_among(kind := self.static(node.func), (float, *VALUE_CLASSES)):
            args = [*map(self.static, node.args)]
            return _UNKNOWN if node.keywords or is_among(_UNKNOWN, args) else kind(*args)
        if isinstance(node, ast.UnaryOp) and type(node.op) in _UNARY:
            value = self.static(node.operand)
            return _UNARY[type(node.op)](value) if _is_python_number(value) else _UNKNOWN
        if isinstance(node, ast.BinOp) and _is_python_number(right := self.static(node.right)):
            left, grows = self.static(node.left), isinstance(node.op, ast.Pow | ast.LShift)
            if _is_python_number(left) and not (grows and right > 1000):
                return _BINARY[type(node.op)](left, right)
        return _UNKNOWN

    def global_named(self, node: ast.Name) -> Any:
        for scope in (_FOR_TEMPLATES, cells_of(self.function), self.function.__globals__, vars(builtins)):
            if node.id in scope:
                return scope[node.id]
        raise _Refused(node, f"The name '{node.id}' is not defined.")

    # Statements

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        done: list[ast.stmt] = []
        for node in statements:
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue
            try:
                result = self.visit(node) if self.is_sound(node) else self.left_out(node)
            except _Refused as refused:
                self.module.refuse(self.file, refused.line, str(refused))
                result = self.left_out(node)
            done += result if isinstance(result, list) else [result]
        return done or [ast.Pass()]

    def is_sound(self, node: Any) -> bool:
        """Whether a statement's own lines are free of what was refused before."""
        head = next((getattr(node, part) for part in ("test", "iter", "subject") if hasattr(node, part)), node)
        lines = range(node.lineno, head.end_lineno + 1)
        if any(self.module.is_refused(self.file, line) for line in lines) and self.is_outermost:
            return False
        names = [one for one in ast.walk(head) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Load)]
        return not {one.id for one in names} & self.spoilt

    def left_out(self, node: Any) -> list[ast.stmt]:
        """Stands in for a refused statement. The statements inside it are still looked at."""
        self.incomplete = True
        blocks = [getattr(node, part, []) for part in ("body", "orelse", "finalbody")]
        inside = [] if isinstance(node, ast.FunctionDef | ast.ClassDef) else [one for block in blocks for one in block]
        self.spoilt |= set(assignments(ast.Module([node], []))) - set(assignments(ast.Module(inside, [])))
        if not inside:
            return []
        loop = statement(f"while {OURS}len((1,)): pass", node)
        loop.test.func = self.named(len)
        with self.perhaps():
            loop.body = [*self.block(inside), ast.Break()]
        return [loop]

    def target(self, node: Any) -> ast.expr:
        if isinstance(node, ast.Name):
            self.bound.add(node.id)
        elif isinstance(node, ast.Tuple | ast.List):
            node.elts = [self.target(one) for one in node.elts]
        elif isinstance(node, ast.Subscript):
            if self.static(node.value) is not _UNKNOWN:
                raise _Refused(node, "Compiled code cannot change a global.")
            node.value, node.slice = self.visit(node.value), self.visit(node.slice)
        else:
            raise _Refused(node, "Compiled code assigns only to variables and to items of its own lists and arrays.")
        return node

    def visit_Assign(self, node: ast.Assign) -> Any:
        first = node.targets[0]
        if len(node.targets) == 1 and isinstance(first, ast.Name) and self.assigned[first.id] == 1:
            if isinstance(node.value, ast.Lambda):
                return self.visit_FunctionDef(syntax.as_definition(node.value, first.id))
            if table := self.mapping(node.value):
                self.dicts[first.id], node.value = table
        node.value = self.visit(node.value)
        node.targets = [self.target(one) for one in node.targets]
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value), node)) if node.value else []

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        target, first = node.target, []
        if isinstance(target, ast.Subscript):
            if self.static(target.value) is not _UNKNOWN:
                raise _Refused(node, "Compiled code cannot change a global.")
            owner, index = self.fresh(), self.fresh()
            key = self.visit(target.slice)
            first = [statement(f"{owner}, {index} = A, B", node, A=self.visit(target.value), B=key)]
            old, target = (statement(text, node) for text in (f"{owner}[{index}]", f"{owner}[{index}] = 0"))
            old, target = old.value, target.targets[0]
        elif isinstance(target, ast.Name):
            old = self.visit(ast.copy_location(ast.Name(target.id, ast.Load()), node))
        else:
            self.target(target)
        operate = _binary(_BINARY[type(node.op)], True, self.module.beside_numpy)
        return [
            *first,
            ast.copy_location(ast.Assign([target], self.checked(operate, node, old, self.visit(node.value))), node),
        ]

    def visit_Expr(self, node: ast.Expr) -> Any:
        call = node.value
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "sort":
            if isinstance(call.func.value, ast.Name) and not call.args:
                items, call.args = call.func.value, [call.func.value]
                in_order = ast.copy_location(self.consume("sorted", call), node)
                store = self.target(statement(f"{items.id}[:] = 0", node).targets[0])
                return ast.Assign([store], in_order)
        return ast.Expr(self.visit(call))

    def visit_Return(self, node: ast.Return) -> Any:
        node.value = node.value and self.visit(node.value)
        return self.jump(node)

    def jump(self, node: ast.stmt) -> ast.stmt:
        self.bound = set(self.assigned)  # nothing follows, so this path puts no variable in doubt
        return node

    visit_Break = visit_Continue = jump

    def visit_Pass(self, node: ast.Pass) -> Any:
        return node

    def visit_Raise(self, node: ast.Raise) -> Any:
        """Python tells the story, when it is asked the same again."""
        stop = self.require(node, ast.Constant(False), Fault.RAISED)
        return [ast.Expr(stop), self.jump(statement("raise ERROR", node, ERROR=self.named(RuntimeError)))]

    def visit_Assert(self, node: ast.Assert) -> Any:
        return self.visit(statement("if not TEST: raise", node, TEST=node.test)) if __debug__ else []

    def visit_If(self, node: ast.If) -> Any:
        node.test = self.visit(node.test)
        with self.perhaps():
            node.body, after_body = self.block(node.body), self.bound
        node.orelse = self.block(node.orelse)
        self.bound &= after_body
        return node

    def visit_While(self, node: ast.While) -> Any:
        node.test = self.visit(node.test)
        return self.loop(node)

    def visit_For(self, node: ast.For) -> Any:
        node.iter = self.items(node.iter)
        return self.loop(node)

    def loop(self, node: ast.For | ast.While) -> ast.stmt:
        with self.perhaps():
            if isinstance(node, ast.For):
                node.target = self.target(node.target)
            node.body = self.block(node.body)
        with self.perhaps():
            node.orelse = self.block(node.orelse) if node.orelse else []
        return node

    def visit_Match(self, node: ast.Match) -> Any:
        subject, chain = self.fresh(), list[ast.stmt]()
        self.assigned[subject] = 1
        for case in reversed(node.cases):
            options = case.pattern.patterns if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
            tests = [self.matches(subject, option) for option in options]
            test = tests[0] if len(tests) == 1 else ast.BoolOp(ast.Or(), tests)
            test = ast.BoolOp(ast.And(), [test, case.guard]) if case.guard else test
            chain = [ast.copy_location(ast.If(test, case.body, chain), case.pattern)]
        start = statement(f"{subject} = VALUE", node.subject, VALUE=node.subject)
        return self.block([start, *map(ast.fix_missing_locations, chain)])

    def matches(self, subject: str, pattern: ast.pattern) -> ast.expr:
        if isinstance(pattern, ast.MatchValue):
            return statement(f"{subject} == VALUE", pattern, VALUE=pattern.value).value
        if isinstance(pattern, ast.MatchAs) and not pattern.name:
            return statement("True", pattern).value
        raise _Refused(pattern, "Compiled, `case` takes only values and `_`.")

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        plain = not (node.decorator_list or node.args.defaults or node.args.kwonlyargs)
        if not plain or self.assigned[node.name] > 1 or node.name in free_names(node):
            raise _Refused(node, "Move this function to the top of the file.")
        self.inner[node.name] = self.lifted(node)
        return []

    def lifted(self, node: ast.FunctionDef) -> tuple[Any, list[str]]:
        """An inner function as one of its own, and the variables to pass it first."""
        reads = free_names(node) | {DEPTH}
        reads |= {name for called in reads & set(self.inner) for name in self.inner[called][1]}
        own, passed = set(assignments(node)), sorted(reads & set(self.assigned) - set(self.inner))
        if own & {*passed, *self.inner}:
            raise _Refused(node, "Move this function to the top of the file.")
        node.args.posonlyargs[:0] = [ast.copy_location(ast.arg(name), node) for name in passed]
        rewriter = Rewriter(self.module, self.function, node, self)
        rewriter.dicts = {name: keys for name, keys in self.dicts.items() if name not in own}
        definition = rewriter.rewritten()
        if rewriter.incomplete:
            raise _Refused(node, "")  # its own line is on the list already
        return self.module.define(definition, self.file, DEPTH in self.assigned), passed

    def call_lifted(self, lifted: tuple[Any, list[str]], node: Any, args: Iterable[ast.expr] = ()) -> ast.Call:
        passed = [self.variable(ast.copy_location(ast.Name(name, ast.Load()), node)) for name in lifted[1]]
        return ast.copy_location(ast.Call(self.named(lifted[0]), [*passed, *args], []), node)

    # Expressions

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.inner:
            raise _Refused(node, "An inner function compiles only where it is called, or as `key=`.")
        if node.id in self.dicts and not hasattr(node, "as_values"):
            raise _Refused(node, HINTS["Dict"])
        return self.variable(node)

    def variable(self, node: ast.Name) -> ast.expr:
        if node.id in self.bound or node.id.startswith(OURS):
            return node
        self.flagged.add(node.id)
        check = self.require(node, ast.Name(f"{OURS}has_{node.id}", ast.Load()), Fault.UNBOUND)
        return statement(f"(CHECK, {node.id})[1]", node, CHECK=check).value

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        node.value = self.visit(node.value)
        self.bound.add(node.target.id)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        node.value = self.visit(node.value)
        return node

    def visit_Tuple(self, node: ast.Tuple | ast.List) -> ast.expr:
        node.elts = [self.visit(one) for one in node.elts]
        return node

    visit_List = visit_Tuple

    def visit_Starred(self, node: ast.Starred) -> ast.expr:
        node.value = self.visit(node.value)
        return node

    def visit_Slice(self, node: ast.Slice) -> ast.expr:
        parts = [self.visit(part) if part else ast.Constant(None) for part in (node.lower, node.upper, node.step)]
        return ast.Call(self.named(slice), parts if node.step else parts[:2], [])

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        unsure = self.module.beside_numpy and not self.is_pythons(node)
        operate = _binary(_BINARY[type(node.op)], False, unsure)
        return self.checked(operate, node, self.visit(node.left), self.visit(node.right))

    def is_pythons(self, node: ast.expr) -> bool:
        """Whether a number or truth value is surely none of numpy's."""
        if (value := self.static(node)) is not _UNKNOWN:
            return isinstance(value, int) or type(value) is float
        if isinstance(node, ast.Compare):
            is_membership = isinstance(node.ops[0], ast.In | ast.NotIn) and len(node.ops) == 1
            return is_membership or all(map(self.is_pythons, [node.left, *node.comparators]))
        if isinstance(node, ast.BinOp):
            return self.is_pythons(node.left) and self.is_pythons(node.right)
        if isinstance(node, ast.Attribute):
            return any(isinstance(getattr(cls, node.attr, None), property) for cls in VALUE_CLASSES)
        if isinstance(node, ast.Call):
            return is_among(self.static(node.func), (bool, any, all, len, int, float))
        return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        node.operand = self.visit(node.operand)
        if isinstance(node.op, ast.Not):
            return node
        return self.checked(arithmetic.UNARY[_UNARY[type(node.op)]], node, node.operand)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        first = self.visit(node.values[0])
        with self.perhaps():
            node.values = [first, *map(self.visit, node.values[1:])]
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        node.test = self.visit(node.test)
        with self.perhaps():
            node.body = self.visit(node.body)
        with self.perhaps():
            node.orelse = self.visit(node.orelse)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        sides = [node.left, *node.comparators]
        for index, test in enumerate(node.ops):
            if isinstance(test, ast.Is | ast.IsNot) and not is_among(None, map(self.static, sides[index : index + 2])):
                if not self.are_members_of_one_enum(*sides[index : index + 2]):
                    raise _Refused(node, "Compiled, `is` tests only for None. Write == in its place.")
                node.ops[index] = ast.Eq() if isinstance(test, ast.Is) else ast.NotEq()
        if isinstance(node.ops[-1], ast.In | ast.NotIn):
            sides[-1] = self.members(sides[-1])
        node.left, second = self.visit(sides[0]), self.visit(sides[1])
        with self.perhaps():
            node.comparators = [second, *map(self.visit, sides[2:])]
        return node

    def are_members_of_one_enum(self, *sides: ast.expr) -> bool:
        def enum_of(side: ast.expr) -> Any:
            value = self.static(side)
            if value is _UNKNOWN and isinstance(side, ast.Attribute):
                return GLOSSARY.enum_attributes.get(side.attr)
            return type(value) if isinstance(value, enum.Enum) else None

        return enum_of(sides[0]) is enum_of(sides[1]) is not None

    def members(self, node: ast.expr) -> ast.expr:
        """What stands after `in`."""
        value = self.static(node)
        if table := self.mapping(node):
            return _known(table[0], node)
        if type(value) in (set, frozenset):
            return _known(tuple(value), node)
        return ast.copy_location(ast.Tuple(node.elts, ast.Load()), node) if isinstance(node, ast.Set) else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        if table := self.mapping(node.value):
            return self.look_up(table, node.slice, None, node)
        is_fixed = isinstance(node.slice, ast.Slice) or self.static(node.slice) is not _UNKNOWN
        node.value, node.slice = (
            self.visit(node.value) if is_fixed else self.of_one_type(node.value),
            self.visit(node.slice),
        )
        return node

    def of_one_type(self, node: ast.expr) -> ast.expr:
        value = self.static(node)
        is_mixed = type(value) in (tuple, list) and (len(set(map(type, value))) != 1 or type(value[0]) is tuple)
        if is_mixed or hasattr(node, "as_values") or isinstance(node, ast.Tuple) and value is _UNKNOWN:
            return self.checked(arithmetic.uniform, node, self.visit(node))
        return self.visit(node)

    def items(self, node: ast.expr) -> ast.expr:
        """What a loop runs over."""
        if table := self.mapping(node):
            return self.of_one_type(_known(table[0], node))
        if isinstance(node, ast.GeneratorExp):
            raise _Refused(node, "Write the loop without the generator, or make it a [list comprehension].")
        if not isinstance(node, ast.Call) or node.keywords:
            return self.of_one_type(node)
        if isinstance(node.func, ast.Attribute) and (table := self.mapping(node.func.value)) and not node.args:
            keys, values = _known(table[0], node), table[1]
            parts = {"keys": [keys], "values": [values], "items": [keys, values]}.get(node.func.attr)
            if parts:
                visited = [self.of_one_type(part) for part in parts]
                return visited[0] if len(parts) == 1 else ast.Call(self.named(zip), visited, [])
        function = self.static(node.func)
        if function is reversed and len(node.args) == 1:
            return statement("ITEMS[::-1]", node, ITEMS=self.consume("list", node)).value
        if function is zip or function is enumerate and len(node.args) == 1:
            return ast.copy_location(ast.Call(self.named(function), [self.items(one) for one in node.args], []), node)
        return self.visit(node)

    def mapping(self, node: ast.expr) -> tuple[tuple[Any, ...], ast.expr] | None:
        """The keys of a constant dict, and an expression for the tuple of its values."""
        values: Any
        if isinstance(node, ast.Name) and node.id in self.dicts:
            keys, values = self.dicts[node.id], ast.Name(node.id, ast.Load())
        elif isinstance(node, ast.Dict) and all(node.keys):
            keys, values = tuple(map(self.static, node.keys)), ast.Tuple(node.values, ast.Load())
        elif type(value := self.static(node)) in (dict, types.MappingProxyType):
            keys, values = tuple(value), _known(tuple(value.values()), node)
        else:
            return None
        values.as_values = True
        is_constant = keys and not is_among(_UNKNOWN, keys) and len(set(keys)) == len(keys)
        return (keys, ast.copy_location(values, node)) if is_constant else None

    def look_up(self, table: tuple[Any, ast.expr], key: ast.expr, default: ast.expr | None, node: Any) -> ast.expr:
        keys, values = table
        if (known := self.static(key)) is not _UNKNOWN and known in keys and default is None:
            return ast.Subscript(self.visit(values), ast.Constant(keys.index(known)), ast.Load())
        given = {
            "KEY": self.visit(key),
            "KEYS": self.of_one_type(_known(keys, node)),
            "VALUES": self.of_one_type(values),
        }
        return self.from_template("look up", node, given | ({"DEFAULT": self.visit(default)} if default else {}))

    # Calls

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function, count = self.static(node.func), len(node.args)
        if any(word.arg is None for word in node.keywords):
            raise _Refused(node, "A compiled call takes no **arguments.")
        if isinstance(node.func, ast.Attribute) and (table := self.mapping(node.func.value)):
            if node.func.attr != "get" or count not in (1, 2):
                raise _Refused(node, "A compiled dict is a constant: look up in it, or loop over it.")
            return self.look_up(table, node.args[0], node.args[1] if count == 2 else _known(None, node), node)
        if function is not _UNKNOWN and not any(isinstance(one, ast.Starred) for one in node.args):
            if built_in := self.call_built_in(function, node):
                return built_in
        if is_among(function, arithmetic.UNARY):
            raise _Refused(node, f"Compiled, '{function.__name__}' takes just one number.")
        args = [self.argument(one) for one in node.args]
        keywords = [ast.keyword(word.arg, self.argument(word.value)) for word in node.keywords]
        if isinstance(node.func, ast.Name) and node.func.id in self.inner:
            call = self.call_lifted(self.inner[node.func.id], node, args)
            call.keywords = keywords
            return call
        if twin := self.module.recursive_twin(unwrap(function)):
            depth = statement(f"{DEPTH} + 1" if DEPTH in self.assigned else "0", node).value
            return ast.Call(self.named(twin), [depth, *args], keywords)
        callee = self.visit(node.func)
        if self.module.is_incomplete(unwrap(function)):
            raise _Refused(node, "")
        return ast.Call(callee, args, keywords)

    def argument(self, node: ast.expr) -> ast.expr:
        value = self.static(node)
        return self.visit(node) if value is _UNKNOWN else self.constant(as_dtype(value), node)

    def call_built_in(self, function: Any, node: ast.Call) -> ast.expr | None:
        name, args = getattr(function, "__name__", ""), node.args
        is_plain = not node.keywords
        if is_among(function, arithmetic.EXTREMES) and len(args) > 1:
            if is_plain:
                pick = functools.partial(self.checked, arithmetic.EXTREMES[function], node)
                return functools.reduce(pick, [self.visit(one) for one in args])
            node.args = [ast.copy_location(ast.Tuple(args, ast.Load()), node)]
        if function is getattr(builtins, name, None) and name in idioms.ARGUMENTS and args:
            return self.consume(name, node)
        if not is_plain:
            return None
        if function is len and len(args) == 1 and (distinct := self.distinct(args[0])):
            return ast.Call(self.named(len), [distinct], [])
        if function is len and len(args) == 1 and (table := self.mapping(args[0])):
            return ast.Constant(len(table[0]))
        if is_among(function, arithmetic.UNARY) and len(args) == 1:
            return self.checked(arithmetic.UNARY[function], node, self.visit(args[0]))
        if is_among(function, arithmetic.OF_REALS):
            given = ast.Tuple([self.visit(one) for one in args], ast.Load())
            return self.checked(arithmetic.OF_REALS[function], node, given)
        if function is pow and len(args) == 2:
            return self.visit(ast.copy_location(ast.BinOp(args[0], ast.Pow(), args[1]), node))
        if function is divmod and len(args) == 2:
            return self.from_template("divmod", node, {"LEFT": self.visit(args[0]), "RIGHT": self.visit(args[1])})
        if function is math.prod and len(args) == 1:
            return self.consume("prod", node)
        return None

    def distinct(self, node: ast.expr) -> ast.expr | None:
        """A set, as a list without repeats, for where its order cannot matter."""
        if isinstance(node, ast.Call) and self.static(node.func) is set and len(node.args) == 1:
            return self.from_template("distinct", node, {}, node.args[0])
        return self.from_template("distinct", node, {}, node, True) if isinstance(node, ast.SetComp) else None

    def visit_ListComp(self, node: ast.ListComp) -> ast.expr:
        return self.from_template("list", node, {}, node, True)

    def consume(self, name: str, node: ast.Call) -> ast.expr:
        by_position, by_name = idioms.ARGUMENTS.get(name, ((), ()))
        given = dict(zip(by_position, node.args[1:], strict=False)) | {str(one.arg): one.value for one in node.keywords}
        source = node.args[0]
        if len(node.args) > 1 + len(by_position) or not set(given) <= {*by_position, *by_name}:
            raise _Refused(node, f"Wrong arguments for {name}.")
        if name == "next" and not isinstance(source, ast.GeneratorExp):
            raise _Refused(node, "Compiled, `next` takes only a generator that is written in the call.")
        key = given.pop("key", None)
        if key is None and name in ("sorted", "min", "max", "sum") and (distinct := self.distinct(source)):
            source = _done(distinct)
        defaults = {"sum": {"start": _known(0, node)}, "sorted": {"reverse": _known(False, node)}}.get(name, {})
        values = {word.upper(): self.visit(value) for word, value in (defaults | given).items()}
        key = None if key is None or self.static(key) is None else key
        return self.from_template(name, node, values, source, key=key)

    def from_template(
        self,
        name: str,
        node: Any,
        values: dict[str, ast.expr],
        source: ast.expr | None = None,
        fused: bool = False,
        key: ast.expr | None = None,
    ) -> ast.expr:
        """A call of one of `idioms`. `values` are rewritten already; a `fused` comprehension makes no list."""
        definition = statement(idioms.template(name, "DEFAULT" in values), node)
        own = {*assignments(definition), *values, "ITEMS", "len", "rounding_error"}
        syntax.rename([definition], {word: f"{OURS}{word}" for word in own})
        if source is not None:
            loop = next(one for one in definition.body if isinstance(one, ast.For))
            item = statement(f"{OURS}item", node).value
            if isinstance(key, ast.Lambda) and len(assignments(key.args)) == 1 == len(key.args.args):
                self.refuse_walrus(key)
                syntax.rename([key], {key.args.args[0].arg: (parameter := self.fresh(key.args.args[0].arg))})
                loop.body.insert(0, statement(f"{parameter} = {OURS}item", node))
                key = key.body
            elif key:
                key = statement("KEY(ITEM)", node, KEY=key, ITEM=item).value
            syntax.substituted(loop, {"KEY": key or item})
            if fused or isinstance(source, ast.GeneratorExp):
                definition.body[definition.body.index(loop)], source = self.clauses(source, loop)
            values = {"ITEMS": source if hasattr(source, "done") else self.items(source), **values}
        definition.args.args = [ast.copy_location(ast.arg(f"{OURS}{word}"), node) for word in values]
        return self.call_lifted(self.lifted(definition), node, values.values())

    def clauses(self, source: Any, loop: ast.For) -> tuple[ast.stmt, ast.expr]:
        """A template's loop with a comprehension's clauses, and what the outermost of them runs over."""
        self.refuse_walrus(source)
        outermost, source.generators[0].iter = source.generators[0].iter, loop.iter
        syntax.rename([source], {name: self.fresh(name) for name in assignments(source)})
        body = [statement(f"{OURS}item = VALUE", source.elt, VALUE=source.elt), *loop.body]
        for clause in reversed(source.generators):
            for test in reversed(clause.ifs):
                body = [ast.copy_location(ast.If(test, body, []), test)]
            body = [ast.copy_location(ast.For(clause.target, clause.iter, body, []), clause.target)]
        return body[0], outermost

    def refuse_walrus(self, node: ast.AST) -> None:
        if any(isinstance(one, ast.NamedExpr) for one in ast.walk(node)):
            raise _Refused(node, "`:=` is not compiled inside a comprehension or a lambda.")


def _known(value: Any, place: ast.AST) -> ast.expr:
    node: Any = ast.copy_location(ast.Constant(None), place)
    node.known = (value,)
    return node


def _done(node: Any) -> ast.expr:
    node.done = True
    return node


def _is_python_number(value: Any) -> bool:
    return type(value) in (int, float) or isinstance(value, enum.IntEnum)


class _SetFlags(ast.NodeTransformer):
    """Notes each assignment to a variable that is read where it may have no value."""

    def __init__(self, flagged: set[str]) -> None:
        self.flagged = flagged

    def _notes(self, target: Any, node: ast.AST) -> list[ast.stmt]:
        names = self.flagged & set(assignments(ast.Expr(target)))
        return [statement(f"{OURS}has_{name} = True", node) for name in sorted(names)]

    def visit_Assign(self, node: ast.Assign) -> Any:
        return [self.generic_visit(node), *(note for target in node.targets for note in self._notes(target, node))]

    def visit_For(self, node: ast.For) -> Any:
        self.generic_visit(node)
        node.body[:0] = self._notes(node.target, node)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        self.generic_visit(node)
        if node.target.id not in self.flagged:
            return node
        return statement(f"(VALUE, ({OURS}has_{node.target.id} := True))[0]", node, VALUE=node).value
