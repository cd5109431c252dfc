"""Lifting the files of earlier releases to today's form, as they are opened.

No other module knows of a release.
"""

import base64
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.base.notices import notice
from wekaens.base.parameters import given, only
from wekaens.base.seeds import key_of
from wekaens.core.dataset import positive_class
from wekaens.core.row_digests import marks_of
from wekaens.selection.catalogue import built_in
from wekaens.store import prediction_file
from wekaens.store.keys import file_name
from wekaens.store.records import Entry, Failure, Manifest, SelectionRecord

# A JSON or TOML object, as it was stored.
Stored = dict[str, Any]
# From a key to its record.
SelectionAt = Callable[[str], SelectionRecord | None]
# The names that a model's details had up to format 4, and those in its estimate today.
_ESTIMATE = {"nested": "figures", "nested_folds": "folds", "last_known_score": "last_known_score"}
_ERRORS = {
    "residuals": "residuals",
    "scaled_residuals": "scaled_residuals",
    "error_line": "line",
    "errors_scale": "follow_the_line",
}
_SEALED_IN_FORMAT_2 = (
    *("header", "classes", "members", "weights", "vote"),
    *("chain_of_model", "combiners", "packages"),
)


def job(document: Stored) -> Stored:
    """`auto` once had the pool `varied`, so a job that changes only that pool means it."""
    pools, auto = document.get("pools", {}), document.get("methods", {}).get("auto")
    if auto == {} and "varied" in pools and "auto" not in pools and "pool" not in document:
        auto["pool"] = "varied"
    for pool in pools.values() if isinstance(pools, dict) else ():
        _rename_pool_keys(pool)
    return _with_pools_renamed(document)


def estimator(state: Stored) -> Stored:
    """What a pickle holds of one."""
    return _with_pools_renamed(state)


def _with_pools_renamed(table: Stored) -> Stored:
    _rename_pool_keys(table.get("pool"))
    for key in ("methods", "parameters"):
        if isinstance(inner := table.get(key), dict):
            for one in (inner, *inner.values()):
                _rename_pool_keys(one.get("pool") if isinstance(one, dict) else None)
    return table


def _rename_pool_keys(pool: object) -> None:
    """`block_rows` was `threshold`, and a learner's `effort` was its `cost`."""
    if isinstance(pool, dict):
        if "threshold" in pool:
            pool["block_rows"] = pool.pop("threshold")
        pool = pool.get("learners")
    for learner in pool if isinstance(pool, list | tuple) else ():
        if isinstance(learner, dict) and "cost" in learner:
            learner["effort"] = learner.pop("cost")


def record(stored: Stored) -> Stored:
    """Of a pool, a selection or a model. Up to format 4 these held sentences."""
    for member in stored["members"]:
        member.setdefault("learner", member["name"].partition(" -")[0])
    stored["left_out"] = [
        {"learner": "", "reason": "unknown", "detail": one} if isinstance(one, str) else one
        for one in stored["left_out"]
    ]
    return stored


def is_sealed(fields: Stored) -> bool:
    """Take a model's seal off, and say whether it holds. Release 0.1 sealed nothing."""
    if "seal" in fields or fields["format"] >= 3:
        return fields.pop("seal", None) == key_of(fields)
    if "seal" not in fields.get("details", {}):
        return fields["versions"]["wekaens"] == "0.1.0"
    return fields["details"].pop("seal") == key_of(only(fields, _SEALED_IN_FORMAT_2))


def model_manifest(fields: Stored) -> Stored:
    if (version := fields.pop("format")) >= 5:
        return fields
    fields = _model_of_format_3(fields) if version < 4 else fields
    details, schema = fields["details"], fields["schema"]
    time, group = schema.get("time_column"), schema.get("group_column")
    details["estimate"] = {
        "question": "later time" if time else "new group" if group else "new rows",
        "column": time or group,
        "errors": {new: details.pop(old) for old, new in _ERRORS.items() if old in details},
        **{new: details.pop(old) for old, new in _ESTIMATE.items() if old in details},
    }
    _with_pools_renamed(fields["recipe"])
    return record(fields)


def _model_of_format_3(fields: Stored) -> Stored:
    details = fields.setdefault("details", {})
    header = fields["schema"] = fields.pop("header") | details.pop("header", {})
    header["unused_columns"], fields["block_rows"] = header.pop("left_out"), fields.pop("threshold")
    if not header["unused_columns"]:
        header["class_position"] = header["class_index"] + 1
    header["conventions"] = {"in_utc": True, "first_year": 1969}
    target = header["columns"][header["class_index"]]
    if details.get("from_array") is None:
        names = [column["name"] for column in header["columns"] if column is not target]
        made_up = all(re.fullmatch(r"x\d+", name) for name in names + header["unused_columns"])
        details["from_array"] = made_up and bool(fields.get("classes"))
    if profile := details.get("profile"):
        digests = np.frombuffer(base64.b64decode(profile.pop("rows", "")), "<u8")
        profile.pop("groups", None)
        if len(digests):  # of a long table, only the 20,000 smallest were kept
            share = float(digests[-1]) / 2**64 if len(digests) == 20_000 else 1.0
            profile |= {"marks": marks_of(digests), "marked_share": share}
    recipe = details.pop("recipe", None) or _first_recipe(fields)
    recipe |= {"goal": recipe.pop("metric", None), "seed": fields.pop("seed")}
    recipe.setdefault("group", header.get("group_column"))
    recipe["task"] = "regression" if target["kind"] == "numeric" else "classification"
    return fields | {"recipe": given(**recipe)}


def _first_recipe(fields: Stored) -> Stored:
    """Release 0.1 stored no recipe, and no pool."""
    if not fields["parameters"]:
        return {"method": fields["members"][0]["options"], "filters": fields["filters"]}
    method, parameters = built_in(fields["parameters"]) or (fields["method"], None)
    return {"method": method, "parameters": parameters, "filters": fields["filters"]}


def run_manifest(fields: Stored, folder: Path, selection: SelectionAt) -> Stored:
    if (version := fields.pop("format")) >= 5:
        return fields
    texts = fields.pop("outdated", []) + fields["notices"]
    fields["notices"] = [notice("unknown", text=text) for text in texts]
    fields["failures"] = [_failure(fields["entries"], *pair) for pair in fields["failures"]]
    fields["is_quick"] = fields["name"].endswith(" (quick, on small data)")
    return fields if version == 4 else _run_of_format_3(fields, folder, selection)


def _failure(entries: list[list[str]], where: str, detail: str) -> Failure:
    for dataset, method, *_ in entries:
        if found := re.fullmatch(rf"{re.escape(f'{dataset}, {method}')}, ([\d,]+) folds?", where):
            return Failure(dataset, detail, method, int(found[1].replace(",", "")))
    return Failure(where, detail)


def _run_of_format_3(fields: Stored, folder: Path, selection: SelectionAt) -> Stored:
    for data in fields["datasets"]:
        if "labels" not in data:
            data |= _first_labels(data, fields["entries"], folder, selection)
        data["target"] = data.pop("class")
        del data["classes"]
        data.pop("regression", None)
    release = fields["versions"]["wekaens"].removesuffix(".0")
    for method in fields["methods"]:
        pool, name = method["pool"], method["name"]
        method |= given(**only(pool, ["bags", "validation", "filters"]))
        method["learners"] = [row["weka"] or row["python"] for row in pool["learners"]]
        method["time_limit"] = None if pool.get("only") else pool.get("time_limit")
        method["family"] = method.get("family") or name
        is_unseen = pool["validation"] not in ("bootstrap", "training", "none")
        if release == "0.1" and fields["filters"] and is_unseen:
            fault = "outdated-filters"
        elif release in ("0.1", "0.2") and pool["validation"] == "out-of-bag":
            fault = "outdated-out-of-bag"
        else:
            continue
        fields["notices"].append(notice(fault, release=release, is_fault=True).about(name))
    return {"focus": {}} | fields


def _first_labels(
    data: Stored, entries: list[list[str]], folder: Path, selection: SelectionAt
) -> Stored:
    """Release 0.1 has its labels only in its prediction files, and named no positive one."""
    labels: Sequence[str] = [str(code) for code in range(data["classes"])]
    records = (selection(entry[-1]) for entry in entries if entry[0] == data["name"])
    truth = np.concatenate([[], *(record.scored_rows()[:, 0] for record in records if record)])
    if files := list((folder / "predictions" / file_name(data["name"])).glob("*.test.arff*")):
        newest = max(files, key=lambda path: path.stat().st_mtime)
        labels = prediction_file.decode(newest.read_bytes(), str(newest)).predictions.labels
    positive = positive_class((), truth, None)
    return {"labels": labels, "positive": None if positive is None else labels[positive]}


def had_no_insight(record: SelectionRecord) -> bool:
    """Say whether release 0.1 made this record. Each later one has one of these metrics."""
    return not record.metrics.keys() & {"mcc", "rmse"}


def result(manifest: Manifest, entry: Entry, record: SelectionRecord) -> SelectionRecord:
    """Release 0.1 counted training rows after its filters."""
    if not had_no_insight(record):
        return record
    [rows] = [data.rows for data in manifest.datasets if data.name == entry.dataset]
    held_out = record.test_rows if manifest.protocol.kind in ("cv", "split") else 0
    return replace(record, train_rows=rows - held_out)
