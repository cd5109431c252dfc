"""What a run's insights and grid say, as long tables."""

import numpy as np
import pandas as pd

from wekaens.store.records import MethodRecord
from wekaens.study.job.varying import case_name, rival_name
from wekaens.study.results.results import Results
from wekaens.study.results.showing import conditions, rival_of
from wekaens.study.results.significance import mean_ranks, t_tests

_FOLD = ["dataset", "method", "repeat", "fold"]
DIVERSITY = ["q", "disagreement", "double_fault"]


def ranks(results: Results) -> pd.DataFrame:
    """Each method's mean rank within its condition, which has a column for each of its keys."""
    tables = []
    for values, part in conditions(results):
        found = mean_ranks(part.merits(part.metric)).sort_values(kind="stable")
        tables.append(found.rename_axis("method").reset_index(name="mean_rank").assign(**values))
    return pd.concat(tables, ignore_index=True)


def pairwise_tests(results: Results) -> pd.DataFrame:
    tests = pd.concat([t_tests(part) for _, part in conditions(results)])
    return tests.drop_duplicates(["dataset", "method", "against"], ignore_index=True)


def curves(results: Results) -> pd.DataFrame:
    rows = [
        (*entry[:4], size, error, insight.pool_error)
        for entry, insight in results.insights.items()
        for size, error in enumerate(insight.curve, start=1)
    ]
    return pd.DataFrame(rows, columns=[*_FOLD, "size", "error", "pool_error"])


def diversity(results: Results) -> pd.DataFrame:
    rows = [
        (*entry[:4], of, *(measures.get(name, np.nan) for name in DIVERSITY))
        for entry, insight in results.insights.items()
        for of, measures in insight.diversity.items()
    ]
    return pd.DataFrame(rows, columns=[*_FOLD, "of", *DIVERSITY])


def kappa_error(results: Results) -> pd.DataFrame:
    rows = [
        (*entry[:2], *pair) for entry, insight in results.insights.items() for pair in insight.pairs
    ]
    return pd.DataFrame(rows, columns=["dataset", "method", "kappa", "error", "chosen"])


def traces(results: Results) -> pd.DataFrame:
    rows = [
        (*pair, step, value)
        for pair, trace in results.traces.items()
        for step, value in enumerate(trace, start=1)
    ]
    return pd.DataFrame(rows, columns=["dataset", "method", "step", "value"])


def methods_behind_names(results: Results) -> dict[str, str]:
    """For each name that a figure may show, that name without its condition."""
    methods = results.manifest.methods
    behind = {method.name: rival_of(method) for method in methods}
    for method in methods:
        for key in method.varied:
            held = _held(method, key)
            behind.setdefault(case_name(method.family, held), rival_name(method.family, held))
    return behind


def _held(method: MethodRecord, key: str) -> dict[str, object]:
    return {other: value for other, value in method.varied.items() if other != key}


def along_key(results: Results, key: str) -> pd.DataFrame:
    """The metric at each value of a varied key, for each method with its other keys held.

    `margin` is half of a 95% interval of the mean over the data sets. It comes from the spread
    over each set's folds, with Nadeau and Bengio's correction for their shared training rows.
    """
    from scipy import stats

    name, rows = results.metric.name, []
    scores, means = results.comparable(name), results.means(name)
    for method in results.manifest.methods:
        if key not in method.varied or method.name not in scores:
            continue
        folds = results.folds[results.folds.method == method.name]
        folds = folds[folds.dataset.isin(scores.index)]
        by_set = folds.groupby("dataset")
        overlap = by_set.test_rows.sum() / by_set.train_rows.sum()
        variances = by_set[name].var() * (1 / by_set.size() + overlap)
        if results.baseline(name):  # each data set's share in a geometric mean
            variances *= (means[method.name] / scores[method.name]) ** 2
        t = stats.t.ppf(0.975, max(len(folds) - len(scores), 1))
        margin = t * np.sqrt(variances.sum(min_count=1)) / max(len(scores), 1)
        line = case_name(method.family, _held(method, key))
        nodes = folds.groupby("dataset").nodes.mean().mean()
        rows.append((line, method.varied[key], means[method.name], margin, nodes))
    return pd.DataFrame(rows, columns=["line", "value", "mean", "margin", "nodes"])
