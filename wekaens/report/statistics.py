"""The section of a run's report that tests the differences between methods."""

from functools import partial

import pandas as pd

from wekaens.core.errors import counted, listing
from wekaens.report import figures
from wekaens.report.page import Content, Section
from wekaens.report.style import Palette, Plot
from wekaens.report.tables import Cell, Number, Table, number, p_value
from wekaens.study.results import Results
from wekaens.study.significance import (
    FEWEST_DATASETS,
    LEVEL,
    Friedman,
    Ranking,
    bayesian_signed_ranks,
    rank_methods,
)

_FEWEST_FOR_WILCOXON = 6
_ROPE = 0.01


def statistics_section(results: Results, tests: pd.DataFrame, palette: Palette) -> Section:
    if len(results.methods) < 2:
        return Section("Statistics", ["Too little data for a test: there is only one method."])
    if results.on_training_rows:
        return Section("Statistics", ["No test is made on training accuracy."])
    across = _across_datasets(results, palette)
    return Section("Statistics", [_within_datasets(results, tests), *across])


def _within_datasets(results: Results, tests: pd.DataFrame) -> Content:
    if tests.empty:
        return (
            "Too little data for the corrected t-test: it needs two complete methods "
            "on at least two folds or splits."
        )
    metric, base = results.metric, tests.against.iloc[0]
    scale, decimals = (100, 2) if metric.percent else (1, 3)
    against_base = tests[tests.against == base]
    cells = {
        (row.dataset, row.method): Number(
            scale * row.difference,
            f"{scale * row.difference:+.{metric.decimals(row.difference, decimals)}f} "
            f"(p {p_value(row.p)})",
            best=row.p < LEVEL,
        )
        for row in against_base.itertuples()
    }
    methods, absent = list(against_base.method.unique()), number(float("nan"))
    rows: list[list[Cell]] = [
        [dataset, *(cells.get((dataset, method), absent) for method in methods)]
        for dataset in results.datasets
    ]
    unit = ", in points" if metric.percent else ""
    direction = "Lower is better. " if metric.lower_is_better else ""
    return Table(
        "t-test",
        f"Within each data set: {metric.title} less that of {base}{unit}",
        ["Data set", *methods],
        rows,
        f"{direction}Nadeau and Bengio's corrected t-test on the folds; bold is p < {LEVEL}. "
        "t-tests.csv has every pair.",
    )


def _across_datasets(results: Results, palette: Palette) -> list[Content]:
    scores, contents = results.merits(results.metric), list[Content]()
    dropped = [name for name in results.datasets if name not in scores.index]
    dropped += [name for name in results.methods if name not in scores.columns]
    if dropped:
        contents.append(
            f"Left out of what follows, since results are missing: {listing(dropped, 50)}."
        )
    if not scores.size:
        return contents
    ranking, title = rank_methods(scores, results.focus.control), results.metric.title
    ranks: list[list[Cell]] = [[name, number(rank)] for name, rank in ranking.mean_ranks.items()]
    contents.append(
        Table("ranks", f"Mean ranks by {title}; 1 is best", ["method", "mean_rank"], ranks)
    )
    if min(scores.shape) < 2:
        return [*contents, "Too little data for tests across data sets: they need several."]
    if ranking.friedman is None:
        contents.append(
            "Too little data for Friedman's test and the critical-difference diagram: "
            f"they need 3 methods on {FEWEST_DATASETS} data sets."
        )
    else:
        contents += _friedman(ranking, ranking.friedman, title, palette)
    contents.append(_pairs_table(ranking, title, results.focus.control in scores))
    if ranking.datasets >= FEWEST_DATASETS:
        contents.append(_bayesian_table(results, scores, ranking.pairs.method[0]))
    return contents


def _friedman(ranking: Ranking, test: Friedman, metric: str, palette: Palette) -> list[Content]:
    verdict = "differ" if test.p < LEVEL else "are not shown to differ"
    rows: list[list[Cell]] = [
        ["Friedman's chi-squared", number(test.chi_squared), p_value(test.p), test.p_found_by],
        ["Iman and Davenport's F", number(test.f), p_value(test.f_p), "F approximation"],
    ]
    draw = partial(
        figures.critical_difference,
        ranks=ranking.mean_ranks,
        difference=test.critical_difference,
        palette=palette,
    )
    caption = (
        f"Mean ranks by {metric}. A bar joins methods that Nemenyi's test cannot part at {LEVEL}."
    )
    return [
        f"Friedman's test on {counted(ranking.datasets, 'data set')} ({test.p_found_by}): "
        f"p {p_value(test.p)}, so the methods {verdict}.",
        Table("friedman", "Do any methods differ?", ["Test", "Statistic", "p", "Found by"], rows),
        Plot("critical-difference", caption, draw),
    ]


def _pairs_table(ranking: Ranking, metric: str, has_control: bool) -> Table:
    rows: list[list[Cell]] = [
        [
            *(row.method, row.against),
            *(number(count, 0) for count in (row.wins, row.ties, row.losses)),
            *(p_value(row.p), p_value(row.holm_p)),
        ]
        for row in ranking.pairs.itertuples()
    ]
    note = (
        f"Wins, ties and losses count data sets, by {metric}. Wilcoxon's p is exact for up to 13 "
        "differences, or 50 with no ties, and else from the normal approximation. Holm's "
        f"correction is for these {counted(len(rows), 'comparison')}."
    )
    if ranking.datasets < _FEWEST_FOR_WILCOXON:
        note += (
            f" Too little data for Wilcoxon's test: with fewer than {_FEWEST_FOR_WILCOXON} "
            f"data sets it cannot reach {LEVEL}."
        )
    header = ["Method", "Against", "Wins", "Ties", "Losses", "Wilcoxon p", "With Holm's correction"]
    what = "the control against each method" if has_control else "every pair of methods"
    return Table("pairs", f"Across data sets: {what}", header, rows, note)


def _bayesian_table(results: Results, scores: pd.DataFrame, first: str) -> Table:
    rope = _ROPE if results.focus.rope is None else results.focus.rope
    rows: list[list[Cell]] = [
        [first, against, *(number(chance, 3) for chance in chances)]
        for against, *chances in bayesian_signed_ranks(scores, first, rope).itertuples(index=False)
    ]
    header = ["Method", "Against", "P(better)", "P(equivalent)", "P(worse)"]
    gap = f"{rope:.1%} of itself" if results.metric.has_unit else f"{rope:g}"
    note = f"Methods whose {results.metric.title} differs by less than {gap} are equivalent."
    return Table("bayesian", "Bayesian signed-rank test", header, rows, note)
