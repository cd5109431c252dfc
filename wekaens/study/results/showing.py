"""Which of a run's methods are shown under which names, and which are compared with each other."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from wekaens.base.errors import InputError, listing, option, unknown
from wekaens.base.parameters import given, only
from wekaens.base.patterns import check_each_matches, matching
from wekaens.metrics.catalogue import METRICS
from wekaens.store.records import DataRecord, MethodRecord
from wekaens.study.job.job import check_focus
from wekaens.study.job.varying import CONDITIONS, case_name, rival_name
from wekaens.study.results.results import Results, columns_of_task

_WORDS = {
    "label_noise": "label noise {:g}%",
    "max_size": "a size of up to {:,}",
    "max_bytes": "up to {:,} bytes",
    "size": "a size of {:,}",
    "max_nodes": "up to {:,} nodes",
}


def condition_words(key: str, value: float) -> str:
    is_share = key == "max_nodes" and value < 1
    return f"{100 * value:g}% of the nodes" if is_share else _WORDS[key].format(value)


class Condition(NamedTuple):
    """The methods that met the same problem. A run that varies no such key has one condition."""

    values: dict[str, float]
    results: Results

    @property
    def words(self) -> str:
        """For the end of a caption."""
        return "".join(f", at {condition_words(key, x)}" for key, x in self.values.items())

    @property
    def file_ending(self) -> str:
        return "".join(f"-{key}-{value:.15g}" for key, value in self.values.items())

    def with_plain_names(self) -> Results:
        """Without what all its methods' names say of the condition."""
        methods = self.results.manifest.methods
        return _only(
            self.results,
            {method.name: replace(method, name=rival_of(method)) for method in methods},
        )


def conditions(results: Results) -> list[Condition]:
    keys = [key for key in CONDITIONS if key in results.varied_columns]
    if not keys:
        return [Condition({}, results)]
    methods = results.manifest.methods
    stated = {method.name: _values_of(method, keys) for method in methods}
    found = list[dict[str, float]]()
    for values in stated.values():
        # A method with no budget, such as a baseline, is compared at each one.
        is_whole = not any(values.items() < other.items() for other in stated.values())
        if is_whole and values not in found:
            found.append(values)
    return [
        Condition(
            values,
            _only(
                results, {m.name: m for m in methods if stated[m.name].items() <= values.items()}
            ),
        )
        for values in found
    ]


def _values_of(method: MethodRecord, keys: list[str]) -> dict[str, float]:
    return given(**only({"label_noise": method.label_noise} | method.varied, keys))


def by_task(results: Results, datasets: Sequence[str] = ()) -> list[Results]:
    """Its data sets of each task, or only those that fit these patterns."""
    check_each_matches("data set", datasets, results.datasets)
    if not datasets and len(results.tasks) == 1:
        return [results]
    names = matching(datasets, results.datasets) if datasets else results.datasets
    wanted = [results.about[name] for name in names]
    tasks = sorted({data.task for data in wanted})
    parts = [_of_task(results, [data for data in wanted if data.task == task]) for task in tasks]
    for part in parts if len(parts) > 1 else []:
        [part.part] = part.tasks
    return parts


def _of_task(results: Results, datasets: list[DataRecord]) -> Results:
    names, task, focus = {data.name for data in datasets}, datasets[0].task, results.focus
    methods = [method for method in results.manifest.methods if method.task in (None, task)]
    if focus.metric and METRICS[focus.metric].for_regression != (task == "regression"):
        focus = replace(focus, metric=None)
    if not any(focus.control in _spellings(method) for method in methods):
        focus = replace(focus, control=None)

    def of_these(found: dict[Any, Any]) -> dict[Any, Any]:
        return {key: value for key, value in found.items() if key[0] in names}

    part = Results(
        replace(results.manifest, datasets=datasets, methods=methods),
        focus,
        insights=of_these(results.insights),
        chosen=of_these(results.chosen),
        traces=of_these(results.traces),
        row_caps=of_these(results.row_caps),
        left_out=of_these(results.left_out),
    )
    part.folds, part.summary = (
        columns_of_task(table[table.dataset.isin(names)], part.is_regression).reset_index(drop=True)
        for table in (results.folds, results.summary)
    )
    return part


def shown(
    results: Results, wanted: Sequence[str] | None = None, datasets: Sequence[str] = ()
) -> list[Results]:
    """For each task: only these methods, in this order, under the names that its focus gives."""
    known = [name for method in results.manifest.methods for name in _spellings(method)]
    for name in set(wanted or ()) - set(known):
        raise unknown("method", name, known)
    parts = [_with_methods(part, wanted) for part in by_task(results, datasets)]
    check_focus(
        results.focus, results.manifest.methods, {task for part in parts for task in part.tasks}
    )
    if not (parts := [part for part in parts if part.methods]):
        raise InputError("None of these methods ran on these data sets. Choose others.")
    return parts


def _with_methods(results: Results, wanted: Sequence[str] | None) -> Results:
    methods, new_names = results.manifest.methods, results.focus.rename or {}
    if not wanted and not new_names:
        return results
    if wanted:
        methods = [method for name in wanted for method in methods if name in _spellings(method)]
    chosen = {method.name: _renamed(method, new_names) for method in methods}
    counts = Counter(method.name for method in chosen.values())
    if twice := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"Two methods would be called {listing(twice)}. Rename them apart.")
    narrowed = _only(results, chosen)
    if chosen and results.focus.control and not narrowed.focus.control:
        raise InputError(
            f"The control {results.focus.control} is not shown. Give {option('control')}."
        )
    return narrowed


def rival_of(method: MethodRecord) -> str:
    return method.rival or rival_name(method.family, method.varied)


def _spellings(method: MethodRecord) -> tuple[str, str, str]:
    """Give its own name, that without its condition, and that of all its cases."""
    return method.name, rival_of(method), method.family


def _renamed(method: MethodRecord, new_names: Mapping[str, str]) -> MethodRecord:
    own, rival, family = _spellings(method)
    if new := new_names.get(family):
        method = replace(method, name=case_name(new, method.varied), family=new)
    if rival != family and (new := new_names.get(rival)):
        condition = only(method.varied, CONDITIONS)
        method = replace(method, name=case_name(new, condition), rival=new)
    if own != family and (new := new_names.get(own)):
        method = replace(method, name=new, rival=new)
    return method


def _only(results: Results, methods: Mapping[str, MethodRecord]) -> Results:
    """`methods` has the new description of each that stays, under its present name."""
    names = {old: method.name for old, method in methods.items()}

    def rows(table: pd.DataFrame) -> pd.DataFrame:
        kept = table[table.method.isin(names)].reset_index(drop=True)
        return kept.assign(method=kept.method.map(names))

    def by_pair(found: dict[tuple[str, str], Any]) -> dict[tuple[str, str], Any]:
        return {(data, names[old]): value for (data, old), value in found.items() if old in names}

    # The control of one condition stands for the same method in the others.
    known = results.manifest.methods
    control = next(
        (rival_of(method) for method in known if results.focus.control in _spellings(method)[:2]),
        None,
    )
    own = [method.name for method in known if method.name in names and rival_of(method) == control]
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
