"""Choosing names by patterns, as a shell does."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from wekaens.base.errors import unknown


def matching(patterns: Iterable[str], names: Iterable[str]) -> list[str]:
    """The names that are among the patterns, or fit one such as `iris*`."""
    patterns = list(patterns)
    return [
        name
        for name in names
        if any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)
    ]


def check_each_matches(kind: str, patterns: Iterable[str], names: Iterable[str]) -> None:
    names = list(names)
    for pattern in patterns:
        if not matching([pattern], names):
            raise unknown(kind, pattern, names)
