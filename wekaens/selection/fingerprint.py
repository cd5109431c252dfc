"""A digest of the code that a user's object really runs, taken from memory and not from files.

It follows the object's class, functions and the globals that they name, through all of the user's
modules. An installed library counts by its name and version.
"""

import dis
import enum
import functools
import hashlib
import importlib
import inspect
import logging
import re
import sys
import uuid
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from wekaens.selection.selector import Selector
from wekaens.selection.user_code import source_file

_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range, slice, np.generic)
# Code that names one of these can depend on what lies outside the process's memory.
_REACHES_OUTSIDE = re.compile(
    r"open|read|read_\w+|load|loadtxt|loadmat|genfromtxt|fromfile|environ|getenv|import_module"
    r"|__import__|eval|exec|globals|subprocess|system|CDLL"
)
# What Python, abc and dataclasses put in a class or module, and that does not steer it.
_BOOKKEEPING = re.compile(r"_abc_impl|__\w+__|set_\w+_request")  # the last is scikit-learn's


class _UnknowableError(Exception):
    """The code's answer may depend on something that cannot be seen."""


def fingerprint(subject: object) -> str:
    """Equal for equal code and values. Where that cannot be known, it is never the same twice."""
    return _Walk(subject).digest


def users_modules(subject: object) -> set[ModuleType]:
    return {module for module in _Walk(subject).modules if source_file(module)}


class _Walk:
    def __init__(self, subject: object) -> None:
        self.modules: set[ModuleType] = set()
        self._hash, self._knowable = hashlib.sha256(), True
        # Holding each object keeps its id from being used again.
        self._seen: dict[int, tuple[int, object]] = {}
        # A plug-in is the user's code too, though it is installed.
        self._home = (
            type(subject).__module__.partition(".")[0] if isinstance(subject, Selector) else ""
        )
        self._visit(subject)
        self.digest = self._hash.hexdigest() if self._knowable else f"unknown-{uuid.uuid4()}"

    def _note(self, *parts: object) -> None:
        self._hash.update(repr(parts).encode())

    def _is_users(self, module_name: str | None) -> bool:
        module = sys.modules.get(module_name or "")
        if module is None or module_name == "__main__":
            return True
        package = str(module_name).partition(".")[0]
        if source_file(module) or package == self._home != "wekaens":
            self.modules.add(module)
            return True
        version = "" if package == "wekaens" else getattr(sys.modules[package], "__version__", "")
        self._note(module_name, version)
        return False

    def _visit(self, value: Any) -> None:
        if isinstance(value, (*_PLAIN, PurePath, re.Pattern, enum.Enum)):
            self._note(value)
        elif isinstance(value, tuple):
            self._visit_all(value)
        elif id(value) in self._seen:
            self._note("again", self._seen[id(value)][0])
        else:
            self._seen[id(value)] = len(self._seen), value
            try:
                self._visit_all(tuple(self._parts(value)))
            except _UnknowableError:
                self._knowable = False

    def _visit_all(self, values: tuple[object, ...]) -> None:
        self._note(len(values))
        for value in values:
            self._visit(value)

    def _parts(self, value: Any) -> Iterator[object]:
        yield type(value).__qualname__
        if isinstance(value, np.ndarray):
            yield value.shape, value.tolist() if value.dtype == object else value.tobytes()
        elif isinstance(value, list):
            yield from value
        elif isinstance(value, set | frozenset):
            yield from sorted(value, key=repr)
        elif isinstance(value, Mapping):
            yield from value.items()
        elif isinstance(value, ModuleType):
            yield from _members(value) if self._is_users(value.__name__) else ()
        elif isinstance(value, type):
            yield value.__qualname__
            if self._is_users(value.__module__):
                yield from (*value.__bases__, *_members(value))
        elif isinstance(value, FunctionType):
            yield from self._function_parts(value)
        else:
            yield from self._object_parts(value)

    def _object_parts(self, value: Any) -> Iterator[object]:
        if isinstance(value, property):
            yield value.fget
        elif isinstance(value, MethodType):
            yield value.__func__, value.__self__
        elif isinstance(value, functools.partial):
            yield value.func, value.args, value.keywords
        elif isinstance(value, functools.cached_property):
            yield value.func
        elif hasattr(value, "__wrapped__"):  # as staticmethod and cache give
            yield value.__wrapped__
        elif isinstance(value, logging.Logger) or type(value).__module__ in (
            "typing",
            "__future__",
        ):
            return
        elif hasattr(value, "__dict__") and self._is_users(type(value).__module__):
            yield type(value), vars(value)
        elif hasattr(value, "get_params"):  # a library's estimator
            yield type(value), value.get_params(deep=False)
        elif callable(value) and hasattr(value, "__name__"):  # a compiled function
            yield value.__name__, getattr(value, "__self__", None)
        else:
            raise _UnknowableError

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        yield function.__qualname__
        # A library's function may wrap the user's.
        yield getattr(function, "__wrapped__", None)
        if not self._is_users(function.__globals__.get("__name__")):
            return
        yield function.__defaults__, function.__kwdefaults__
        yield tuple(cell.cell_contents for cell in function.__closure__ or ())
        for code in _with_nested(function.__code__):
            self._knowable &= not any(map(_REACHES_OUTSIDE.fullmatch, code.co_names))
            constants = tuple(one for one in code.co_consts if not isinstance(one, CodeType))
            yield code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, constants
            for step in dis.get_instructions(code):
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    yield function.__globals__.get(step.argval)
                elif step.opname == "IMPORT_NAME":
                    yield _imported(step.argval)


def _members(owner: type | ModuleType) -> list[tuple[str, object]]:
    return [
        (name, value)
        for name, value in vars(owner).items()
        if not _BOOKKEEPING.fullmatch(name) or _is_written(value)
    ]


def _is_written(value: object) -> bool:
    """Is it a special method from the user's hand, and not one that a dataclass made?"""
    if not isinstance(value, FunctionType):
        return False
    return "dataclasses" not in value.__code__.co_filename and not _is_generated(value)


def _is_generated(function: FunctionType) -> bool:
    made_by = inspect.unwrap(function).__code__.co_qualname
    # Since Python 3.14 a function holds a class's annotations.
    return made_by.startswith("__create_fn__") or made_by.endswith("__annotate__")


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _imported(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except (ImportError, ValueError):  # a relative import, or one that is not meant to succeed
        raise _UnknowableError from None
