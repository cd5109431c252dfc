"""Types of parameters, and checking users' values against them.

pydantic is imported only when a value is checked, so that `--help` need not wait for it.
"""

import dataclasses
import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike, fspath
from typing import Annotated, Any, Literal, TypeVar, get_args, get_type_hints

from annotated_types import Ge, Gt, Le, Lt

from wekaens.base.errors import InputError, option, unknown

Parameters = TypeVar("Parameters")


@dataclass(frozen=True)
class Before:
    """A function that a value passes through before its type is checked."""

    function: Callable[[Any], Any]

    def __get_pydantic_core_schema__(self, source: type, handler: Callable[[type], Any]) -> Any:
        from pydantic_core.core_schema import no_info_before_validator_function

        return no_info_before_validator_function(self.function, handler(source))


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def listed(value: Any) -> Any:
    """Take a lone string or path, where a list is meant, as one item."""
    items = [value] if isinstance(value, str | PathLike) else value
    if not isinstance(items, list | tuple):
        return items
    return [fspath(item) if isinstance(item, PathLike) else item for item in items]


def as_node_budget(value: Any) -> float:
    """A share is written as 3% or as 0.03, and a count as a whole number."""
    text = str(_not_a_flag(value))
    with suppress(ValueError):
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 < number < 1 or (number > 1 and number.is_integer() and not text.endswith("%")):
            return number if number < 1 else int(number)
    raise ValueError("should be a share under 100%, such as 3%, or a count of 3 or more")


def nodes_within(budget: float, whole: int | None) -> int:
    if budget < 1 and not whole:
        raise InputError(
            "This model is not all trees, so it has no nodes to take a share of. "
            f"Give {option('max_nodes')} a count, such as 1000."
        )
    return int(budget * (whole or 0) + 1e-9) if budget < 1 else int(budget)


Vote = Literal["average", "majority"]
Task = Literal["classification", "regression"]
Texts = Annotated[tuple[str, ...], Before(listed)]
Count = Annotated[int, Ge(1), Before(_not_a_flag)]
Whole = Annotated[int, Ge(0), Before(_not_a_flag)]
Several = Annotated[int, Ge(2)]
SeedNumber = Annotated[int, Ge(0), Lt(2**62)]
Finite = Annotated[float, Gt(-math.inf), Lt(math.inf)]
Positive = Annotated[float, Gt(0), Lt(math.inf)]
NonNegative = Annotated[float, Ge(0), Lt(math.inf)]
Fraction = Annotated[float, Ge(0), Le(1)]
Share = Annotated[float, Gt(0), Le(1)]
Percent = Annotated[float, Gt(0), Lt(100)]
NodeBudget = Annotated[int | float, Before(as_node_budget)]


def described(kind: type) -> Iterator[tuple[str, object, str]]:
    """Give the name, default and meaning of each parameter of a selector."""
    hints = get_type_hints(kind, include_extras=True)
    for parameter in dataclasses.fields(kind):
        yield parameter.name, parameter.default, get_args(hints[parameter.name])[-1]


def given(**values: object) -> dict[str, Any]:
    """Those that are not None."""
    return {key: value for key, value in values.items() if value is not None}


def field_names(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def only(table: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}


def picked(kind: type[Parameters], source: object) -> Parameters:
    """Build a dataclass from those attributes of an object that it has fields for."""
    return kind(**only(vars(source), field_names(kind)))


@lru_cache(maxsize=256)
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def checked(kind: type[Parameters], values: object, where: str = "") -> Parameters:
    """Build a dataclass from users' values, or refuse them with a message."""
    from pydantic import ValidationError

    try:
        return _adapter(kind).validate_python(values, extra="forbid")  # type: ignore[arg-type]
    except ValidationError as error:
        cause = _describe(error.errors(), kind, "key" if where else "argument")
        raise InputError(f"{where}: {cause}" if where else cause) from None


def _keys(kind: Any, path: Sequence[str | int]) -> list[str]:
    """The keys of the table at this path."""
    if not dataclasses.is_dataclass(kind):
        return [key for inner in get_args(kind) for key in _keys(inner, path)]
    steps = [step for step in path if isinstance(step, str)]
    if steps:
        return _keys(get_type_hints(kind).get(steps[0]), steps[1:])
    return field_names(kind)


def _describe(problems: list[Any], kind: type, noun: str) -> str:
    for problem in problems:
        if problem["type"] == "unexpected_keyword_argument":
            *path, name = problem["loc"]
            return str(unknown(noun, str(name), _keys(kind, path)))
    problem = problems[0]
    key = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if problem["type"] == "missing":
        return f"The key {key!r} is missing. Add it."
    if isinstance(problem.get("ctx", {}).get("error"), InputError):
        return message
    if not key or isinstance(problem["input"], Mapping):
        return f"{key}: {message}" if key else message
    return f"{key} is {problem['input']!r}, but {message}."


def with_keywords(function: Callable[..., Any], options: Any) -> inspect.Signature:
    """Its signature for `help`, with the fields of these options in the place of its `**`."""
    *own, _ = inspect.signature(function).parameters.values()
    names = [name for name in field_names(options) if name not in {one.name for one in own}]
    more = (inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in names)
    return inspect.Signature([*own, *more])
