"""An estimator as a table of plain values, as job files and models' recipes hold it."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from wekaens.core import user_code
from wekaens.core.errors import InputError, message_of
from wekaens.core.fingerprint import users_modules

INSTALL_MIXED = "Install wekaens with the extra `mixed`: pip install '.[mixed]' in its folder."


def built(spec: Any, parameters: Mapping[str, Any]) -> Any:
    """An estimator from `module:Class` or from an object. A parameter may be such a table too."""
    from sklearn.base import clone

    values = {key: _parameter(value) for key, value in parameters.items()}
    if _holds_frozen([spec, *values.values()]):
        raise InputError(
            "A FrozenEstimator may have seen the rows that judge it, so it cannot be in a pool. "
            "Give the estimator unfitted."
        )
    try:
        if not isinstance(spec, str):
            return clone(spec).set_params(**_with_tuples(type(spec), values))
        kind = user_code.resolve(spec)
        estimator = kind(**_with_tuples(kind, values))
    except Exception as error:
        remedy = "Give a scikit-learn estimator, and its own parameters."
        if isinstance(error, ImportError) and error.name == "lightgbm":
            remedy = INSTALL_MIXED
        raise InputError(f"Cannot make {spec!r}: {message_of(error)}. {remedy}") from error
    user_code.watch(users_modules(estimator))
    return estimator


def _holds_frozen(value: Any) -> bool:
    from sklearn.base import BaseEstimator
    from sklearn.frozen import FrozenEstimator

    if isinstance(value, FrozenEstimator):
        return True
    if isinstance(value, BaseEstimator):
        value = value.get_params(deep=False)
    if isinstance(value, Mapping):
        value = list(value.values())
    return isinstance(value, list | tuple) and any(map(_holds_frozen, value))


def _parameter(value: Any) -> Any:
    if isinstance(value, Mapping) and "python" in value:
        return built(value["python"], value.get("parameters", {}))
    if isinstance(value, Mapping) and "function" in value:
        return _function(value["function"])
    if isinstance(value, Mapping):
        return {key: _parameter(one) for key, one in value.items()}
    return [_parameter(one) for one in value] if isinstance(value, list) else value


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
    tuples = {one.name for one in parameters if isinstance(one.default, tuple)}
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
        return {str(key): as_table(one) for key, one in value.items()}
    return [as_table(one) for one in value] if isinstance(value, list | tuple) else value
