"""What every part of the rewriting needs: the state of one function, and the values known before it runs."""

import ast
import builtins
import collections
import contextlib
import enum
import functools
import types
from collections.abc import Iterator
from typing import Any, Protocol

from ...errors import OndaError
from ..declare import VALUE_CLASSES, Glossary
from ..dependencies import cells_of
from ..source import BINARY, UNARY, is_python_number
from . import arithmetic
from .constants import Unusable, hint_for_name, is_among
from .places import FAULTS, Fault, Places
from .syntax import assignments
from .trust import Doubt

OURS = "_onda_"  # starts every name that the rewriting adds
DEPTH = f"{OURS}depth"
UNKNOWN = object()
Located = ast.expr | ast.stmt | ast.pattern
Lifted = tuple[object, list[str]]  # an inner function as one of its own, and the variables to pass it first
Mapped = tuple[tuple[object, ...], ast.expr]  # the keys of a constant dict, and an expression for its values
_FOR_TEMPLATES = {
    f"{OURS}len": len,
    f"{OURS}rounding_error": arithmetic.rounding_error,
    f"{OURS}corrected": arithmetic.corrected,
}
_DICT_HINT = (
    "A dict compiles only if its keys are constants, and it is set once and never changed. "
    "For small whole numbers as keys, use a list, as in `[0] * 16`."
)
HINTS = {
    "Import": "Move the import to the top of the file.",
    "Global": "Compiled code cannot change a global.",
    "Nonlocal": "Compiled code cannot change a variable of an outer function.",
    "Try": "Compiled code cannot catch an exception. Test for the case with `if`.",
    "GeneratorExp": "A generator compiles only inside sum, min, max, any, all, next, sorted or list. Write [..].",
    "Set": "A set compiles only after `in`, or inside len or sorted. Use a list.",
    "SetComp": "A set compiles only after `in`, or inside len or sorted. Use a list.",
    "Dict": _DICT_HINT,
    "DictComp": _DICT_HINT,
    "Lambda": "A lambda compiles only as `key=`, or under a name of its own.",
    "Yield": "Return a list in place of `yield`.",
    "JoinedStr": "Compiled code cannot build text.",
}
checked_binary = functools.cache(arithmetic.binary)


class Module(Protocol):
    """What the functions of one program share."""

    beside_numpy: bool
    glossary: Glossary
    places: Places
    left_out: set[tuple[str, int]]  # the lines that an earlier try has refused
    incomplete: set[types.FunctionType]  # those that have such a line

    def name_for(self, value: object) -> str: ...
    def constant(self, value: object, in_recursion: bool) -> object: ...
    def define(self, definition: ast.FunctionDef, file: str, recursive: bool) -> object: ...
    def recursive_twin(self, function: object) -> object: ...
    def refuse(self, file: str, line: int, hint: str) -> None: ...


class Refused(Doubt):
    def __init__(self, node: Located, hint: str) -> None:
        super().__init__(hint)
        self.line = node.lineno


def known_as(value: object, place: ast.AST) -> ast.expr:
    node = ast.copy_location(ast.Constant(None), place)
    vars(node)["known"] = value
    return node


class BaseRewriter:
    def __init__(
        self, module: Module, function: types.FunctionType, node: ast.FunctionDef, outer: "BaseRewriter | None" = None
    ) -> None:
        self.module, self.function, self.node = module, function, node
        self.file: str = function.__code__.co_filename
        self.assigned = collections.Counter(assignments(node))
        self.bound = set(assignments(node.args))  # variables that surely have a value at this point
        self.flagged: set[str] = set()  # those that are read where they may have none
        self.spoilt: set[str] = set()  # those that a refused statement assigns
        self.incomplete = False
        self.is_outermost = outer is None
        self.dicts: dict[str, tuple[object, ...]] = dict(outer.dicts) if outer else {}  # a local one becomes its values
        self.inner: dict[str, Lifted] = dict(outer.inner) if outer else {}

    def rewritten(self) -> ast.FunctionDef:
        raise NotImplementedError

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.expr) and (value := self.static(node)) is not UNKNOWN:
            return self.constant(value, node)
        method = getattr(self, f"visit_{type(node).__name__}", None)
        if method is None:
            raise Refused(node, HINTS.get(type(node).__name__, "This kind of Python is not compiled."))
        result = method(node)
        return result if isinstance(result, list) else ast.copy_location(result, node)

    def constant(self, value: Any, node: Located) -> ast.expr:
        try:
            value = self.module.constant(value, DEPTH in self.assigned)
        except Unusable as unusable:
            instead = hint_for_name(unusable.full_name, self.module.glossary)
            raise Refused(node, f"{unusable} {instead}".strip()) from None
        except Doubt as doubt:
            raise Refused(node, str(doubt)) from None
        literal = value is None or type(value) in (bool, int, float, str)
        return ast.copy_location(ast.Constant(value) if literal else self.named(value), node)

    def named(self, value: object) -> ast.Name:
        return ast.Name(self.module.name_for(value), ast.Load())

    def checked(self, function: object, node: Located, *args: ast.expr) -> ast.expr:
        place = ast.Constant(self.module.places.at(self.file, node.lineno))
        return ast.copy_location(ast.Call(self.named(function), [place, *args], []), node)

    def require(self, node: Located, condition: ast.expr, fault: Fault) -> ast.expr:
        return self.checked(arithmetic.require, node, condition, ast.Constant(FAULTS.index(fault)))

    def fresh(self, name: str = "") -> str:
        return f"{self.module.name_for(object())}_{name.removeprefix(OURS)}"

    @contextlib.contextmanager
    def perhaps(self) -> Iterator[None]:
        """Encloses code that may not run, so that its assignments do not count afterwards."""
        before = set(self.bound)
        yield
        self.bound = before

    def static(self, node: ast.AST | None) -> Any:
        """The value of a global, of a literal, or of simple expressions over them."""
        if hasattr(node, "known"):
            return vars(node)["known"]
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name):
            return UNKNOWN if node.id in self.assigned or node.id in self.inner else self.global_named(node)
        if isinstance(node, ast.Attribute):
            owner = self.static(node.value)
            is_member = isinstance(owner, enum.Enum) and node.attr in ("value", "name")
            is_field = isinstance(owner, tuple) and node.attr in getattr(owner, "_fields", ())
            if is_member or is_field or isinstance(owner, types.ModuleType | enum.EnumMeta):
                if not hasattr(owner, node.attr):
                    raise Refused(node, f"There is no {ast.unparse(node)}.")
                return getattr(owner, node.attr)
            return UNKNOWN
        with contextlib.suppress(ArithmeticError, LookupError, TypeError, ValueError, OndaError):
            return self.folded(node)  # or else it is left to fail when it runs
        return UNKNOWN

    def folded(self, node: ast.AST | None) -> object:
        if isinstance(node, ast.Subscript):
            owner, index = self.static(node.value), self.static(node.slice)
            is_table = isinstance(owner, tuple) or type(owner) in (list, dict, types.MappingProxyType)
            return owner[index] if is_table and index is not UNKNOWN else UNKNOWN
        if isinstance(node, ast.Tuple):
            items = tuple(map(self.static, node.elts))
            return UNKNOWN if is_among(UNKNOWN, items) else items
        if isinstance(node, ast.Call) and is_among(kind := self.static(node.func), (float, *VALUE_CLASSES)):
            args = [*map(self.static, node.args)]
            return UNKNOWN if node.keywords or is_among(UNKNOWN, args) else kind(*args)
        if isinstance(node, ast.UnaryOp) and type(node.op) in UNARY:
            value = self.static(node.operand)
            return UNARY[type(node.op)](value) if is_python_number(value) else UNKNOWN
        if isinstance(node, ast.BinOp) and is_python_number(right := self.static(node.right)):
            left, grows = self.static(node.left), isinstance(node.op, ast.Pow | ast.LShift)
            if is_python_number(left) and not (grows and right > 1000):
                return BINARY[type(node.op)](left, right)
        return UNKNOWN

    def global_named(self, node: ast.Name) -> object:
        for scope in (_FOR_TEMPLATES, cells_of(self.function), self.function.__globals__, vars(builtins)):
            if node.id in scope:
                return scope[node.id]
        raise Refused(node, f"The name '{node.id}' is not defined.")
