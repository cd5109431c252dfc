"""Types of parameters, and checking users' values against them."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from os import PathLike, fspath
from typing import Annotated, Any, TypeVar, get_args, get_type_hints

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from wekaens.core.errors import InputError, unknown

Parameters = TypeVar("Parameters")


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def listed(value: Any) -> Any:
    """A lone string or path, where a list is meant, is one item."""
    items = [value] if isinstance(value, str | PathLike) else value
    if not isinstance(items, list | tuple):
        return items
    return [fspath(item) if isinstance(item, PathLike) else item for item in items]


Texts = Annotated[tuple[str, ...], BeforeValidator(listed)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_a_flag)]
Whole = Annotated[int, Field(ge=0), BeforeValidator(_not_a_flag)]
Several = Annotated[int, Field(ge=2)]
SeedNumber = Annotated[int, Field(ge=0, lt=2**62)]
Finite = Annotated[float, Field(allow_inf_nan=False)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Share = Annotated[float, Field(gt=0, le=1)]
NoisePercent = Annotated[float, Field(ge=0, le=100)]
Percent = Annotated[float, Field(gt=0, lt=100)]

_adapter: Callable[[type], TypeAdapter[Any]] = lru_cache(maxsize=256)(TypeAdapter)


def about(text: str) -> Any:
    """A parameter's line in `wekaens list`."""
    return Field(description=text)


def described(kind: Any) -> Iterator[tuple[str, object, str]]:
    """The name, default and meaning of each parameter of a dataclass."""
    schema = _adapter(kind).json_schema()["properties"]
    for field in dataclasses.fields(kind):
        yield field.name, field.default, schema[field.name].get("description", "")


def given(**values: object) -> dict[str, Any]:
    """Those that are not None."""
    return {key: value for key, value in values.items() if value is not None}


def field_names(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def only(table: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}


def checked(kind: type[Parameters], values: Mapping[str, Any], where: str) -> Parameters:
    """Build a dataclass from users' values, or refuse them with a message."""
    try:
        return _adapter(kind).validate_python(values, extra="forbid")
    except ValidationError as error:
        raise InputError(f"{where}: {_describe(error, kind)}") from None


def _keys(kind: Any, path: Sequence[str | int]) -> list[str]:
    """The keys of the table at this path."""
    if not dataclasses.is_dataclass(kind):
        return [key for inner in get_args(kind) for key in _keys(inner, path)]
    steps = [step for step in path if isinstance(step, str)]
    if steps:
        return _keys(get_type_hints(kind).get(steps[0]), steps[1:])
    names = field_names(kind)
    return [*names, "class"] if "target" in names else names


def _describe(error: ValidationError, kind: type) -> str:
    for problem in error.errors():
        if problem["type"] == "unexpected_keyword_argument":
            *path, name = problem["loc"]
            return str(unknown("key", str(name), _keys(kind, path)))
    problem = error.errors()[0]
    key = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if problem["type"] == "missing":
        return f"The key {key!r} is missing. Add it."
    if isinstance(problem.get("ctx", {}).get("error"), InputError):
        return message
    if not key or isinstance(problem["input"], Mapping):
        return f"{key}: {message}" if key else message
    return f"{key} is {problem['input']!r}, but {message}."
