"""What only the run folders of earlier releases need."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wekaens.core.dataset import positive_class
from wekaens.core.voting import Vote
from wekaens.selection.catalogue import built_in, make_selector, run_selector
from wekaens.store import prediction_file
from wekaens.store.keys import filters_inside_validation
from wekaens.store.records import Insight, PoolRecord, SelectionRecord
from wekaens.store.run_folder import Entry, Manifest, RunFolder, file_stem
from wekaens.study.insight import insight_of

_ORDERING = (
    *("auto", "greedy", "reduced-error", "complementarity", "margin-distance", "orientation"),
    *("kappa", "top-k"),
)


def outdated(manifest: Manifest) -> list[str]:
    """Notices on stored results that a later release has found to be wrong."""
    release, notices = manifest.versions["wekaens"].removesuffix(".0"), []
    for method in manifest.methods:
        validation = method["pool"]["validation"]
        if release == "0.1" and filters_inside_validation(manifest.filters, validation):
            fault = "fitted its filters on the rows that then judged its members"
        elif release in ("0.1", "0.2") and validation == "out-of-bag":
            fault = "compared its subsets unfairly out of bag"
        else:
            continue
        name = method["name"]
        notices.append(f"{name}: Release {release} {fault}. Run the job again to correct it.")
    return notices


def had_no_insight(record: SelectionRecord) -> bool:
    """Is it a record of release 0.1? Each later one has one of these metrics."""
    return not record.metrics.keys() & {"mcc", "rmse"}


def positive_of(data: dict[str, Any], records: list[SelectionRecord]) -> int | None:
    """Release 0.1 named no positive label, so there it is the rarer among the stored rows."""
    if "positive" in data:
        return None if data["positive"] is None else data["labels"].index(data["positive"])
    return positive_class((), np.concatenate([[], *(r.scored_rows()[:, 0] for r in records)]), None)


def train_rows(record: SelectionRecord, data: dict[str, Any], kind: str) -> int:
    """Before any filter. Under its four protocols, release 0.1 counted them after."""
    if (
        data.get("given_folds")
        or data.get("time")
        or kind not in ("cv", "split", "test-file", "training")
    ):
        return record.train_rows
    return data["rows"] - (record.test_rows if kind in ("cv", "split") else 0)


def insight(
    folder: RunFolder, method: dict[str, Any], entry: Entry, record: SelectionRecord
) -> Insight | None:
    """Release 0.1 stored none, so it is made from the pool's prediction files."""
    pool = _pool_behind(folder, method["pool_name"], entry, record)
    if not pool or not (contents := folder.prediction_files(pool)):
        return None
    test = prediction_file.decode(contents["test"], pool.files["test"][0]).predictions
    order: Sequence[int] = ()
    if (known := built_in(method["selector"])) and known[0] in _ORDERING:
        # Nor did it store the members' order, which only the selector can tell.
        file = prediction_file.decode(contents["validation"], pool.files["validation"][0])
        order = run_selector(make_selector(*known), file.predictions, file.seed).order
    members = [test.names.index(member.name) for member in record.members]
    vote: Vote = "majority" if record.vote == "majority" else "average"
    selection = test.choose(members, record.weights, vote, order=order)
    return insight_of(selection, test, with_pairs=entry.repeat == entry.fold == 0)


def _pool_behind(
    folder: RunFolder, pool_name: str, entry: Entry, record: SelectionRecord
) -> PoolRecord | None:
    """A record does not hold its pool's key, but it does hold the pool's exact seconds."""
    stem = file_stem(entry.dataset, pool_name, entry.repeat, entry.fold)
    for path in folder.path.glob(f"{stem}-*.test.arff*"):
        start_of_key = path.name.partition(".")[0].rpartition("-")[2]
        for pool in folder.pools_starting(start_of_key):
            if pool.train_seconds == record.train_seconds:
                return pool
    return None
