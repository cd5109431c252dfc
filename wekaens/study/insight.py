"""Curves and diversity: what a pool's test predictions tell of a selection from it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekaens.core.combiner import Combiner, Thresholded, layers
from wekaens.core.diversity import pairwise_diversity, pairwise_kappa
from wekaens.core.matrices import Matrix
from wekaens.core.predictions import Predictions, Selection
from wekaens.core.voting import Vote
from wekaens.selection.catalogue import built_in, make_selector, run_selector
from wekaens.selection.dynamic import Dynamic
from wekaens.store import prediction_file
from wekaens.store.records import Insight, PoolRecord, SelectionRecord
from wekaens.store.run_folder import Entry, RunFolder, file_stem

_LONGEST_CURVE, _MOST_TO_PAIR = 100, 100
_ORDERING = (
    *("auto", "greedy", "reduced-error", "complementarity", "margin-distance", "orientation"),
    *("kappa", "top-k"),
)


def insight_of(
    combiner: Combiner, test: Predictions, with_pairs: bool, X: Matrix | None = None
) -> Insight | None:
    threshold = combiner.threshold if isinstance(combiner, Thresholded) else None
    if len(test) == 1 or not test.row_weights.any():
        return None if threshold is None else Insight(threshold=threshold)
    curves = Insight(
        pool_error=_error(test, range(len(test)), None, combiner.vote),
        curve=list(_curve(combiner, test)) if isinstance(combiner, Selection) else [],
    )
    if test.is_regression:
        return curves
    correct, weights, inner = test.correct, test.row_weights, layers(combiner)[0]
    return replace(
        curves,
        threshold=threshold,
        oracle=float(np.average(correct.any(axis=0), weights=weights)),
        members_per_row=inner.members_per_row(test.proba, X)
        if isinstance(inner, Dynamic)
        else None,
        diversity={
            "pool": pairwise_diversity(correct, weights),
            "selection": pairwise_diversity(correct[combiner.members], weights),
        },
        pairs=_pairs(combiner, test) if with_pairs and len(test) <= _MOST_TO_PAIR else [],
    )


def _error(test: Predictions, members: ArrayLike, weights: ArrayLike | None, vote: Vote) -> float:
    score = test.choose(members, weights, vote).score
    return score if test.headline.lower_is_better else 1 - score


def _curve(selection: Selection, test: Predictions) -> Iterator[float]:
    """Where a member can come twice, a size has many prefixes: the kept one, or else the last."""
    order = selection.order
    prefix_of_size = {len(set(order[:end])): order[:end] for end in range(1, len(order) + 1)}
    for prefix in list(prefix_of_size.values())[:_LONGEST_CURVE]:
        if set(prefix) == set(selection.members.tolist()):
            yield _error(test, selection.members, selection.weights, selection.vote)
        else:
            yield _error(test, prefix, None, selection.vote)


def _pairs(combiner: Combiner, test: Predictions) -> list[tuple[float, float, bool]]:
    first, second = np.triu_indices(len(test), k=1)
    kappas = pairwise_kappa(test.proba, test.row_weights)[first, second]
    errors = 1 - (test.accuracies[first] + test.accuracies[second]) / 2
    chosen = np.isin(first, combiner.members) & np.isin(second, combiner.members)
    return list(zip(kappas.tolist(), errors.tolist(), chosen.tolist(), strict=True))


def from_stored_predictions(
    folder: RunFolder, about: dict[str, Any], entry: Entry, record: SelectionRecord
) -> Insight | None:
    """For a record of release 0.1, which has none. `about` is the method in the manifest."""
    pool = _pool_behind(folder, about, entry, record)
    if not pool or not (contents := folder.prediction_files(pool)):
        return None
    files = {
        role: prediction_file.decode(data, pool.files[role][0]) for role, data in contents.items()
    }
    test, validation = files["test"].predictions, files["validation"]
    order: Sequence[int] = ()
    if (known := built_in(about["selector"])) and known[0] in _ORDERING:
        order = run_selector(make_selector(*known), validation.predictions, validation.seed).order
    members = [test.names.index(member.name) for member in record.members]
    vote: Vote = "majority" if record.vote == "majority" else "average"
    selection = test.choose(members, record.weights, vote, order=order)
    return insight_of(selection, test, with_pairs=entry.repeat == entry.fold == 0)


def _pool_behind(
    folder: RunFolder, about: dict[str, Any], entry: Entry, record: SelectionRecord
) -> PoolRecord | None:
    """A record does not hold its pool's key, but it does hold the pool's exact seconds."""
    stem = file_stem(entry.dataset, about["pool_name"], entry.repeat, entry.fold)
    for path in folder.path.glob(f"{stem}-*.test.arff*"):
        start_of_key = path.name.partition(".")[0].rpartition("-")[2]
        for pool in folder.pools_starting(start_of_key):
            if pool.train_seconds == record.train_seconds:
                return pool
    return None
