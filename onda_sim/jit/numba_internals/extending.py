"""Helpers for writing types and operations, beside those that `numba.extending` offers."""

# ruff: noqa: F401  (it hands numba's names on)
from collections.abc import Callable, Sequence
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.compiler import CompileResult
from numba.core.cpu import CPUContext as Context
from numba.core.datamodel import default_manager
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError
from numba.core.extending import _Intrinsic as Intrinsic
from numba.core.imputils import RefType, iternext_impl, lower_builtin, lower_constant
from numba.core.typing import Context as Typing
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, Signature, infer_global
from numba.np.numpy_support import as_dtype, from_dtype

Kinds = tuple[types.Type, ...]
Values = Sequence[ir.Value]
Build = Callable[[Context, ir.IRBuilder, Signature, Values], ir.Value | None]  # emits an operation
Lowering = tuple[Signature, Build]  # what an intrinsic answers to the types of its arguments


def items_of(kind: types.BaseTuple) -> Kinds:
    return tuple(cast(types.Tuple, kind))


def type_of(value: ir.Value) -> ir.Type:
    return cast(ir.Constant, value).type


def first_argument(context: Context, builder: ir.IRBuilder, typed: Signature, args: Values) -> ir.Value:
    """Emits an operation that only hands its first argument back."""
    context.nrt.incref(builder, typed.return_type, args[0])
    return args[0]


def teach(function: Callable[..., object], typer: Callable[..., Signature | None], build: Build, *kinds: Any) -> None:
    """Gives a function its compiled twin, for some `kinds` of argument or all. `typer` maps types to a signature."""
    infer_global(function)(type(function.__name__, (AbstractTemplate,), {"generic": lambda _, args, __: typer(*args)}))
    lower_builtin(function, *kinds or [types.VarArg(types.Any)])(build)
