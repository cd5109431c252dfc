"""Weka classifiers and filters from the option strings that Weka's GUI copies."""

import os
import re
import zipfile
from collections.abc import Iterable, Sequence
from functools import cache
from math import inf
from pathlib import Path
from typing import Literal

import jpype

from wekaens.base.errors import InputError, listing, nearest, option, unknown
from wekaens.bridge.installs import weka_jar
from wekaens.bridge.jvm import JavaObject, java, reason
from wekaens.bridge.packages import class_named, packages_of, well_known_package

ClassKind = Literal["classifier", "filter"]

_BASES = {"classifier": "weka.classifiers.Classifier", "filter": "weka.filters.Filter"}
# Weka checks these only once training has begun, or never.
_POSITIVE = (
    ((".J48", ".PART"), "getConfidenceFactor", "-C", 1),
    ((".SMO",), "getC", "-C", inf),
    ((".IBk",), "getKNN", "-K", inf),
)
CLASS_NAME = re.compile(r"\bweka\.[\w.]+")


def build(options: str) -> JavaObject:
    """A new, untrained object for options that `check_options` has passed."""
    # Weka's own threads hang when memory runs out, and they change no result.
    name, *words = _words(re.sub(r"-num-slots\s+\d+", "-num-slots 1", options))
    built = class_named(name).getConstructor().newInstance()
    flags = java("java.lang.String")[:](words)
    if isinstance(built, java("weka.core.OptionHandler")):
        built.setOptions(flags)
    java("weka.core.Utils").checkForRemainingOptions(flags)
    return built


@cache
def check_options(options: str, kind: ClassKind) -> None:
    name = next(iter(options.split()), "")
    for mentioned in (name, *CLASS_NAME.findall(options)):
        _check_class(mentioned)
    if not java(_BASES[kind]).class_.isAssignableFrom(class_named(name)):
        raise InputError(f"{name} is not a Weka {kind}. Name a class under weka.{kind}s.")
    try:
        built = build(options)
    except jpype.JException as error:
        raise InputError(f"Weka refuses {options!r}: {_explain(name, error)}") from error
    for owners, getter, flag, upper in _POSITIVE:
        if name.endswith(owners) and not 0 < getattr(built, getter)() < upper:
            bounds = "above 0" if upper == inf else f"between 0 and {upper}"
            raise InputError(f"In {options!r}, {flag} must be {bounds}.")


def _check_class(name: str) -> None:
    try:
        class_named(name)
    except jpype.JException:
        with zipfile.ZipFile(weka_jar()) as jar:
            paths = [p for p in jar.namelist() if re.fullmatch(r"weka/(?!gui)[\w/]+\.class", p)]
        classes = [path.removesuffix(".class").replace("/", ".") for path in paths]
        ending = "." + name.rpartition(".")[2].lower()
        same_ending = [known for known in classes if known.lower().endswith(ending)]
        if same_ending:
            message = f"Unknown Weka class {name!r}. Did you mean {same_ending[0]!r}?"
            raise InputError(message) from None
        if package := well_known_package(name):
            raise InputError(
                f"{name} is not in core Weka, but in the add-on package {package}. Install that "
                f"with Weka's package manager, and add {option('packages', package)}."
            ) from None
        raise unknown("Weka class", name, classes) from None


def _explain(name: str, error: JavaObject) -> str:
    message = reason(error)
    if isinstance(error, java("java.lang.NumberFormatException")):
        return f"a number of another kind was expected ({message}). Correct that value."
    if isinstance(error, java("java.lang.ClassNotFoundException")):
        return f"it has no class {message}. Give the full name, which begins with 'weka.'."
    illegal = re.match(r"Illegal options: (\S+)", message)
    if not illegal:
        return f"{message.rstrip('.!')}. Correct that option."
    described = java("java.util.Collections").list(build(name).listOptions())
    flags = [str(option.synopsis()).split() for option in described]
    valid = list(dict.fromkeys(words[0] for words in flags if words and words[0][0] == "-"))
    all_flags = f" It takes {listing(valid, most=30)}." if nearest(illegal[1], valid) else ""
    return f"{unknown('option', illegal[1], valid)}{all_flags}"


def _words(options: str) -> list[str]:
    return [str(word) for word in java("weka.core.Utils").splitOptions(options)]


def named_files(options: str) -> list[Path]:
    """The files that these options make Weka read, such as a cost matrix."""
    words = _words(options)
    found = [Path(word) for word in words[1:] if not re.fullmatch(r"-.*|[\d.eE+-]+", word)]
    if "CostSensitive" in options:  # it can look for RELATION.cost in a folder
        found += [folder / "wekaens.cost" for folder in (Path(), *found)]
    nested = [word for word in words[1:] if CLASS_NAME.match(word) and " " in word]
    files = [path for path in found if os.path.isfile(path)]  # noqa: PTH113, a word may be too long
    return files + [path for word in nested for path in named_files(word)]


def add_option(options: str, flag: str, value: str, inner: bool) -> str:
    """Set an option of the outermost class or, after the last `--`, of the innermost."""
    name, *words = _words(options)
    levels: list[list[str]] = [[]]
    for word in words:
        if word == "--":
            levels.append([])
        else:
            levels[-1].append(word)
    if inner and len(levels) == 1:
        levels.append([])
    level = levels[-1 if inner else 0]
    if flag in level:
        del level[level.index(flag) : level.index(flag) + 2]
    level[:0] = flag, value
    joined = [name, *levels[0]]
    for inner_level in levels[1:]:
        joined += ["--", *inner_level]
    return str(java("weka.core.Utils").joinOptions(joined))


def behind_filters(classifier: str, filters: Sequence[str]) -> str:
    """The options of a FilteredClassifier, if there are filters. This needs no JVM."""
    if not filters:
        return classifier
    chain = " ".join(["weka.filters.MultiFilter", *(f"-F {_quoted(step)}" for step in filters)])
    only = filters[0] if len(filters) == 1 else chain
    name, _, options = classifier.strip().partition(" ")
    wrapped = f"weka.classifiers.meta.FilteredClassifier -F {_quoted(only)} -W {name}"
    return f"{wrapped} -- {options}" if options else wrapped


def _quoted(options: str) -> str:
    escaped = options.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"' if " " in options else options


def full_options(built: JavaObject) -> str:
    """The class with every option spelt out, defaults included."""
    return str(java("weka.core.Utils").toCommandLine(built))


def packages_in(every_option: Iterable[str]) -> dict[str, str]:
    """By the classes that Weka makes of the options, since it takes short names too."""
    wekas = (options for options in every_option if not options.startswith("python "))
    return packages_of(f"{options} {full_options(build(options))}" for options in wekas)
