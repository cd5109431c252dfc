"""The section of a run's report that tests the differences in accuracy."""

from functools import partial

import pandas as pd

from wekaens.core.errors import counted, listing
from wekaens.report import figures
from wekaens.report.page import Content, Section
from wekaens.report.style import Plot
from wekaens.report.tables import Cell, Number, Table, number, p_value
from wekaens.study.results import Results
from wekaens.study.significance import FEWEST_DATASETS, LEVEL, Ranking, rank_methods

_FEWEST_FOR_WILCOXON = 6


def statistics_section(results: Results, tests: pd.DataFrame) -> Section:
    if len(results.methods) < 2:
        return Section("Statistics", ["Too little data for a test: there is only one method."])
    if results.on_training_rows:
        return Section("Statistics", ["No test is made on training accuracy."])
    return Section("Statistics", [_within_datasets(results, tests), *_across_datasets(results)])


def _within_datasets(results: Results, tests: pd.DataFrame) -> Content:
    if tests.empty:
        return (
            "Too little data for the corrected t-test: it needs two complete methods "
            "on at least two folds or splits."
        )
    base = tests.against.iloc[0]
    against_base = tests[tests.against == base]
    cells = {
        (row.dataset, row.method): Number(
            100 * row.difference,
            f"{100 * row.difference:+.2f} (p {p_value(row.p)})",
            best=row.p < LEVEL,
        )
        for row in against_base.itertuples()
    }
    methods, absent = list(against_base.method.unique()), number(float("nan"))
    rows: list[list[Cell]] = [
        [dataset, *(cells.get((dataset, method), absent) for method in methods)]
        for dataset in results.datasets
    ]
    return Table(
        "t-test",
        f"Within each data set: accuracy less that of {base}, in points",
        ["Data set", *methods],
        rows,
        f"Nadeau and Bengio's corrected t-test on the folds; bold is p < {LEVEL}. "
        "t-tests.csv has every pair.",
    )


def _across_datasets(results: Results) -> list[Content]:
    scores, parts = results.comparable("accuracy"), list[Content]()
    dropped = [name for name in results.datasets if name not in scores.index]
    dropped += [name for name in results.methods if name not in scores.columns]
    if dropped:
        parts.append(
            f"Left out of what follows, since results are missing: {listing(dropped, 50)}."
        )
    if min(scores.shape) < 2:
        return [*parts, "Too little data for tests across data sets: they need several."]
    ranking = rank_methods(scores)
    if ranking.friedman_p is None or ranking.critical_difference is None:
        parts.append(
            "Too little data for Friedman's test and the critical-difference diagram: "
            f"they need 3 methods on {FEWEST_DATASETS} data sets."
        )
    else:
        verdict = "differ" if ranking.friedman_p < LEVEL else "are not shown to differ"
        draw = partial(
            figures.critical_difference,
            ranks=ranking.mean_ranks,
            difference=ranking.critical_difference,
        )
        caption = f"Mean ranks. A bar joins methods that Nemenyi's test cannot part at {LEVEL}."
        parts += [
            f"Friedman's test on {counted(ranking.datasets, 'data set')} "
            f"({ranking.friedman_method}): "
            f"p {p_value(ranking.friedman_p)}, so the methods {verdict}.",
            Plot("critical-difference", caption, draw),
        ]
    return [*parts, _pairs_table(ranking)]


def _pairs_table(ranking: Ranking) -> Table:
    rows: list[list[Cell]] = [
        [
            *(row.method, row.against),
            *(number(count, 0) for count in (row.wins, row.ties, row.losses)),
            *(p_value(row.p), p_value(row.holm_p)),
        ]
        for row in ranking.pairs.itertuples()
    ]
    note = "Wins, ties and losses count data sets, by accuracy."
    if ranking.datasets < _FEWEST_FOR_WILCOXON:
        note += (
            f" Too little data for Wilcoxon's test: with fewer than {_FEWEST_FOR_WILCOXON} "
            f"data sets it cannot reach {LEVEL}."
        )
    header = ["Method", "Against", "Wins", "Ties", "Losses", "Wilcoxon p", "With Holm's correction"]
    return Table("pairs", "Across data sets: every pair of methods", header, rows, note)
