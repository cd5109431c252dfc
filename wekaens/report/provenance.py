"""The sections of a report that say what went wrong, and what the numbers were made from."""

import math
from pathlib import Path

import pandas as pd

from wekaens.base.errors import counted
from wekaens.report.page import Content, Section
from wekaens.report.settings import learner_words, selector_name, setting_words
from wekaens.report.tables import Cell, Table, number
from wekaens.store.records import DataRecord
from wekaens.study.results.results import Results


def problems(results: Results) -> list[list[str]]:
    """Failures, then whatever else lacks results, as after a run that was stopped."""
    rows = [[failure.where, failure.detail] for failure in results.manifest.failures]
    explained = {(failure.dataset, failure.method) for failure in results.manifest.failures}
    for row in results.summary.itertuples():
        where = f"{row.dataset}, {row.method}"
        if row.folds_done < row.folds_planned and (row.dataset, row.method) not in explained:
            done = f"{row.folds_done} of {row.folds_planned} folds are done."
            rows.append([where, f"{done} Run the job again to finish."])
    return rows


def notices_section(results: Results) -> Section:
    failures = problems(results)
    parts: list[Content] = []
    if failures:
        parts.append(Table("failures", "Failures", ["Where", "What"], failures))
    notices = list(map(str, results.manifest.notices))
    notices += [
        f"{dataset}, {method}, {counted(count, 'fold')}: left out: {text}"
        for (dataset, method), texts in results.left_out.items()
        for text, count in texts.items()
    ]
    if notices:
        parts.append(Table("notices", "Notices", ["Notice"], [[text] for text in notices]))
    title = f"{counted(len(failures), 'failure')} and {counted(len(notices), 'notice')}"
    if outdated := len(results.manifest.faults):
        title += f"; {counted(outdated, 'method')} must be run again"
    return Section(title, [*(parts or ["Nothing failed."]), *row_caps_table(results)], folded=True)


def row_caps_table(results: Results) -> list[Table]:
    rows = [
        [dataset, method, ", ".join(f"{learner} {cap:,}" for learner, cap in caps.items())]
        for (dataset, method), caps in results.row_caps.items()
        if caps
    ]
    header = ["Data set", "Method", "Learners, and the most rows that each trained on"]
    note = "A capped learner trains on a seeded sample of the training rows, stratified by class."
    return [Table("row-caps", "Row caps", header, rows, note)] if rows else []


def data_table(results: Results, name: str = "data") -> Table:
    digests, words = reference_digests(), {True: "yes", False: "no", None: ""}
    rows: list[list[Cell]] = [
        [
            *(data.name, data.target),
            *(number(n, 0) for n in (data.rows, data.attributes or math.nan, len(data.labels))),
            " / ".join(digest[:16] for digest in (data.digest, data.test_digest) if digest),
            words[is_reference_copy(data, digests)],
        ]
        for data in results.manifest.datasets
    ]
    header = ["Data set", "Class", "Rows", "Attributes", "Classes", "Digest", "Reference copy"]
    note = (
        "The digest is the start of a SHA-256 over values, labels and their order. "
        "A reference copy is one that gives the papers' baseline figures."
    )
    return Table(name, "Data", header, rows, note)


def openml_words(data: DataRecord) -> str:
    return "OpenML task {task}, data set {dataset}, version {version}".format(**data.openml or {})


def provenance_section(results: Results) -> Section:
    manifest = results.manifest
    facts = manifest.versions | {"seed": str(manifest.seed)}
    facts["filters"] = "; ".join(manifest.filters) or "none"
    facts |= {data.name: openml_words(data) for data in manifest.datasets if data.openml}
    methods = [
        [
            *(method.name, learner_words(method, manifest.filters), selector_name(method)),
            setting_words(method, results.is_regression),
        ]
        for method in manifest.methods
    ]
    return Section(
        "Versions, seeds and data",
        [
            data_table(results),
            Table("methods", "Methods", ["Method", "Learners", "Selector", "Settings"], methods),
            Table("versions", "Versions and seed", ["Item", "Value"], list(facts.items())),
            "run.json has every parameter and the full digests.",
        ],
    )


def reference_digests() -> dict[str, str]:
    """For each digest, the data set's name."""
    table = pd.read_csv(Path(__file__).with_name("reference_copies.csv"))
    return dict(zip(table.digest, table.dataset, strict=True))


def is_reference_copy(data: DataRecord, digests: dict[str, str]) -> bool | None:
    """None for a data set that has no reference copy."""
    if data.digest in digests:
        return True
    return False if data.name in digests.values() else None
