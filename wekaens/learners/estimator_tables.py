"""An estimator as a table of plain values, as job files and models' recipes hold it."""

import inspect
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from wekaens.base import user_code
from wekaens.base.errors import InputError, message_of

INSTALL_MIXED = "Install wekaens with the extra `mixed`: pip install '.[mixed]' in its folder."


def built(spec: Any, parameters: Mapping[str, Any]) -> Any:
    """An estimator from `module:Class` or from an object. A parameter may be such a table too."""
    from sklearn.base import clone
    from sklearn.frozen import FrozenEstimator

    values = {key: _parameter(value) for key, value in parameters.items()}
    if FrozenEstimator in definitions_in([spec, values]):
        raise InputError(
            "A FrozenEstimator may have seen the rows that judge it, so it cannot be in a pool. "
            "Give the estimator unfitted."
        )
    try:
        if not isinstance(spec, str):
            return clone(spec).set_params(**_with_tuples(type(spec), values))
        kind = user_code.resolve(spec)
        return kind(**_with_tuples(kind, values))
    except Exception as error:
        remedy = "Give a scikit-learn estimator, and its own parameters."
        if isinstance(error, ImportError) and error.name == "lightgbm":
            remedy = INSTALL_MIXED
        raise InputError(f"Cannot make {spec!r}: {message_of(error)}. {remedy}") from error


def _parameter(value: Any) -> Any:
    if isinstance(value, Mapping) and "python" in value:
        return built(value["python"], value.get("parameters", {}))
    if isinstance(value, Mapping) and "function" in value:
        return _function(value["function"])
    if isinstance(value, Mapping):
        return {key: _parameter(item) for key, item in value.items()}
    return [_parameter(item) for item in value] if isinstance(value, list) else value


def _function(name: str) -> Any:
    try:
        return user_code.resolve(name)
    except Exception as error:
        raise InputError(
            f"Cannot find the function {name!r}: {message_of(error)}. Name it as module:function."
        ) from error


def _with_tuples(kind: Any, values: dict[str, Any]) -> dict[str, Any]:
    """TOML and JSON have only lists, which some parameters refuse."""
    parameters = inspect.signature(kind).parameters.values()
    tuples = {parameter.name for parameter in parameters if isinstance(parameter.default, tuple)}
    return {
        key: tuple(value) if key in tuples and isinstance(value, list) else value
        for key, value in values.items()
    }


def as_table(value: Any) -> Any:
    """An estimator, or a parameter's value, as `built` takes it back."""
    if hasattr(value, "get_params"):
        return {
            "python": f"{type(value).__module__}:{type(value).__name__}",
            "parameters": as_table(value.get_params(deep=False)),
        }
    if inspect.isfunction(value):
        return {"function": f"{value.__module__}:{value.__qualname__}"}
    if isinstance(value, np.ufunc):
        return {"function": f"numpy:{value.__name__}"}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(key): as_table(item) for key, item in value.items()}
    return [as_table(item) for item in value] if isinstance(value, list | tuple) else value


def definitions_in(value: Any) -> Iterator[Any]:
    """Give the classes and functions that an estimator is made of, those in its parameters too."""
    if inspect.isroutine(value) or isinstance(value, type | np.ufunc):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from definitions_in(item)
    else:
        yield type(value)
        yield from definitions_in(value.get_params(False)) if hasattr(value, "get_params") else ()
