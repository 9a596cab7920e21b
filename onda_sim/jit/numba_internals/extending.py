"""For writing types and operations, beside what `numba.extending` offers."""

from collections.abc import Callable, Sequence
from typing import cast

from llvmlite import ir
from numba.core import (
    cgutils,
    types,
)
from numba.core.compiler import CompileResult
from numba.core.cpu import CPUContext as Context
from numba.core.datamodel import default_manager
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError
from numba.core.extending import _Intrinsic as Intrinsic
from numba.core.imputils import RefType, iternext_impl, lower_builtin, lower_constant
from numba.core.typing import Context as Typing
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    Signature,
    infer_global,
)
from numba.np.numpy_support import as_dtype, from_dtype

__all__ = [
    "AbstractTemplate",
    "AttributeTemplate",
    "CompileResult",
    "Context",
    "Dispatcher",
    "Intrinsic",
    "NumbaError",
    "RefType",
    "Signature",
    "Typing",
    "as_dtype",
    "cgutils",
    "default_manager",
    "from_dtype",
    "infer_global",
    "iternext_impl",
    "lower_constant",
]

Kinds = tuple[types.Type, ...]
Values = Sequence[ir.Value]
Build = Callable[[Context, ir.IRBuilder, Signature, Values], ir.Value | None]  # emits an operation
Lowering = tuple[Signature, Build]  # what an intrinsic answers to the types of its arguments


def items_of(kind: types.BaseTuple) -> Kinds:
    return tuple(cast(types.Tuple, kind))


def type_of(value: ir.Value) -> ir.Type:
    return cast(ir.Constant, value).type


def teach(function: Callable[..., object], typer: Callable[..., Signature | None], build: Build) -> None:
    """Gives a function its compiled twin. `typer` maps the types of its arguments to a signature."""
    infer_global(function)(type(function.__name__, (AbstractTemplate,), {"generic": lambda _, args, __: typer(*args)}))
    lower_builtin(function, types.VarArg(types.Any))(build)
