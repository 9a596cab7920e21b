"""The base of every schema. Pydantic takes a tenth of a second to import, so load this only to read a user's file."""

from collections.abc import Callable
from typing import Annotated, Any, Self

import pydantic

from ..errors import InputError
from . import parsing


def _run(reader: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return reader(*arguments)
    except InputError as error:
        raise ValueError(str(error)) from None  # pydantic notes the place of a ValueError


def read_by(reader: Callable[..., Any], *more: Any) -> pydantic.BeforeValidator:
    """A validator for `Annotated`: the field is `reader(value, *more)`, as in `read_by(parsing.whole_number, 0, 4)`."""
    return pydantic.BeforeValidator(lambda value: _run(reader, value, *more))


def read_in_context(reader: Callable[[Any, Any], Any]) -> pydantic.PlainValidator:
    """The same for `reader(value, context)`, with the context that `Schema.read` was given."""
    return pydantic.PlainValidator(lambda value, info: _run(reader, value, info.context))


def first_fault(errors: pydantic.ValidationError) -> InputError:
    first = errors.errors()[0]
    place = "".join(f", entry {part + 1}" if isinstance(part, int) else f": {part}" for part in first["loc"])
    cause = first["ctx"]["error"] if first["type"] == "value_error" else first["msg"]
    return InputError(f"{place}: {cause}".removeprefix(": "))


Score = Annotated[int, read_by(parsing.score)]


class Schema(pydantic.BaseModel):
    """A table whose keys may be in any letter case. An unknown key is answered with the nearest known one."""

    model_config = pydantic.ConfigDict(frozen=True, arbitrary_types_allowed=True, defer_build=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _with_known_keys(cls, value: Any) -> Any:
        return _run(parsing.table, value, cls.model_fields)

    @classmethod
    def read(cls, value: Any, context: Any = None) -> Self:
        try:
            return cls.model_validate(value, context=context)
        except pydantic.ValidationError as errors:
            raise first_fault(errors) from None
