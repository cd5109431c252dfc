"""From a job to its plan: the data is read and checked, and the manifest is begun."""

import platform
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from wekaens.bridge import jvm
from wekaens.bridge.packages import Package
from wekaens.bridge.queue import available_cores
from wekaens.core import limits
from wekaens.core.errors import InputError
from wekaens.core.listener import Listener
from wekaens.core.metrics import METRICS
from wekaens.core.parameters import field_names, given, only
from wekaens.learners.weka_packages import load_packages
from wekaens.recipe.recipe import Recipe
from wekaens.store.run_folder import Failure, Manifest
from wekaens.study.job import Focus, Job
from wekaens.study.plan import Plan
from wekaens.study.sources import Source, find_data, load_sources
from wekaens.study.stored_sources import is_on_stored_predictions, load_stored_sources
from wekaens.study.task import AnySource
from wekaens.study.varying import CONDITIONS
from wekaens.training.checks import check_recipe


def load_plan(job: Job, listener: Listener) -> Plan:
    """Check the job, read its data and say what was read. Nothing is trained or written."""
    is_stored, packages, notices = is_on_stored_predictions(job), list[Package](), list[str]()
    loaded: list[AnySource | Failure]
    if is_stored:
        loaded, versions = list(load_stored_sources(job)), jvm.python_versions()
    else:
        specs, notices = find_data(job)
        jvm.start(job.tables.heap)
        packages = load_packages(job.tables.packages, job.folder)
        for method in job.recipes:
            method.pool.check()
        loaded, versions = list(load_sources(specs, job)), jvm.versions()
        notices += dict.fromkeys(text for one in job.recipes for text in one.notices)
    sources = [item for item in loaded if not isinstance(item, Failure)]
    failures = [item for item in loaded if isinstance(item, Failure)]
    if not sources:
        raise InputError("\n".join(failure.message for failure in failures))
    _check(job, sources)
    for source in sources:
        listener.status(_summary(source.description))
    notices += [*job.notices, *_notices(job, sources)]
    for notice in notices:
        listener.notice(notice)
    machine = f"{platform.system()} {platform.machine()}, {available_cores()} cores"
    manifest = Manifest(
        name=job.tables.name,
        protocol=asdict(job.protocol),
        seed=job.tables.seed,
        filters=list(job.tables.filters),
        versions=versions | {"machine": machine} | {one.name: one.identity for one in packages},
        datasets=[source.description for source in sources],
        methods=[_describe(method, is_stored) for method in job.recipes],
        notices=notices,
        failures=failures,
        focus=given(**only(vars(job.tables), field_names(Focus))),
    )
    return Plan(job, manifest, {source.name: source for source in sources}, packages)


def _check(job: Job, sources: list[AnySource]) -> None:
    folds = sum(
        one.resampling.count if isinstance(one, Source) else len(one.files) for one in sources
    )
    entries = folds * job.protocol.repeats * len(job.recipes)
    limits.TASKS.check(entries, f"This job, with {entries:,},")
    metric, has_positive = job.tables.metric, any(one.description["positive"] for one in sources)
    if metric and METRICS[metric].needs_positive and not has_positive:
        raise InputError(f"No data set has a positive label, which {metric} needs. Use --positive.")


def _notices(job: Job, sources: list[AnySource]) -> Iterator[str]:
    for source in sources:
        found = list(source.notices)
        if isinstance(source, Source):
            found += [text for recipe in job.recipes for text in check_recipe(recipe, source.data)]
            slow = [method.name for method in job.recipes if source.is_slow(method)]
            found += [f"{name} is slow here, and runs only with --slow." for name in slow]
        yield from (f"{source.name}: {text}" for text in dict.fromkeys(found))
    if any(method.varied.keys() - set(CONDITIONS) for method in job.recipes):
        yield (
            "The best case of a grid, picked by these test folds, has an optimistic score. "
            "Report the whole grid, or confirm your choice on other data."
        )


def _summary(data: dict[str, Any]) -> str:
    size = f"{data['rows']:,} rows, " + (data.get("stored") or f"{data['attributes']:,} attributes")
    if data["regression"]:
        return f"{data['name']}: {size}, numeric target {data['class']!r}"
    positive = "" if data["positive"] is None else f", of which {data['positive']!r} is positive"
    return (
        f"{data['name']}: {size}, class {data['class']!r} with {data['classes']} labels{positive}"
    )


def _describe(method: Recipe, is_stored: bool) -> dict[str, object]:
    return {
        "name": method.name,
        "pool_name": "stored" if is_stored else method.pool_name,
        "pool": {"learners": [], "bags": 0, "validation": None}
        if is_stored
        else asdict(method.pool),
        "selector": method.selector_identity,
        "goal": method.goal and asdict(method.goal),
        "family": method.family,
        "varied": method.varied,
        "label_noise": method.label_noise,
    }
