"""Which of a run's methods are shown under which names, and which are compared with each other."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from wekaens.core.errors import InputError, listing, unknown
from wekaens.study.results import Results
from wekaens.study.varying import CONDITIONS, case_name, rival_name

Method = dict[str, Any]


class Condition(NamedTuple):
    """The methods that met the same problem. A run that varies no such key has one condition."""

    values: dict[str, Any]
    results: Results

    @property
    def words(self) -> str:
        """For the end of a caption."""
        return "".join(f", at {key.replace('_', ' ')} {x:g}%" for key, x in self.values.items())

    @property
    def file_ending(self) -> str:
        return "".join(f"-{key}-{value:g}" for key, value in self.values.items())

    def with_plain_names(self) -> Results:
        """Without what all its methods' names say of the condition."""
        methods = self.results.manifest.methods
        return _only(self.results, {one["name"]: one | {"name": _rival(one)} for one in methods})


def conditions(results: Results) -> list[Condition]:
    keys = [key for key in CONDITIONS if key in results.varied_columns]
    if not keys:
        return [Condition({}, results)]
    groups: dict[tuple[float, ...], dict[str, Method]] = {}
    for method in results.manifest.methods:
        values = tuple(method["varied"].get(key, method.get(key, 0)) for key in keys)
        groups.setdefault(values, {})[method["name"]] = method
    return [
        Condition(dict(zip(keys, values, strict=True)), _only(results, methods))
        for values, methods in groups.items()
    ]


def shown(results: Results, wanted: Sequence[str] | None = None) -> Results:
    """With only these methods, in this order, and under the names that its focus gives them."""
    methods, new_names = results.manifest.methods, results.focus.rename or {}
    if not wanted and not new_names:
        return results
    known = [name for method in methods for name in _spellings(method)]
    for name in set(wanted or ()) - set(known):
        raise unknown("method", name, known)
    if wanted:
        methods = [one for name in wanted for one in methods if name in _spellings(one)]
    chosen = {method["name"]: _renamed(method, new_names) for method in methods}
    counts = Counter(method["name"] for method in chosen.values())
    if twice := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"Two methods would be called {listing(twice)}. Rename them apart.")
    narrowed = _only(results, chosen)
    if results.focus.control and not narrowed.focus.control:
        raise InputError(f"The control {results.focus.control} is not shown. Give --control.")
    return narrowed


def _rival(method: Method) -> str:
    return method.get("rival") or rival_name(
        method["name"], method.get("family"), method.get("varied", {})
    )


def _spellings(method: Method) -> tuple[str, str, str]:
    """Its own name, that without its condition, and that of all its cases."""
    return method["name"], _rival(method), method.get("family") or method["name"]


def _renamed(method: Method, new_names: Mapping[str, str]) -> Method:
    (own, rival, family), varied = _spellings(method), method.get("varied", {})
    if family in new_names:
        method = method | {"family": new_names[family]}
        method["name"] = case_name(new_names[family], varied)
    if rival in new_names and rival != family:
        condition = {key: value for key, value in varied.items() if key in CONDITIONS}
        method = method | {
            "name": case_name(new_names[rival], condition),
            "rival": new_names[rival],
        }
    if own in new_names and own != family:
        method = method | {"name": new_names[own], "rival": new_names[own]}
    return method


def _only(results: Results, methods: Mapping[str, Method]) -> Results:
    """`methods` has the new description of each that stays, under its present name."""
    names = {old: method["name"] for old, method in methods.items()}

    def rows(table: pd.DataFrame) -> pd.DataFrame:
        kept = table[table.method.isin(names)].reset_index(drop=True)
        return kept.assign(method=kept.method.map(names))

    def by_pair(found: dict[tuple[str, str], Any]) -> dict[tuple[str, str], Any]:
        return {(data, names[old]): one for (data, old), one in found.items() if old in names}

    # The control of one condition stands for the same method in the others.
    known = results.manifest.methods
    control = next(
        (_rival(one) for one in known if results.focus.control in _spellings(one)[:2]), None
    )
    own = [one["name"] for one in known if one["name"] in names and _rival(one) == control]
    part = replace(
        results,
        manifest=replace(results.manifest, methods=list(methods.values())),
        focus=replace(results.focus, control=names[own[0]] if own else None, rename=None),
        insights={
            entry._replace(method=names[entry.method]): insight
            for entry, insight in results.insights.items()
            if entry.method in names
        },
        chosen=by_pair(results.chosen),
        traces=by_pair(results.traces),
        row_caps=by_pair(results.row_caps),
        left_out=by_pair(results.left_out),
    )
    part.folds, part.summary = rows(results.folds), rows(results.summary)
    return part
