"""Do the methods differ in accuracy? The tests are scipy's, imported late since it loads slowly."""

import math
import warnings
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from wekaens.core.arrays import Floats
from wekaens.study.results import Results

LEVEL = 0.05
FEWEST_DATASETS = 3
# Up to so many data sets, p comes from permutations and not from an approximation.
_MOST_TO_PERMUTE = 13
_MOST_SHUFFLES, _RANDOM_SHUFFLES = 50_000, 19_999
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
    friedman_method: str | None
    critical_difference: float | None


def wilcoxon(gaps: Floats) -> Floats:
    """Two-sided p of the signed-rank test for each row. Zeros are dropped, and ties share ranks.

    It is exact for few differences and, up to 50, for any without ties. Else it is approximate.
    """
    from scipy import stats

    p, counts = np.ones(len(gaps)), np.count_nonzero(gaps, axis=1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        kept = gaps[rows][gaps[rows] != 0].reshape(len(rows), count)
        signed_ranks = np.sign(kept) * stats.rankdata(np.abs(kept), axis=1)
        if count == 1:
            continue
        if count <= _MOST_TO_PERMUTE:
            p[rows] = stats.permutation_test(
                (signed_ranks,),
                np.sum,
                permutation_type="samples",
                vectorized=True,
                n_resamples=2**count,
                batch=256,
                axis=1,
            ).pvalue
            continue
        for row, ranks in zip(rows, signed_ranks, strict=True):
            is_exact = count <= 50 and len(np.unique(np.abs(ranks))) == count
            p[row] = stats.wilcoxon(ranks, method="exact" if is_exact else "approx").pvalue
    return p


def friedman(ranks: Floats) -> tuple[float, float, str]:
    """The statistic, corrected for ties, its p, and how that was found. Data sets are down."""
    from scipy import stats

    count, methods = ranks.shape
    if (ranks == ranks[:, :1]).all():
        return 0.0, 1.0, "exact"
    statistic, p = stats.friedmanchisquare(*ranks.T)
    if count > _MOST_TO_PERMUTE:
        return statistic, p, "chi-squared approximation"

    def spread(*by_method: Floats, axis: int) -> Floats:
        """It rises with the statistic, since no shuffle changes the ties."""
        return np.sum([column.sum(axis=axis) ** 2 for column in by_method], axis=0)

    is_exact = math.factorial(methods) ** count <= _MOST_SHUFFLES
    p = stats.permutation_test(
        list(ranks.T),
        spread,
        permutation_type="samples",
        vectorized=True,
        n_resamples=_MOST_SHUFFLES if is_exact else _RANDOM_SHUFFLES,
        alternative="greater",
        random_state=np.random.default_rng(0),
    ).pvalue
    return statistic, p, "exact" if is_exact else f"{_RANDOM_SHUFFLES:,} random permutations"


def rank_methods(scores: pd.DataFrame) -> Ranking:
    """`scores` has data sets down and methods across, and higher is better."""
    from scipy import stats

    scores = scores.round(_DECIMALS)
    count, methods = scores.shape
    by_dataset = scores.rank(axis=1, ascending=False)
    ranks = by_dataset.mean().sort_values(kind="stable")
    pairs = pd.DataFrame(combinations(ranks.index, 2), columns=["method", "against"])
    gaps = (scores[pairs.method].to_numpy() - scores[pairs.against].to_numpy()).T.round(_DECIMALS)
    pairs["wins"], pairs["ties"], pairs["losses"] = (
        (np.sign(gaps) == s).sum(1) for s in (1, 0, -1)
    )
    pairs["p"] = wilcoxon(gaps) if count >= FEWEST_DATASETS else np.nan
    pairs["holm_p"] = holm(pairs.p.to_numpy(float))
    if count < FEWEST_DATASETS or methods < 3:
        return Ranking(count, ranks.to_dict(), pairs, None, None, None)
    _, p, how = friedman(by_dataset.to_numpy())
    q = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) / np.sqrt(2)
    nemenyi = q * np.sqrt(methods * (methods + 1) / (6 * count))
    return Ranking(count, ranks.to_dict(), pairs, float(p), how, float(nemenyi))
