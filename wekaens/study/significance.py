"""Do the methods differ in accuracy? The tests are scipy's, imported late since it loads slowly."""

import warnings
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from wekaens.core.arrays import Floats
from wekaens.study.results import Results

LEVEL = 0.05
FEWEST_DATASETS = 3
_DECIMALS = 10  # or rounding would break ties
T_TEST_COLUMNS = ("dataset", "method", "against", "difference", "t", "p")


def corrected_t_test(first: Floats, second: Floats, test_per_train: float) -> tuple[Floats, Floats]:
    """Nadeau and Bengio's t and its two-sided p, over the last axis, as in Weka's Experimenter."""
    from scipy import stats

    count = first.shape[-1]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # differences without any spread
        plain = stats.ttest_rel(first, second, axis=-1).statistic
    t = np.where(np.isnan(plain), 0, plain) / np.sqrt(1 + count * test_per_train)
    return t, 2 * stats.t.sf(np.abs(t), count - 1)


def t_tests(results: Results) -> pd.DataFrame:
    """Every two complete methods on each data set, where the protocol resamples the rows."""
    rows: list[tuple[object, ...]] = []
    if results.manifest.protocol["kind"] not in ("cv", "split"):
        return pd.DataFrame(rows, columns=T_TEST_COLUMNS)
    complete = results.grid("accuracy").notna()
    for dataset, folds in results.folds.groupby("dataset", sort=False):
        methods = [method for method in results.methods if complete.at[dataset, method]]
        wide = folds.pivot(index=["repeat", "fold"], columns="method", values="accuracy")
        scores = wide[methods].dropna().to_numpy(float).T
        if len(methods) < 2 or scores.shape[1] < 2:
            continue
        base, other = np.triu_indices(len(methods), k=1)
        ratio = folds.test_rows.sum() / folds.train_rows.sum()
        t, p = corrected_t_test(scores[other], scores[base], ratio)
        differences = (scores[other] - scores[base]).mean(axis=1)
        for i, j, *numbers in zip(other, base, differences, t, p, strict=True):
            rows.append((dataset, methods[i], methods[j], *numbers))
    return pd.DataFrame(rows, columns=T_TEST_COLUMNS)


def holm(p: Floats) -> Floats:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)


@dataclass(frozen=True)
class Ranking:
    """Methods across data sets. A test is None or NaN where there is too little data for it."""

    datasets: int
    mean_ranks: dict[str, float]
    # method, against, wins, ties, losses, p, holm_p
    pairs: pd.DataFrame
    friedman_p: float | None
    critical_difference: float | None


def rank_methods(scores: pd.DataFrame) -> Ranking:
    """`scores` has data sets down and methods across, and higher is better."""
    from scipy import stats

    scores = scores.round(_DECIMALS)
    count, methods = scores.shape
    ranks = scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    enough, rows = count >= FEWEST_DATASETS, []
    for first, second in combinations(ranks.index, 2):
        gaps = (scores[first] - scores[second]).round(_DECIMALS).to_numpy()
        p = (stats.wilcoxon(gaps).pvalue if gaps.any() else 1.0) if enough else np.nan
        rows.append((first, second, (gaps > 0).sum(), (gaps == 0).sum(), (gaps < 0).sum(), p))
    pairs = pd.DataFrame(rows, columns=["method", "against", "wins", "ties", "losses", "p"])
    pairs["holm_p"] = holm(pairs.p.to_numpy(float))
    if not enough or methods < 3:
        return Ranking(count, ranks.to_dict(), pairs, None, None)
    alike = (scores.nunique(axis=1) == 1).all()
    friedman = 1.0 if alike else stats.friedmanchisquare(*scores.to_numpy().T).pvalue
    q = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) / np.sqrt(2)
    nemenyi = q * np.sqrt(methods * (methods + 1) / (6 * count))
    return Ranking(count, ranks.to_dict(), pairs, float(friedman), float(nemenyi))
