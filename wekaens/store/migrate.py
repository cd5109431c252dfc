"""Lifting the files of earlier releases to today's form, as they are opened.

No other module knows of a release.
"""

import base64
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from wekaens.base.parameters import given, only
from wekaens.base.seeds import key_of
from wekaens.core.dataset import positive_class
from wekaens.core.row_digests import marks_of
from wekaens.selection.catalogue import built_in, make_selector, run_selector
from wekaens.selection.insight import Insight, insight_of
from wekaens.store import prediction_file
from wekaens.store.records import Entry, Manifest, SelectionRecord

if TYPE_CHECKING:
    from wekaens.store.run_folder import RunFolder

# A JSON or TOML object, as it was stored.
Stored = dict[str, Any]
_SEALED_IN_FORMAT_2 = (
    *("header", "classes", "members", "weights", "vote"),
    *("chain_of_model", "combiners", "packages"),
)
_ORDERING = (
    *("auto", "greedy", "reduced-error", "complementarity", "margin-distance", "orientation"),
    *("kappa", "top-k"),
)


def job(document: Stored) -> Stored:
    """`auto` once had the pool `varied`, so a job that changes only that pool means it."""
    pools, auto = document.get("pools", {}), document.get("methods", {}).get("auto")
    if auto == {} and "varied" in pools and "auto" not in pools and "pool" not in document:
        auto["pool"] = "varied"
    return document


def is_sealed(fields: Stored) -> bool:
    """Take a model's seal off, and say whether it holds. Release 0.1 sealed nothing."""
    if "seal" in fields or fields["format"] >= 3:
        return fields.pop("seal", None) == key_of(fields)
    if "seal" not in fields.get("details", {}):
        return fields["versions"]["wekaens"] == "0.1.0"
    return fields["details"].pop("seal") == key_of(only(fields, _SEALED_IN_FORMAT_2))


def model_manifest(fields: Stored) -> Stored:
    if fields.pop("format") >= 4:
        return fields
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


def run_manifest(fields: Stored, folder: "RunFolder") -> Stored:
    if fields.pop("format") >= 4:
        return fields
    for data in fields["datasets"]:
        if "labels" not in data:
            data |= _first_labels(data, fields["entries"], folder)
        data["target"] = data.pop("class")
        del data["classes"]
        data.pop("regression", None)
    release, fields["outdated"] = fields["versions"]["wekaens"].removesuffix(".0"), []
    for method in fields["methods"]:
        pool, name = method["pool"], method["name"]
        method |= given(**only(pool, ["bags", "validation", "filters"]))
        method["learners"] = [row["weka"] or row["python"] for row in pool["learners"]]
        method["time_limit"] = None if pool.get("only") else pool.get("time_limit")
        method["family"] = method.get("family") or name
        is_unseen = pool["validation"] not in ("bootstrap", "training", "none")
        if release == "0.1" and fields["filters"] and is_unseen:
            fault = "fitted its filters on the rows that then judged its members"
        elif release in ("0.1", "0.2") and pool["validation"] == "out-of-bag":
            fault = "compared its subsets unfairly out of bag"
        else:
            continue
        fields["outdated"].append(
            f"{name}: Release {release} {fault}. Run the job again to correct it."
        )
    return {"focus": {}} | fields


def _first_labels(data: Stored, entries: list[list[str]], folder: "RunFolder") -> Stored:
    """Release 0.1 has its labels only in its prediction files, and named no positive one."""
    labels: Sequence[str] = [str(code) for code in range(data["classes"])]
    records = (folder.selection(entry[-1]) for entry in entries if entry[0] == data["name"])
    truth = np.concatenate([[], *(record.scored_rows()[:, 0] for record in records if record)])
    if files := folder.test_files(data["name"]):
        newest = max(files, key=lambda path: path.stat().st_mtime)
        labels = prediction_file.decode(newest.read_bytes(), str(newest)).predictions.labels
    positive = positive_class((), truth, None)
    return {"labels": labels, "positive": None if positive is None else labels[positive]}


def had_no_insight(record: SelectionRecord) -> bool:
    """Say whether release 0.1 made this record. Each later one has one of these metrics."""
    return not record.metrics.keys() & {"mcc", "rmse"}


def result(
    folder: "RunFolder", manifest: Manifest, entry: Entry, record: SelectionRecord
) -> tuple[SelectionRecord, Insight]:
    """Release 0.1 counted training rows after its filters, and stored no insight."""
    [rows] = [data.rows for data in manifest.datasets if data.name == entry.dataset]
    [method] = [method for method in manifest.methods if method.name == entry.method]
    held_out = record.test_rows if manifest.protocol.kind in ("cv", "split") else 0
    record = replace(record, train_rows=rows - held_out)
    # A record does not hold its pool's key, but it does hold the pool's exact seconds.
    pools = folder.pools_of(entry, method.pool_name) if record.pool_size > 1 else []
    pool = next((pool for pool in pools if pool.train_seconds == record.train_seconds), None)
    if not pool or not (contents := folder.prediction_files(pool)):
        return record, Insight()
    files = {role: prediction_file.decode(contents[role], pool.files[role][0]) for role in contents}
    test, validation, order = files["test"].predictions, files["validation"], tuple[int, ...]()
    if (known := built_in(method.selector)) and known[0] in _ORDERING:
        order = run_selector(make_selector(*known), validation.predictions, validation.seed).order
    members = [test.names.index(member.name) for member in record.members]
    selection = test.choose(members, record.weights, record.vote, order=order)
    return record, insight_of(selection, test, with_pairs=entry.repeat == entry.fold == 0)
