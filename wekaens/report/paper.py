"""paper/: the few tables and figures that go into a paper, each as a complete float."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from wekaens.base.errors import counted
from wekaens.report import paper_figures
from wekaens.report.citing import references
from wekaens.report.curves import size_curves, varied_section
from wekaens.report.fonts import fonts_for
from wekaens.report.latex import figure_float, preview, table_floats
from wekaens.report.methods_text import methods_text
from wekaens.report.quick import labelled
from wekaens.report.scores import axis_title, describe_protocol, measure_table, scale_of
from wekaens.report.sizes import costs_table
from wekaens.report.statistics import SIGN, note_on_time, pairs_table, t_test_words
from wekaens.report.style import Palette, Plot, render
from wekaens.report.tables import Cell, Number, Table, mark_best, number, p_value
from wekaens.study.results.results import Results
from wekaens.study.results.showing import Condition, conditions
from wekaens.study.results.significance import (
    LEVEL,
    Ranking,
    corrected_for,
    ranking_of,
    t_tests,
)

_TEXT_INCHES = 4.75


def paper_files(results: Results, palette: Palette) -> dict[str, str | bytes]:
    parts = [
        Condition(condition.values, condition.with_plain_names())
        for condition in conditions(results)
    ]
    rankings = [
        (condition, ranking) for condition in parts if (ranking := _ranking(condition.results))
    ]
    tables = {
        "datasets": [_datasets(results)],
        "results": [_main_result(condition) for condition in parts],
        "sizes": [
            _of_condition(measure_table(part.results, "size"), "sizes", part)
            for part in parts
            if part.results.selective
        ]
        + [_of_condition(costs_table(part.results), "costs", part) for part in parts],
        "ranks": [_ranks(rankings)] if rankings else [],
        "tests": [_tests(*condition) for condition in rankings],
    }
    plots = [*_plots(parts, rankings, palette), *_curves(results, palette)]
    if results.manifest.is_quick:
        tables = {name: list(map(labelled, some)) for name, some in tables.items()}
        plots = list(map(labelled, plots))
    files: dict[str, str | bytes] = {"methods.tex": methods_text(results)}
    for name in filter(tables.get, tables):
        files[f"{name}.tex"] = "\n".join(map(table_floats, tables[name]))
    fonts, _ = fonts_for(results.methods + results.datasets)
    if plots:
        files["figures.tex"] = "\n".join(figure_float(plot.name, plot.caption) for plot in plots)
    files |= {"main.tex": preview(files), "references.bib": references(results)}
    return files | {f"{plot.name}.pdf": render(plot, fonts, ["pdf"])["pdf"] for plot in plots}


def _ranking(results: Results) -> Ranking | None:
    scores = results.merits(results.metric)
    if min(scores.shape) < 2 or results.on_training_rows:
        return None
    return ranking_of(results)


def _datasets(results: Results) -> Table:
    sets = results.manifest.datasets
    columns = {
        "Rows": [data.rows for data in sets],
        "Features": [(data.attributes or 1) - 1 for data in sets],
        "Classes": [len(data.labels) for data in sets],
    }
    shown = {
        title: [number(n, 0) for n in counts] for title, counts in columns.items() if any(counts)
    }
    rows = list(zip(results.datasets, *shown.values(), strict=True))
    return Table("datasets", "The data sets", ["Data set", *shown], rows)


def _main_result(condition: Condition) -> Table:
    results = condition.results
    table = measure_table(results, results.metric.name)
    notes = [describe_protocol(results), "The best value in each row is bold.", table.note]
    tests = pd.DataFrame() if results.on_training_rows else t_tests(results)
    if len(tests):
        control = results.control_among(results.grid(results.metric.name).dropna(axis=1, how="all"))
        found = tests[(tests.against == control) & (tests.verdict != 0)]
        marks = {
            (results.labelled(r.dataset), r.method): "+" if r.verdict > 0 else "-"
            for r in found.itertuples()
        }
        rows = [
            [
                replace(cell, mark=marks.get((str(row[0]), method), ""))
                if isinstance(cell, Number)
                else cell
                for method, cell in zip(table.header, row, strict=True)
            ]
            for row in table.rows
        ]
        counts = {
            method: Counter(mark for key, mark in marks.items() if key[1] == method)
            for method in results.methods
        }
        significant: list[Cell] = [
            Number(own["+"], "control" if method == control else f"{own['+']}/{own['-']}")
            for method, own in counts.items()
        ]
        footer = [*table.footer, ["Significant win/loss", *significant]]
        table = replace(table, rows=rows, footer=footer)
        notes.insert(
            2,
            f"A plus marks a method that is better than {control}, and a minus one that is worse, "
            f"at {LEVEL} by {t_test_words(results)}; the last row counts these."
            + note_on_time(results),
        )
    return _of_condition(replace(table, note=" ".join(notes)), "results", condition)


def _of_condition(table: Table, name: str, condition: Condition) -> Table:
    return replace(table, name=name + condition.file_ending, title=table.title + condition.words)


def _ranks(rankings: list[tuple[Condition, Ranking]]) -> Table:
    methods = list(
        dict.fromkeys(name for condition, _ in rankings for name in condition.results.methods)
    )
    header, columns, tests = ["Method"], [], list[Cell]()
    for condition, ranking in rankings:
        header.append(f"Mean rank{condition.words}")
        ranks = (ranking.mean_ranks.get(name, float("nan")) for name in methods)
        columns.append(mark_best(map(number, ranks), lambda rank: -rank))
        tests.append(p_value(ranking.friedman.p if ranking.friedman else float("nan")))
    rows: list[list[Cell]] = [
        [name, *cells] for name, *cells in zip(methods, *columns, strict=True)
    ]
    sets = counted(rankings[0][1].datasets, "data set")
    title = f"Mean ranks by {rankings[0][0].results.metric.title} over {sets}"
    return Table("ranks", title, header, rows, "1 is best.", [["Friedman's p", *tests]])


def _tests(condition: Condition, ranking: Ranking) -> Table:
    results, metric = condition.results, condition.results.metric.title
    control = results.control_among(results.merits(results.metric))
    table = pairs_table(condition, replace(ranking, pairs=ranking.against(control)), True)
    return Table(
        f"tests{condition.file_ending}",
        f"Each method against {control} by {metric}{condition.words}",
        [table.header[0], *table.header[2:]],
        [[row[0], *row[2:]] for row in table.rows],
        f"{SIGN} Wins, ties and losses count data sets by their means, significant or not. "
        f"The test is Wilcoxon's signed-rank test, and the correction is for "
        f"{corrected_for(results)}.",
    )


def _plots(
    parts: list[Condition], rankings: list[tuple[Condition, Ranking]], palette: Palette
) -> Iterator[Plot]:
    results = parts[0].results
    diagrams = [(condition.words, ranking) for condition, ranking in rankings if ranking.friedman]
    if diagrams:
        yield Plot(
            "critical-difference",
            f"Mean ranks by {results.metric.title}. A bar joins methods that Nemenyi's test "
            f"cannot part at {LEVEL}.",
            partial(paper_figures.critical_differences, diagrams=diagrams),
        )
    for measure, across in (("size", "Members"), ("nodes", "Nodes")):
        points = [
            (condition.words, found)
            for condition in parts
            if len(found := _points(condition.results, measure)) > 1
        ]
        if points:
            what = axis_title(results)
            draw = partial(
                paper_figures.against_size, points=points, across=across, what=what, palette=palette
            )
            yield Plot(measure, f"{what} against the mean number of {across.lower()} kept.", draw)


def _curves(results: Results, palette: Palette) -> list[Plot]:
    varied = varied_section(results, palette, _TEXT_INCHES).parts
    plots = [part for part in varied if isinstance(part, Plot)]
    return [*size_curves(results, palette, _TEXT_INCHES), *plots]


def _points(results: Results, measure: str) -> pd.DataFrame:
    """For each method that selects: its mean score and size. Nodes compare single learners too."""
    scores = results.comparable(results.metric.name)
    sizes = results.grid(measure).loc[scores.index].mean(skipna=False)
    means = results.means(results.metric.name) * scale_of(results.metric)
    points = pd.DataFrame({"score": means, "size": sizes}).reindex(results.methods).dropna()
    if measure == "nodes" and results.selective:
        return points
    return points[points.index.isin(results.selective)]
