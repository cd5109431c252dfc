"""Types of parameters, and checking users' values against them."""

import dataclasses
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar, get_args, get_type_hints

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from wekaens.core.errors import InputError, unknown

Parameters = TypeVar("Parameters")


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


Count = Annotated[int, Field(ge=1), BeforeValidator(_not_a_flag)]
Whole = Annotated[int, Field(ge=0), BeforeValidator(_not_a_flag)]
Folds = Annotated[int, Field(ge=2)]
Seed = Annotated[int, Field(ge=0, lt=2**62)]
Finite = Annotated[float, Field(allow_inf_nan=False)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Share = Annotated[float, Field(gt=0, le=1)]
Percent = Annotated[float, Field(gt=0, lt=100)]

_adapters: dict[type, TypeAdapter[Any]] = {}


def checked(kind: type[Parameters], values: Mapping[str, Any], where: str) -> Parameters:
    """Build a dataclass from users' values, or refuse them with a message."""
    try:
        _check_keys(kind, values)
        if kind not in _adapters:
            _adapters[kind] = TypeAdapter(kind)
        return _adapters[kind].validate_python(values)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except ValidationError as error:
        raise InputError(f"{where}: {_describe(error)}") from None


def _check_keys(kind: Any, values: object) -> None:
    if isinstance(values, list | tuple):
        for value in values:
            _check_keys(kind, value)
    elif not dataclasses.is_dataclass(kind):
        for inner in get_args(kind):
            _check_keys(inner, values)
    elif isinstance(values, Mapping):
        hints = get_type_hints(kind)
        names = [field.name for field in dataclasses.fields(kind)]
        for key, value in values.items():
            if key not in names:
                raise unknown("key", key, names)
            _check_keys(hints[key], value)


def _describe(error: ValidationError) -> str:
    problem = error.errors()[0]
    key = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if problem["type"] == "missing":
        return f"The key {key!r} is missing. Add it."
    if not key or isinstance(problem["input"], Mapping):
        return f"{key}: {message}" if key else message
    return f"{key} is {problem['input']!r}, but {message}."
