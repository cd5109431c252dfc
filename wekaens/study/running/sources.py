"""A job's data sets, loaded. A bad file is a failure of its own, not of the job."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from wekaens.base.errors import HeapFullError, InputError, counted, option, unknown
from wekaens.base.notices import Notice, notice
from wekaens.base.seeds import key_of
from wekaens.core.dataset import Dataset, checked_groups
from wekaens.core.resampling import Population, Resampling, Split, in_time_order
from wekaens.data.files import joined, load_test, raw_table, read_table
from wekaens.data.infer.decisions import training_data
from wekaens.data.infer.targets import with_task
from wekaens.data.readers.text import reading
from wekaens.data.table import Table
from wekaens.metrics.scored import ScoredOn
from wekaens.model.profiling import Watch, profile_of
from wekaens.store.keys import data_key
from wekaens.store.records import DataRecord, Failure
from wekaens.study.job.data_sets import Found
from wekaens.study.job.given_folds import (
    GivenFolds,
    consecutive_splits,
    splits_by_column,
)
from wekaens.study.job.job import Job, resampling_of
from wekaens.study.job.official_splits import OfficialSplits, read_splits
from wekaens.study.running.table_source import TableSource
from wekaens.study.running.work_item import Source
from wekaens.training.checks import check_data, check_method

_OPTIONAL = "ignore", "keep", "nominal", "text"


def _named(spec: Found) -> set[str]:
    return {name for key in _OPTIONAL for name in getattr(spec, key)}


def load_sources(specs: list[Found], job: Job) -> Iterator[Source | Failure]:
    """A column that is named for several data sets need not be in each of them."""
    counts = Counter(name for spec in specs for name in _named(spec))
    shared = {name for name, count in counts.items() if count > 1}
    unmet, columns = set(shared), list[str]()
    for spec in specs:
        try:
            table, first = read_first(spec, shared)
            unmet -= _named(first)
            columns += table.names
            yield _in_each_form(replace(spec, task=first.task), job, table, first)
        except InputError as error:
            yield Failure(str(spec.name), str(error))
        except HeapFullError as error:
            yield Failure(str(spec.name), f"{spec.path}: {error}")
    if unmet and columns:
        raise unknown("column", min(unmet), dict.fromkeys(columns))


def read_first(spec: Found, optional: Collection[str] = ()) -> tuple[Table, Found]:
    """Its first file, and the options by which that is read."""
    first = replace(spec, path=str(spec.fold_files[0][0])) if spec.fold_files else spec
    raw = raw_table(first.table(), first)
    for key in _OPTIONAL:
        present: Any = tuple(
            name for name in getattr(spec, key) if name not in optional or raw.has(name)
        )
        first = replace(first, **{key: present})
    first = replace(first, ignore=(*first.ignore, *filter(None, [spec.fold_column])))
    if spec.has_folds:  # given folds win over a drift
        first = replace(first, shuffle=True)
    table = read_table(first.table(), first, raw)
    with reading(first.path or str(spec.name), spec.encoding):
        return table, with_task(table, first)


def _in_each_form(spec: Found, job: Job, table: Table, first: Found) -> TableSource:
    """With its string columns too, where only some methods read those."""
    files = [spec.test] if spec.test else [path for pair in spec.fold_files for path in pair][1:]
    reads_text = [method.pool.reads_text for method in job.methods_for(spec.is_regression)]
    make = partial(_source, spec, job, table, first, files)
    source = make(all(reads_text))
    if any(reads_text) and not all(reads_text) and not spec.text:
        return replace(source, with_strings=make(True))
    return source


def _source(
    spec: Found, job: Job, table: Table, first: Found, files: list[Path], with_strings: bool
) -> TableSource:
    """`first` says how the table was read. The rows of the other files come under its schema."""
    for key in ("time_column", "splits") if spec.fold_files else ():
        if getattr(spec, key) is not None:
            raise InputError(f"{spec.path}: It has folds of its own. Remove {option(key)}.")
    with reading(first.path or str(spec.name), spec.encoding):
        train = training_data(table, first, with_strings)
    others = [load_test(path, spec, train.schema) for path in files]
    parts, classes = [train, *others], len(train.schema.labels)
    if classes and any(part.y.max() >= classes for part in parts[2::2]):
        raise InputError(f"{spec.path}: The folds declare different classes. Give all one header.")
    test = joined(others) if others else None
    # Our own split, and folds that came with the data, have no order of Weka's to follow.
    is_wekas = job.protocol.kind != "split" and not spec.has_folds
    whole = train.with_unlabelled if is_wekas else None
    first_part = train if whole is None else whole
    data = joined([first_part, *others]) if others else first_part
    given = consecutive_splits([len(part) for part in (first_part, *others)]) if others else None
    notices = list(dict.fromkeys(one for part in parts for one in part.notices))
    if spec.fold_column and not others:
        folds = table.texts(table.find(spec.fold_column))
        given = splits_by_column(checked_groups([folds[row] for row in train.row_numbers]))
    resampling, repeats = resampling_of(job.protocol), None
    resampling = resampling if train.times is None else in_time_order(resampling)
    if spec.splits:
        given, resampling, repeats = _official(spec.splits, job, len(table), train)
    elif given and not spec.test:
        resampling = GivenFolds(len(given), key_of([split.test.tolist() for split in given]))
    own_folds = resampling.count if given and not spec.test else None
    if own_folds and (not spec.splits or job.options.folds or job.options.test_percent):
        notices.append(notice("own-folds" if own_folds > 1 else "own-test-file", folds=own_folds))
    population = Population(data.strata, given, data.group_codes, data.times, classes=classes)
    key, schema, methods = data_key(train, test), train.schema, job.methods_for(not classes)
    key = key if whole is None else key_of(key, whole.digest)
    with reading(spec.path or str(spec.name), spec.encoding):
        notices += resampling.check(population, train.schema.labels)
    if spec.test and test:
        watch = Watch(profile_of(train, bits_a_row=1000), train.schema)
        watch.add(test)
        notices += [one.about("In the test file") for one in watch.notices()]
    notices += check_data(train)
    notices += [one for method in methods for one in check_method(method, data)]
    slow = [method.name for method in methods if {method.name, method.family} & set(spec.slow)]
    notices += [notice("slow-method", method=name) for name in slow]
    record = DataRecord(
        name=str(spec.name),
        file=Path(spec.path).name,
        rows=sum(map(len, parts[:2])) if spec.fold_files else len(train),
        attributes=len(schema.columns),
        target=schema.target.name,
        labels=schema.labels,
        positive=schema.positive,
        digest=train.digest,
        test_digest=test.digest if test else None,
        group=schema.group_column,
        time=schema.time_column,
        given_folds=own_folds,
        given_repeats=repeats,
        openml=spec.openml,
        decisions=schema.decisions,
        scored_on=_scored_on(notices),
        rows_key=key_of(key, resampling.key(0, 0), data.row_numbers.tolist()),
    )
    return TableSource(record, tuple(notices), data, population, resampling, key, spec.slow)


def _official(
    path: Path, job: Job, rows: int, train: Dataset
) -> tuple[list[Split], Resampling, int]:
    """Its splits, and how many of their repeats are run: all, unless the job asks for fewer."""
    repeats = read_splits(path, rows, train.row_numbers)
    asked = job.options.repeats or job.options.protocol.get("repeats") or len(repeats)
    if asked > len(repeats):
        raise InputError(
            f"{path} has {counted(len(repeats), 'repeat')}. Lower {option('repeats')}."
        )
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    given = [split for repeat in repeats[:asked] for split in repeat]
    return given, OfficialSplits(len(repeats[0]), digest, job.options.seed), asked


def _scored_on(notices: list[Notice]) -> ScoredOn:
    kinds = {one.kind for one in notices}
    if "training-rows" in kinds:
        return "training rows"
    return "known groups" if "shared-groups" in kinds else "test rows"
