"""Do the methods differ? The tests are scipy's, imported late since it loads slowly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from wekaens.base.arrays import Floats, Ints
from wekaens.study.results.results import Results

LEVEL = 0.05
FEWEST_DATASETS = 3
# On fewer data sets, its p cannot reach that level.
FEWEST_FOR_WILCOXON = 6
# Up to so many data sets, p comes from permutations and not from an approximation.
_MOST_TO_PERMUTE = 13
_MOST_SHUFFLES, _RANDOM_SHUFFLES = 50_000, 19_999
_BAYESIAN_SAMPLES = 60_000  # for all comparisons together
_DECIMALS = 10  # or rounding would break ties
T_TEST_COLUMNS = ("dataset", "method", "against", "difference", "t", "p", "gain")
_POOLED_COLUMNS = ("pooled_difference", "pooled_gain")


def corrected_t_test(first: Floats, second: Floats, test_per_train: float) -> tuple[Floats, Floats]:
    """Nadeau and Bengio's t and its two-sided p, over the last axis, as in Weka's Experimenter."""
    from scipy.special import stdtr  # every run needs it, and it loads faster than scipy.stats

    # In units of the largest score, so that only rounding errors are rounded away.
    unit = np.maximum(np.abs(first), np.abs(second)).max(axis=-1, keepdims=True).clip(min=1e-300)
    gaps, count = ((first - second) / unit).round(_DECIMALS + 3), first.shape[-1]
    with np.errstate(divide="ignore", invalid="ignore"):  # differences without any spread
        plain = gaps.mean(axis=-1) / np.sqrt(gaps.var(axis=-1, ddof=1) / count)
    t = np.where(np.isnan(plain), 0, plain) / np.sqrt(1 + count * test_per_train)
    return t, 2 * stdtr(count - 1, -np.abs(t))


def t_tests(results: Results) -> pd.DataFrame:
    """Every two complete methods of one condition on each data set, if its rows are resampled.

    `difference` and `t` are of the method less the other. `gain` is positive where it is better.
    Those are means over the folds, as in Weka. Every table shows the pooled ones, with `holm_p`.
    That corrects for the pairs of one data set: all, or those with the control if one is named.
    """
    rows: list[tuple[object, ...]] = []
    metric, control = results.metric.name, results.focus.control
    pooled = results.grid(metric)
    ordered = sorted(results.methods, key=lambda method: method != control)
    for dataset, folds in results.folds.groupby("dataset", sort=False):
        if not (evidence := results.resampling(dataset).evidence):
            continue
        methods = [method for method in ordered if not np.isnan(pooled.at[dataset, method])]
        wide = folds.pivot(index=["repeat", "fold"], columns="method", values=metric).astype(float)
        if evidence == "each fold's mean":
            wide = wide.groupby("fold").mean()
        scores = wide[methods].dropna().to_numpy().T
        if len(methods) < 2 or scores.shape[1] < 2:
            continue
        base, other = np.triu_indices(len(methods), k=1)
        ratio = folds.test_rows.sum() / folds.train_rows.sum()
        merits = results.metric.merit(scores)
        tested = scores if results.metric.ideal is None else merits
        t, p = corrected_t_test(tested[other], tested[base], ratio)
        differences, gains = ((side[other] - side[base]).mean(axis=1) for side in (scores, merits))
        whole = pooled.loc[dataset, methods].to_numpy()
        gaps = [side[other] - side[base] for side in (whole, results.metric.merit(whole))]
        is_asked, corrected = (base == 0) | (control not in methods), np.full(len(p), np.nan)
        corrected[is_asked] = holm(p[is_asked])
        for i, j, *numbers in zip(
            other, base, differences, t, p, gains, *gaps, corrected, strict=True
        ):
            rows.append((dataset, methods[i], methods[j], *numbers))
    tests = pd.DataFrame(rows, columns=[*T_TEST_COLUMNS, *_POOLED_COLUMNS, "holm_p"])
    # It is 1 where the method is significantly better, and -1 where it is worse.
    is_found = (tests.holm_p < LEVEL) & (tests.gain * tests.pooled_gain > 0)
    return tests.assign(verdict=np.sign(tests.gain.where(is_found, 0)).astype(int))


def corrected_for(results: Results) -> str:
    """What Holm's correction covers, in words."""
    control = results.focus.control
    return f"each comparison with {control}" if control else "every pair of methods"


def ranking_of(results: Results) -> "Ranking":
    """The tests across data sets that the finding, the page and the paper all read."""
    return rank_methods(results.merits(results.metric), results.focus.control)


def holm(p: Floats) -> Floats:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)


class Friedman(NamedTuple):
    chi_squared: float
    p: float
    p_found_by: str
    # Iman and Davenport's form of it.
    f: float
    f_p: float
    # Nemenyi's.
    critical_difference: float


@dataclass(frozen=True)
class Ranking:
    """Methods across data sets. A test is None or NaN where there is too little data for it."""

    datasets: int
    mean_ranks: dict[str, float]
    # method, against, wins, ties, losses, p, holm_p
    pairs: pd.DataFrame
    friedman: Friedman | None

    def against(self, control: str) -> pd.DataFrame:
        """The pairs that have it, each turned to face it."""
        names = {"method": "against", "against": "method", "wins": "losses", "losses": "wins"}
        turned = self.pairs[self.pairs.method == control].rename(columns=names)
        return pd.concat([self.pairs[self.pairs.against == control], turned])


def wilcoxon(gaps: Floats) -> Floats:
    """Give the two-sided p of the signed-rank test for each row, with its zeros dropped."""
    from scipy import stats

    rows = (row[row != 0] for row in gaps.round(_DECIMALS))
    return np.array([stats.wilcoxon(row).pvalue if len(row) > 1 else 1.0 for row in rows])


def friedman(ranks: Floats) -> Friedman:
    """Data sets are down, and methods across."""
    from scipy import stats

    count, methods = ranks.shape
    statistic, p, found_by = _chi_squared(ranks)
    rest = count * (methods - 1) - statistic
    f = (count - 1) * statistic / rest if rest > 1e-9 else np.inf
    f_p = stats.f.sf(f, methods - 1, (methods - 1) * (count - 1))
    q = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) / np.sqrt(2)
    nemenyi = q * np.sqrt(methods * (methods + 1) / (6 * count))
    return Friedman(float(statistic), float(p), found_by, float(f), float(f_p), float(nemenyi))


def _chi_squared(ranks: Floats) -> tuple[float, float, str]:
    """The statistic, corrected for ties, its p, and how that was found."""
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


def mean_ranks(scores: pd.DataFrame) -> pd.Series:
    """`scores` has data sets down and methods across, and higher is better."""
    return _ranks(scores).mean()


def _ranks(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.sub(scores.max(axis=1), axis=0).round(_DECIMALS).rank(axis=1, ascending=False)


def gaps_between(scores: pd.DataFrame, first: Sequence[str], second: Sequence[str]) -> Floats:
    """A row for each pair of methods, and a column for each data set."""
    return (scores[list(first)].to_numpy() - scores[list(second)].to_numpy()).T.round(_DECIMALS)


def wins_ties_losses(gaps: Floats) -> list[Ints]:
    return [(np.sign(gaps) == sign).sum(axis=-1) for sign in (1, 0, -1)]


def rank_methods(scores: pd.DataFrame, control: str | None = None) -> Ranking:
    """With a control, only it is compared with the others, and Holm corrects for those tests."""
    count, methods = scores.shape
    ranks = mean_ranks(scores).sort_values(kind="stable")
    compared = list(combinations(ranks.index, 2))
    if control in scores:
        compared = [(other, control) for other in ranks.index if other != control]
    pairs = pd.DataFrame(compared, columns=["method", "against"])
    gaps = gaps_between(scores, pairs.method, pairs.against)
    pairs["wins"], pairs["ties"], pairs["losses"] = wins_ties_losses(gaps)
    pairs["p"] = wilcoxon(gaps) if count >= FEWEST_DATASETS else np.nan
    pairs["holm_p"] = holm(pairs.p.to_numpy(float))
    overall = None
    if count >= FEWEST_DATASETS and methods >= 3:
        overall = friedman(_ranks(scores).to_numpy())
    return Ranking(count, ranks.to_dict(), pairs, overall)


def bayesian_signed_ranks(scores: pd.DataFrame, control: str, rope: float) -> pd.DataFrame:
    """For each other method: its chances to be better than the control, equivalent and worse."""
    from baycomp import SignedRankTest

    others = [method for method in scores if method != control]
    samples = int(np.clip(_BAYESIAN_SAMPLES // len(others), 2_000, 10_000))
    rows = []
    for other in others:
        [gaps] = gaps_between(scores, [other], [control])
        # A gap of exactly the ROPE lies inside it.
        edge = rope + 10.0 ** -(_DECIMALS + 1)
        chances = SignedRankTest.probs(0 * gaps, gaps, edge, nsamples=samples, random_state=0)
        rows.append((other, *reversed(chances)))
    return pd.DataFrame(rows, columns=["method", "better", "equivalent", "worse"])
