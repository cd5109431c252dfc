"""The section of a run's report that tests the differences between methods."""

from functools import partial

import pandas as pd

from wekaens.base.errors import counted, listing
from wekaens.report import figures
from wekaens.report.page import Content, Section
from wekaens.report.style import Palette, Plot
from wekaens.report.tables import Cell, Number, Table, in_words, number, p_value
from wekaens.study.results import frames
from wekaens.study.results.results import Results
from wekaens.study.results.showing import Condition, conditions
from wekaens.study.results.significance import (
    FEWEST_DATASETS,
    FEWEST_FOR_WILCOXON,
    LEVEL,
    Friedman,
    Ranking,
    bayesian_signed_ranks,
    corrected_for,
    ranking_of,
    t_tests,
)

_ROPE = 0.01


SIGN = "A positive difference and a win favour the method over the one that it is tested against."


def statistics_section(results: Results, palette: Palette) -> Section:
    if results.on_training_rows:
        return Section("Statistics", ["No test is made on training accuracy."])
    parts = [condition for condition in conditions(results) if len(condition.results.methods) > 1]
    if not parts:
        return Section("Statistics", ["Too little data for a test: there is only one method."])
    contents: list[Content] = []
    if parts[0].values:
        contents.append("Methods are ranked and tested only against those in the same condition.")
    contents += [_within_datasets(condition) for condition in parts]
    if len(ranks := frames.ranks(results)):
        rows: list[list[Cell]] = [
            [name, number(rank), *(Number(value, f"{value:.15g}") for value in values)]
            for name, rank, *values in ranks.itertuples(index=False, name=None)
        ]
        title = f"Mean ranks by {results.metric.title}; 1 is best"
        contents.append(Table("ranks", title, list(map(in_words, ranks)), rows, keys=list(ranks)))
    return Section(
        "Statistics",
        contents + [x for condition in parts for x in _across_datasets(condition, palette)],
    )


def _within_datasets(condition: Condition) -> Content:
    results, tests = condition.results, t_tests(condition.results)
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
            scale * row.pooled_difference,
            f"{scale * row.pooled_gain:+z.{metric.decimals(row.pooled_gain, decimals)}f}",
            aside=f"p {p_value(row.holm_p)}",
            best=bool(row.verdict),
        )
        for row in against_base.itertuples()
    }
    methods, absent = list(against_base.method.unique()), number(float("nan"))
    rows: list[list[Cell]] = [
        [dataset, *(cells.get((dataset, method), absent) for method in methods)]
        for dataset in results.datasets
    ]
    unit = ", in points" if metric.percent else ""
    return Table(
        f"t-test{condition.file_ending}",
        f"Within each data set{condition.words}: the gain in {metric.title} over {base}{unit}",
        ["Data set", *methods],
        rows,
        f"{SIGN} A gain is between the summary's scores, which pool the folds. Its p is by "
        f"{t_test_words(results)}; bold is p < {LEVEL}. The CSV files hold the method less the "
        f"other, and t-tests.csv has every pair, with p before correction.{note_on_time(results)}",
    )


def t_test_words(results: Results) -> str:
    return (
        "Nadeau and Bengio's corrected t-test on the folds, with Holm's correction for "
        f"{corrected_for(results)} on a data set"
    )


def note_on_time(results: Results) -> str:
    if not (timed := [data.name for data in results.manifest.datasets if data.time]):
        return ""
    return (
        f" The corrected t-test was not made for folds in time, as those of {listing(timed, 5)} "
        "are, so its p is only a guide there."
    )


def _across_datasets(condition: Condition, palette: Palette) -> list[Content]:
    results, contents = condition.results, list[Content]()
    scores = results.merits(results.metric)
    dropped = [name for name in results.datasets if name not in scores.index]
    dropped += [name for name in results.methods if name not in scores.columns]
    if dropped:
        contents.append(
            f"Left out of ranks and tests, since results are missing: {listing(dropped, 50)}."
        )
    if min(scores.shape) < 2:
        return [*contents, "Too little data for tests across data sets: they need several."]
    ranking = ranking_of(results)
    if ranking.friedman is None:
        contents.append(
            "Too little data for Friedman's test and the critical-difference diagram: "
            f"they need 3 methods on {FEWEST_DATASETS} data sets."
        )
    else:
        contents += _friedman(condition, ranking, ranking.friedman, palette)
    has_control = results.focus.control in scores
    contents.append(pairs_table(condition, ranking, has_control))
    if ranking.datasets >= FEWEST_DATASETS:
        control = ranking.pairs.against[0] if has_control else ranking.pairs.method[0]
        contents.append(_bayesian_table(condition, scores, control))
    return contents


def _friedman(
    condition: Condition, ranking: Ranking, test: Friedman, palette: Palette
) -> list[Content]:
    metric, ending = condition.results.metric.title + condition.words, condition.file_ending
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
        f"Friedman's test on {counted(ranking.datasets, 'data set')}{condition.words} "
        f"({test.p_found_by}): p {p_value(test.p)}, so the methods {verdict}.",
        Table(
            f"friedman{ending}",
            f"Do any methods differ{condition.words}?",
            ["Test", "Statistic", "p", "Found by"],
            rows,
        ),
        Plot(f"critical-difference{ending}", caption, draw),
    ]


def pairs_table(condition: Condition, ranking: Ranking, has_control: bool) -> Table:
    metric = condition.results.metric.title
    rows: list[list[Cell]] = [
        [
            *(row.method, row.against),
            *(number(count, 0) for count in (row.wins, row.ties, row.losses)),
            *(p_value(row.p), p_value(row.holm_p)),
        ]
        for row in ranking.pairs.itertuples()
    ]
    note = (
        f"{SIGN} Wins, ties and losses count data sets, by their mean {metric}, significant or "
        "not. Wilcoxon's p is exact for up "
        "to 13 differences, or 50 with no ties, and else from the normal approximation. Holm's "
        f"correction is for these {counted(len(rows), 'comparison')}."
    )
    if ranking.datasets < FEWEST_FOR_WILCOXON:
        note += (
            f" Too little data for Wilcoxon's test: with fewer than {FEWEST_FOR_WILCOXON} "
            f"data sets it cannot reach {LEVEL}."
        )
    header = ["Method", "Against", "Wins", "Ties", "Losses", "Wilcoxon p", "With Holm's correction"]
    what = "each method against the control" if has_control else "every pair of methods"
    return Table(
        f"pairs{condition.file_ending}",
        f"Across data sets: {what}{condition.words}",
        header,
        rows,
        note,
    )


def _bayesian_table(condition: Condition, scores: pd.DataFrame, control: str) -> Table:
    results = condition.results
    rope = _ROPE if results.focus.rope is None else results.focus.rope
    rows: list[list[Cell]] = [
        [method, control, *(number(chance, 3) for chance in chances)]
        for method, *chances in bayesian_signed_ranks(scores, control, rope).itertuples(index=False)
    ]
    header = ["Method", "Against", "P(better)", "P(equivalent)", "P(worse)"]
    gap = f"{rope:.1%} of itself" if results.metric.has_unit else f"{rope:g}"
    note = (
        "Better and worse are said of the method. Methods whose "
        f"{results.metric.title} differs by less than {gap} are equivalent."
    )
    return Table(
        f"bayesian{condition.file_ending}",
        f"Bayesian signed-rank test{condition.words}",
        header,
        rows,
        note,
    )
