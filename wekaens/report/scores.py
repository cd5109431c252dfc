"""The sections of a run's report that show what each method scored and kept."""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from wekaens.base.errors import counted, listing
from wekaens.base.notices import Notice, notice
from wekaens.metrics.catalogue import METRICS, Metric
from wekaens.report.page import Content, Section
from wekaens.report.tables import Cell, Number, Table, mark_best, number
from wekaens.study.results.results import Results
from wekaens.study.results.showing import conditions
from wekaens.study.results.significance import gaps_between, mean_ranks, wins_ties_losses

# Title, scale and decimals.
MEASURES = {
    **{
        name: (f"{metric.title} (%)", 100, 2) if metric.percent else (metric.title, 1, 3)
        for name, metric in METRICS.items()
    },
    "oracle_bound": ("oracle's accuracy (%): a bound, not a method. Any member is right", 100, 2),
    "size": ("members kept", 1, 1),
    "members_per_row": ("members that vote on a row", 1, 1),
    "nodes": ("nodes in the trees kept", 1, 0),
    "model_bytes": ("kB of the models kept", 1e-3, 0),
    "predict_seconds": ("CPU milliseconds to predict a fold", 1000, 1),
    "models": ("models kept", 1, 1),
    "seconds": ("CPU seconds a fold, the pool's training included", 1, 2),
}
_OF_SELECTIONS = ("size", "members_per_row", "models")
_MAIN = ("accuracy", "macro_f1", "auc", "rmse", "mae", "r2")


def describe_protocol(results: Results) -> str:
    """How the rows were divided, with the data sets named if not all were divided alike."""
    ways = defaultdict(list)
    for name, data in results.about.items():
        way = results.resampling(name).description(data.group, results.is_regression)
        ways[way, counted(data.repeats(results.manifest.protocol), "repeat")].append(name)
    are_alike = len({repeats for _, repeats in ways}) == 1
    parts = [
        (way if are_alike else f"{way}, {repeats}")
        + (f" ({listing(names)})" if len(ways) > 1 else "")
        for (way, repeats), names in ways.items()
    ]
    parts += [next(iter(ways))[1]] if are_alike else []
    how = f"{'; '.join(parts)}; seed {results.manifest.seed}."
    return " ".join([how, *_questions(results)])


def _questions(results: Results) -> Iterator[str]:
    """Which question the folds answer, where a key or a clock raises a second one."""
    answered = {
        "key": "new rows of a known {!r}, and not for a new one",
        "clock": "rows within the range of {!r}, and not for later ones",
    }
    for name, data in results.about.items():
        for one in () if data.given_folds or data.test_digest else data.decisions:
            if one.effect in answered:
                yield f"On {name}, the scores are for {answered[one.effect].format(*one.columns)}."


def _positive_labels(results: Results) -> str:
    named = {name: data.positive for name, data in results.about.items() if data.positive}
    if len(set(named.values())) == 1:
        return f"The positive label is {next(iter(named.values()))!r}."
    pairs = ", ".join(f"{label!r} in {name}" for name, label in named.items())
    return f"The positive label is {pairs}." if named else "No data set has a positive label."


def scale_of(metric: Metric) -> float:
    return MEASURES[metric.name][1]


def axis_title(results: Results) -> str:
    training = "training " if results.on_training_rows else ""
    baseline = results.baseline(results.metric.name)
    relative = f", relative to {baseline}" if baseline else ""
    return f"Mean {training}{MEASURES[results.metric.name][0]}{relative}"


def vote_notices(results: Results) -> list[Notice]:
    """A majority's probabilities are only shares of the vote."""
    votes = (
        results.summary[results.summary.folds_done > 0].groupby("method", sort=False).vote.first()
    )
    by_majority = list(votes.index[votes == "majority"])
    return (
        [notice("majority-votes", methods=by_majority)] if 0 < len(by_majority) < len(votes) else []
    )


def _standings(results: Results, metric: Metric) -> list[list[Cell]]:
    """Rows of mean ranks, and of wins, ties and losses against the control, in each condition."""
    ranks, records, absent = dict[str, Number](), dict[str, Number](), number(float("nan"))
    parts = [part for _, part in conditions(results)]
    if sum(len(part.methods) for part in parts) > len(results.methods):
        return []  # a baseline has a rank in each condition, and those have their own table
    for part in parts:
        if min((scores := part.merits(metric)).shape) < 2:
            continue
        control = part.control_among(scores)
        ranks |= zip(scores, mark_best(map(number, mean_ranks(scores)), operator.neg), strict=True)
        counts = wins_ties_losses(gaps_between(scores, list(scores), [control] * scores.shape[1]))
        for name, won, tied, lost in zip(scores, *counts, strict=True):
            records[name] = Number(won, f"{won}/{tied}/{lost}")
        records[control] = Number(float("nan"), "control")
    rows = {"Mean rank": ranks, "Win/tie/loss": records} if ranks else {}
    return [[title, *(row.get(x, absent) for x in results.methods)] for title, row in rows.items()]


def _with_the_best_marked(
    cells: list[Number], groups: list[list[int]], metric: Metric
) -> list[Number]:
    """Within each group of places."""
    best = set[int]()
    for places in groups:
        marked = mark_best((cells[at] for at in places), metric.merit)
        best.update(at for at, cell in zip(places, marked, strict=True) if cell.best)
    return [replace(cell, best=at in best) for at, cell in enumerate(cells)]


def measure_table(results: Results, measure: str) -> Table:
    title, scale, decimals = MEASURES[measure]
    is_cost, grid = measure not in METRICS, scale * results.grid(measure)
    if measure in _OF_SELECTIONS:
        grid = grid[results.selective]
    spreads = grid * float("nan") if is_cost else scale * results.spreads(measure)
    lines = {name: zip(grid.loc[name], spreads.loc[name], strict=True) for name in grid.index}
    named = [(results.labelled(name), pairs) for name, pairs in lines.items()]
    sets, baseline = len(results.comparable(measure)), results.baseline(measure)
    if sets > 1:
        means = scale * results.means(measure).reindex(grid.columns)
        name = f"Ratio to {baseline}" if baseline else f"Mean of {sets}"
        named.append((name, zip(means, means * float("nan"), strict=True)))
    rows: list[list[Cell]] = []
    groups = [list(map(results.methods.index, part.methods)) for _, part in conditions(results)]
    for name, pairs in named:
        cells = [
            number(
                value, decimals if is_cost else METRICS[measure].decimals(value, decimals), spread
            )
            for value, spread in pairs
        ]
        rows.append(
            [name, *(cells if is_cost else _with_the_best_marked(cells, groups, METRICS[measure]))]
        )
    notes = []
    if spreads.notna().any(axis=None):
        alike = (
            ", unless they are all alike" if (spreads.isna() & grid.notna()).any(axis=None) else ""
        )
        counts = {data.repeats(results.manifest.protocol) for data in results.manifest.datasets}
        repeats = counted(min(counts), "repeat") if len(counts) == 1 else "repeats"
        notes.append(f"After ± is the standard deviation over the {repeats}{alike}.")
    if baseline:
        notes.append(
            "The ratio is a geometric mean, over the data sets on which every method errs."
        )
        notes.append("Ranks and tests across data sets use ratios.")
    if grid.isna().any(axis=None):
        notes.append("n/a: not every fold has a value. The mean leaves out such data sets.")
    if not is_cost and not METRICS[measure].of_counts:
        notes += map(str, vote_notices(results))
    if not is_cost and METRICS[measure].needs_positive:
        notes.append(_positive_labels(results))
    if results.filled and measure in ("size", results.metric.name):
        notes.append(
            f"Filled up to its size in some folds, with the members that are best alone: "
            f"{', '.join(results.filled)}."
        )
    title = f"training {title}" if results.on_training_rows and not is_cost else title
    header = ["Data set", *grid.columns]
    if footer := [] if is_cost else _standings(results, METRICS[measure]):
        notes.append("A win is a better mean than the control's, whether or not it is significant.")
    if len(groups) > 1 and not is_cost:
        notes.append("Bold type, ranks and wins compare only methods in the same condition.")
    return Table(measure, title[0].upper() + title[1:], header, rows, " ".join(notes), footer)


def filled_table(results: Results) -> list[Table]:
    filled = results.grid("filled")[results.filled]
    rows: list[list[Cell]] = [
        [name, *(number(x, 1) for x in row)] for name, row in filled.iterrows()
    ]
    title = "Members that were added only to reach the size"
    return [Table("filled", title, ["Data set", *filled], rows)] if results.filled else []


def main_metrics(results: Results) -> list[str]:
    return list(dict.fromkeys([results.metric.name, *filter(results.folds.__contains__, _MAIN)]))


def summary_section(results: Results) -> Section:
    tables = [measure_table(results, measure) for measure in main_metrics(results)]
    return Section("Summary", ["The best values are bold.", *tables])


def other_measures_section(results: Results) -> Section:
    rest = [measure for measure in MEASURES if measure not in (*main_metrics(results), "size")]
    rest = [measure for measure in rest if measure in results.summary.dropna(axis=1, how="all")]
    rest = [measure for measure in rest if results.selective or measure not in _OF_SELECTIONS]
    return Section("Other measures", [measure_table(results, name) for name in rest], folded=True)


def members_section(results: Results) -> Section:
    pools: dict[str, list[str]] = {}
    for about in results.manifest.methods:
        if about.selector and not about.bags:  # a bag's number tells nothing
            pools.setdefault(about.pool_name, []).append(about.name)
    folds, parts = Counter(results.folds.method), list[Content]()
    for place, (pool, methods) in enumerate(pools.items(), start=1):
        counts = {method: Counter[str]() for method in methods if folds[method]}
        for (_, method), chosen in results.chosen.items():
            counts.get(method, Counter()).update(chosen)
        rows: list[list[Cell]] = [
            [member, *(number(100 * counts[m][member] / folds[m], 0) for m in counts)]
            for member, _ in sum(counts.values(), Counter()).most_common()
        ]
        title = f"Pool {pool}: share of all folds in which a member was chosen (%)"
        note = "A member that is not listed was never chosen. results.csv has each fold's members."
        parts.append(Table(f"members-{place}", title, ["Member", *counts], rows, note))
    return Section("Members", [*parts, *_tuned_table(results)])


def _tuned_table(results: Results) -> list[Table]:
    folds = results.folds[results.folds.tuned.astype(bool)]
    counts = folds.groupby(["method", "dataset", "tuned"], sort=False).size()
    rows: list[list[Cell]] = [[*key, number(count, 0)] for key, count in counts.items()]
    header = ["Method", "Data set", "Choice", "Folds"]
    return [Table("tuned", "What tuning chose inside the folds", header, rows)] if rows else []
