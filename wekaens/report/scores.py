"""The sections of a run's report that show what each method scored and kept."""

from collections import Counter
from functools import partial

from wekaens.core.errors import counted
from wekaens.core.metrics import METRICS
from wekaens.report import figures
from wekaens.report.page import Content, Section
from wekaens.report.style import Plot
from wekaens.report.tables import Cell, Table, mark_best, number
from wekaens.study.results import Results

# Title, scale and decimals.
_MEASURES = {
    **{
        name: (f"{metric.title} (%)", 100, 2) if metric.percent else (metric.title, 1, 3)
        for name, metric in METRICS.items()
    },
    "size": ("members kept", 1, 1),
    "models": ("Weka models kept", 1, 1),
    "seconds": ("CPU seconds a fold, the pool's training included", 1, 2),
}
_COSTS = ("size", "models", "seconds")
_MAIN = ("accuracy", "macro_f1", "auc")


def describe_protocol(results: Results) -> str:
    protocol = results.manifest.protocol
    what = {
        "cv": f"Stratified {protocol['folds']}-fold cross-validation on Weka's folds",
        "split": f"Stratified split with {protocol['test_percent']:.3g}% of the rows held out",
        "test-file": "Trained on one file and scored on another",
        "training": "Training accuracy, not an estimate for new data: scored on the training rows",
    }[protocol["kind"]]
    return f"{what}; {counted(protocol['repeats'], 'repeat')}; seed {results.manifest.seed}."


def measure_table(results: Results, measure: str) -> Table:
    title, scale, decimals = _MEASURES[measure]
    is_cost, grid = measure in _COSTS, scale * results.grid(measure)
    spreads = grid * float("nan") if is_cost else scale * results.grid(f"{measure}_std")
    lines = {name: zip(grid.loc[name], spreads.loc[name], strict=True) for name in grid.index}
    named = list(lines.items())
    common = scale * results.comparable(measure)
    if len(common) > 1:
        means = common.mean().reindex(grid.columns)
        named.append((f"Mean of {len(common)}", zip(means, means * float("nan"), strict=True)))
    rows: list[list[Cell]] = []
    for name, pairs in named:
        cells = [number(value, decimals, spread) for value, spread in pairs]
        rows.append(
            [name, *(cells if is_cost else mark_best(cells, METRICS[measure].lower_is_better))]
        )
    notes = ["Mean ± standard deviation over repeats."] if spreads.notna().any(axis=None) else []
    if grid.isna().any(axis=None):
        notes.append("n/a: not every fold has a value. The mean leaves out such data sets.")
    title = f"training {title}" if results.on_training_rows and not is_cost else title
    header = ["Data set", *results.methods]
    return Table(measure, title[0].upper() + title[1:], header, rows, " ".join(notes))


def summary_section(results: Results) -> Section:
    tables = [measure_table(results, measure) for measure in _MAIN]
    return Section("Summary", [f"{describe_protocol(results)} The best values are bold.", *tables])


def other_measures_section(results: Results) -> Section:
    rest = [measure for measure in _MEASURES if measure not in (*_MAIN, "size")]
    rest = [measure for measure in rest if results.summary[measure].notna().any()]
    return Section("Other measures", [measure_table(results, one) for one in rest], folded=True)


def size_section(results: Results) -> Section:
    parts: list[Content] = [measure_table(results, "size")]
    kept, pool = results.grid("size").dropna(axis=1, how="all"), results.grid("pool_size")
    shown = [method for method in kept if pool[method].max() > 1] or list(kept)
    if shown:
        kept, pool = kept[shown], pool[shown]
        draw = partial(figures.ensemble_sizes, kept=kept, pool=pool, whole="Whole pool")
        parts.append(Plot("ensemble-size", "Members kept, in front of the whole pool.", draw))
    accuracy = results.comparable("accuracy")
    if accuracy.size and accuracy.shape[1] > 1:
        draw = partial(
            figures.accuracy_against_size,
            accuracy=accuracy.mean(),
            size=results.comparable("size").mean(),
            what="training accuracy" if results.on_training_rows else "accuracy",
        )
        caption = f"Accuracy against size, over {counted(len(accuracy), 'data set')}."
        parts.append(Plot("accuracy-size", f"{caption} A Weka learner is one member.", draw))
    return Section("Size", parts)


def members_section(results: Results) -> Section:
    pools: dict[str, list[str]] = {}
    for about in results.manifest.methods:
        if about["selector"]:
            pools.setdefault(about["pool_name"], []).append(about["name"])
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
    return Section("Members", parts or ["No method of this run selects members."])
