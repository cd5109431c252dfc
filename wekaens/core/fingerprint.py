"""A digest of the code that a user's object really runs, taken from memory and not from files.

It follows the object's class, functions and the globals that they name, through all of the user's
modules. An installed library counts by its name and version. Stored pools with Python members are
keyed on it, so any change to the walk makes users train those again.
"""

import dataclasses
import dis
import functools
import hashlib
import importlib
import inspect
import pickle
import re
import sys
import uuid
from collections.abc import Iterator
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from wekaens.core.user_code import source_file

# These types exactly: a subclass may hold code of its own.
_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range)
# Code that names one of these can depend on what lies outside the process's memory.
_REACHES_OUTSIDE = re.compile(
    r"open|read|read_\w+|load|loadtxt|loadmat|genfromtxt|fromfile|environ|getenv|import_module"
    r"|__import__|eval|exec|globals|subprocess|system|argv|CDLL"
)
# What Python, abc and dataclasses put in a class or module, and that does not steer it.
_BOOKKEEPING = re.compile(r"_abc_impl|__\w+__|set_\w+_request")  # the last is scikit-learn's
# Modules whose objects do not change an answer.
_STEERS_NOTHING = ("typing", "__future__", "logging")


def fingerprint(subject: object, libraries: set[str] | None = None) -> str:
    """Equal for equal code and values. Where that cannot be known, it is never the same twice.

    With `libraries`, it cannot be known of code that uses any other.
    """
    walk = _Walk(subject)
    return walk.digest(is_sure=libraries is None or walk.libraries <= libraries)


def users_modules(subject: object) -> set[ModuleType]:
    return {module for module in _Walk(subject).modules if source_file(module)}


class _Walk:
    def __init__(self, subject: object) -> None:
        self.modules: set[ModuleType] = set()
        self.libraries: set[str] = set()
        self._hash, self._knowable = hashlib.sha256(), True
        # Holding each object keeps its id from being used again.
        self._seen: dict[int, tuple[int, object]] = {}
        self._visit(subject)

    def digest(self, is_sure: bool) -> str:
        return self._hash.hexdigest() if is_sure and self._knowable else f"unknown-{uuid.uuid4()}"

    def _note(self, *parts: object) -> None:
        self._hash.update(repr(parts).encode())

    def _is_users(self, module_name: str | None) -> bool:
        module = sys.modules.get(module_name or "")
        if module is None or module_name == "__main__":
            return True
        package = str(module_name).partition(".")[0]
        if source_file(module):
            self.modules.add(module)
            return True
        self.libraries.add(package)
        version = "" if package == "wekaens" else getattr(sys.modules[package], "__version__", "")
        self._note(module_name, version)
        return False

    def _visit(self, value: Any) -> None:
        if type(value) in _PLAIN:
            self._note(value)
        elif type(value) is tuple:
            self._visit_all(value)
        elif id(value) in self._seen:
            self._note("again", self._seen[id(value)][0])
        else:
            self._seen[id(value)] = len(self._seen), value
            try:
                self._visit_all(tuple(self._parts(value)))
            except Exception:  # it cannot be taken apart, as a lock or an open file cannot
                self._knowable = False

    def _visit_all(self, values: tuple[object, ...]) -> None:
        self._note(len(values))
        for value in values:
            self._visit(value)

    def _parts(self, value: Any) -> Iterator[object]:
        yield type(value).__qualname__
        if type(value) is list:
            yield from value
        elif type(value) in (set, frozenset):
            yield from sorted(value, key=repr)
        elif type(value) in (dict, MappingProxyType):
            yield from value.items()
        elif isinstance(value, ModuleType):
            yield from _members(value) if self._is_users(value.__name__) else ()
        elif isinstance(value, type):
            yield from self._class_parts(value)
        elif isinstance(value, FunctionType):
            yield from self._function_parts(value)
        else:
            yield from self._object_parts(value)

    def _class_parts(self, kind: type) -> Iterator[object]:
        yield kind.__qualname__
        if self._is_users(kind.__module__):
            yield from (type(kind), *kind.__bases__, *_members(kind))
            for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
                defaults = field.default, field.default_factory
                yield from (one for one in defaults if one is not dataclasses.MISSING)

    def _object_parts(self, value: Any) -> Iterator[object]:
        if self._is_users(type(value).__module__):
            yield type(value), _as_pickle_sees(value)
        elif isinstance(value, property):
            yield value.fget, value.fset
        elif isinstance(value, MethodType):
            yield value.__func__, value.__self__
        elif isinstance(value, functools.cached_property):
            yield value.func
        elif hasattr(value, "__wrapped__"):  # as staticmethod and cache give
            yield value.__wrapped__
        elif isinstance(value, re.Pattern):
            yield value.pattern, value.flags
        elif isinstance(value, np.ufunc):
            yield pickle.dumps(value)  # its name, or an error if it wraps a Python function
        elif type(value).__module__ not in _STEERS_NOTHING:
            yield _as_pickle_sees(value)

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        yield function.__qualname__
        if self._is_users(function.__globals__.get("__name__")):
            yield _held_by(function)
            yield from self._code_parts(function)
        elif self._is_users(function.__module__) or "<locals>" in function.__qualname__:
            yield _held_by(function)  # a library made it from the user's, as a decorator does

    def _code_parts(self, function: FunctionType) -> Iterator[object]:
        for code in _with_nested(function.__code__):
            self._knowable &= not any(map(_REACHES_OUTSIDE.fullmatch, code.co_names))
            constants = tuple(one for one in code.co_consts if not isinstance(one, CodeType))
            yield code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, constants
            for step in dis.get_instructions(code):
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    yield function.__globals__.get(step.argval)
                elif step.opname == "IMPORT_NAME":
                    yield importlib.import_module(step.argval)


def _members(owner: type | ModuleType) -> list[tuple[str, object]]:
    return [
        (name, value)
        for name, value in vars(owner).items()
        if not _BOOKKEEPING.fullmatch(name) or _is_written(value)
    ]


def _is_written(value: object) -> bool:
    """Is it a special method from the user's hand, and not one that a dataclass made?"""
    if isinstance(value, FunctionType):
        return "dataclasses" not in value.__code__.co_filename and not _is_generated(value)
    return isinstance(value, staticmethod | classmethod | property)


def _is_generated(function: FunctionType) -> bool:
    made_by = inspect.unwrap(function).__code__.co_qualname
    # Since Python 3.14 a function holds a class's annotations.
    return made_by.startswith("__create_fn__") or made_by.endswith("__annotate__")


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _held_by(function: FunctionType) -> tuple[object, ...]:
    cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
    return function.__defaults__, function.__kwdefaults__, cells, vars(function)


def _as_pickle_sees(value: object) -> object:
    """What would make the object again: its class, arguments, state and items; or else its name."""
    recipe = value.__reduce_ex__(4)
    if isinstance(recipe, str):
        return recipe, getattr(value, "__module__", None), getattr(value, "__dict__", None)
    return tuple(list(part) if isinstance(part, Iterator) else part for part in recipe)
