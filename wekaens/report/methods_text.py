"""paper/methods.tex: how a run was done, in paragraphs that come from its records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from wekaens.base.errors import counted
from wekaens.base.text import joined_by_and
from wekaens.recipe.methods import TUNING_FOLDS
from wekaens.report import settings
from wekaens.report.citing import cite, topics_of
from wekaens.report.latex import breakable
from wekaens.report.provenance import openml_words, problems
from wekaens.report.scores import describe_protocol
from wekaens.report.statistics import note_on_time
from wekaens.store.records import MethodRecord
from wekaens.study.results.results import Results
from wekaens.study.results.showing import condition_words, conditions
from wekaens.study.results.significance import (
    FEWEST_DATASETS,
    LEVEL,
    corrected_for,
    t_tests,
)

_SAMPLERS = {
    "bootstrap": "each on a bootstrap sample",
    "running-sum": "each on a sample drawn by the running sum of the weights",
    "forest": "with the samples and seeds of Weka's RandomForest",
    "adaboost": "as the rounds of AdaBoostM1",
    "all-rows": "each on all rows",
}


def methods_text(results: Results) -> str:
    """Each sentence is LaTeX already."""
    paragraphs = {
        "Data": _data,
        "Protocol": _protocol,
        "Pools": _pools,
        "Methods": _methods,
        "Tuning": _tuning,
        "Tests": _tests,
        "Software": _software,
    }
    written = {title: "\n".join(sentences(results)) for title, sentences in paragraphs.items()}
    body = "".join(f"\\paragraph{{{title}}}\n{text}\n\n" for title, text in written.items() if text)
    return f"\\begin{{sloppypar}}\n{body}\\end{{sloppypar}}\n"


def _data(results: Results) -> Iterator[str]:
    sets = results.manifest.datasets
    fewest, most = min(data.rows for data in sets), max(data.rows for data in sets)
    rows = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    yield breakable(
        f"We used {counted(len(sets), 'data set')} of {rows} rows: "
        f"{joined_by_and(results.datasets)}."
    )
    if official := [f"{data.name} is {openml_words(data)}" for data in sets if data.openml]:
        yield f"{breakable('; '.join(official))}{cite('openml')}."
    for data in sets:
        yield from (breakable(f"On {data.name}: {one.notice}") for one in data.decisions)
    if filters := results.manifest.filters:
        yield breakable(f"These filters were fitted on training rows only: {'; '.join(filters)}.")


def _protocol(results: Results) -> Iterator[str]:
    yield breakable(describe_protocol(results))
    yield "All methods met the same folds. A score pools the folds of a repeat."
    for key in conditions(results)[0].values:
        values = dict.fromkeys(one.values[key] for one in conditions(results) if key in one.values)
        words = joined_by_and(condition_words(key, value) for value in values)
        yield breakable(f"Methods were compared only within a condition: {words}.")
    if failed := [where for where, _ in problems(results)]:
        yield breakable(f"Results are missing for {'; '.join(failed)}.")


def _pools(results: Results) -> Iterator[str]:
    users: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for method in results.manifest.methods:
        if method.selector or method.taught_nodes:
            users[_pool_words(method, results.manifest.filters)][method.family] = None
    for words, names in users.items():
        yield breakable(f"The pool of {joined_by_and(names)} {words}")
    for (dataset, name), left_out in results.left_out.items():
        yield from (breakable(f"On {dataset}, {name} left out: {one}") for one in left_out)


def _pool_words(method: MethodRecord, filters_of_job: list[str]) -> str:
    if not (pool := settings.pool_table(method)) or not method.learners:
        return "was read from stored predictions."
    words = f"held {joined_by_and(map(_learner_words, pool['learners']))}"
    if method.bags:
        words += f", trained {method.bags} times, {_SAMPLERS[pool['sampler']]}"
    if pool.get("subspace"):
        words += f", and with {pool['subspace']:.0%} of the features"
    words += "".join(f", after {one}" for one in method.filters if one not in filters_of_job) + "."
    if rows := settings.validation_words(method):
        words += f" Members were judged on {rows}."
    asides = {
        "race": " Only the learners that helped on a first fold were trained on the others.",
        "refit": " Members were then trained again on all training rows.",
        "time_limit": f" Only the learners that finished in {method.time_limit} seconds took part.",
    }
    return words + "".join(text for key, text in asides.items() if rows and pool.get(key))


def _learner_words(learner: Mapping[str, Any]) -> str:
    parts = [f"{key}={value}" for key, value in (learner.get("parameters") or {}).items()]
    if sweep := learner.get("sweep"):
        parts.append("swept with " + ", ".join(f"{k}={v}" for k, v in sweep.items() if v))
    limits = ("max_rows", "max_columns", "only_over_rows", "only_up_to_rows", "only_up_to_classes")
    parts += [f"{key}={learner[key]}" for key in ("features", *limits) if learner.get(key)]
    name = _short(learner.get("weka") or learner["python"])
    return f"{name} ({', '.join(parts)})" if parts else name


def _short(options: str) -> str:
    return re.sub(r"\bweka\.(?:[a-z]\w*\.)+", "", options)


def _methods(results: Results) -> Iterator[str]:
    families: defaultdict[str, list[MethodRecord]] = defaultdict(list)
    for method in results.manifest.methods:
        families[method.family].append(method)
    for family, cases in families.items():
        first, values = cases[0], defaultdict[str, dict[str, None]](dict)
        for case in cases:
            for key, value in (
                case.varied | settings.settings(case, results.is_regression)
            ).items():
                values[key][str(value)] = None
        stated = ", ".join(f"{key} = {' or '.join(some)}" for key, some in values.items())
        what = f"the selector {settings.selector_name(first)}"
        if first.taught_nodes:
            what = "a small forest that was taught its pool's answers on real and made-up rows"
        elif not first.selector:
            what = _short(settings.learner_words(first, results.manifest.filters))
        name = f"\\textbf{{{breakable(family)}}} was {breakable(what)}{cite(*topics_of(first))}"
        yield name + (f", with {breakable(stated)}." if stated else ".")
    if filled := results.filled:
        yield breakable(
            f"Where {joined_by_and(filled)} chose too few members, those that were best alone on "
            "the validation rows filled the size up."
        )


def _tuning(results: Results) -> Iterator[str]:
    grids = {one.family: settings.tuned(one) for one in results.manifest.methods}
    for name in filter(grids.get, grids):
        over = joined_by_and(f"{key} over {values}" for key, values in grids[name].items())
        yield breakable(
            f"In each fold, {name} tuned {over}, by {TUNING_FOLDS}-fold cross-validation of its "
            "selection on the validation rows."
        )
    swept = {
        one.family: None
        for one in results.manifest.methods
        if any(learner.get("sweep") for learner in settings.pool_table(one).get("learners", ()))
    }
    if swept:
        yield breakable(f"The pool of {joined_by_and(swept)} swept its learners' parameters.")
    yield "Nothing else was tuned." if swept or any(grids.values()) else "No method was tuned."


def _tests(results: Results) -> Iterator[str]:
    first = conditions(results)[0].with_plain_names()
    if results.on_training_rows or len(first.methods) < 2:
        return
    yield breakable(f"Methods were compared by {results.metric.title}, at a level of {LEVEL}.")
    family = f"Holm's correction{cite('holm')} for {breakable(corrected_for(first))}"
    if len(t_tests(first)):
        yield (
            f"Within a data set we used the corrected t-test on the folds{cite('t-test')}, with "
            f"{family}.{breakable(note_on_time(results))}"
        )
    sets, methods = first.merits(first.metric).shape
    if sets >= FEWEST_DATASETS:
        overall = " Friedman's test with Nemenyi's critical difference, and" * (methods > 2)
        yield (
            f"Across data sets we used{overall} Wilcoxon's signed-rank test{cite('ranks')}, with "
            f"{family}."
        )


def _software(results: Results) -> Iterator[str]:
    versions = dict(results.manifest.versions)
    machine = f", on {versions.pop('machine')}" if "machine" in versions else ""
    named = (
        breakable(f"{name} {version}") + (cite("weka") if name == "Weka" else "")
        for name, version in versions.items()
    )
    yield f"We ran {joined_by_and(named)}{breakable(machine)}."
