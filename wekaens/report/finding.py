"""What a study found, in a few sentences and one figure."""

from functools import partial

import numpy as np
import pandas as pd

from wekaens.base.errors import counted
from wekaens.report import figures
from wekaens.report.page import Content, Section
from wekaens.report.scores import describe_protocol, scale_of
from wekaens.report.style import Palette, Plot
from wekaens.report.tables import p_value
from wekaens.study.results.results import Results
from wekaens.study.results.showing import Condition, conditions
from wekaens.study.results.significance import (
    FEWEST_FOR_WILCOXON,
    LEVEL,
    mean_ranks,
    ranking_of,
    t_tests,
)

_MOST_PANELS = 6


def finding_section(results: Results, palette: Palette) -> Section:
    contents: list[Content] = [*findings(results), describe_protocol(results)]
    panels = {
        condition.words.removeprefix(", ").capitalize(): gaps
        for condition in conditions(results)[:_MOST_PANELS]
        if (gaps := _gaps(condition.with_plain_names())).shape[1] > 1
    }
    if panels:
        metric, is_relative = results.metric, results.baseline(results.metric.name)
        unit = (
            " (100 times the log of their ratio)"
            if is_relative
            else " (points)"
            if metric.percent
            else ""
        )
        dot = "data set" if len(results.comparable(metric.name)) > 1 else "fold"
        caption = (
            f"How far each method lies from the leader, on {results.scored_on}. A small dot is one "
            f"{dot}, and the large mark is their mean. Further right is better."
        )
        if len(conditions(results)) > _MOST_PANELS:
            caption += f" Only the first {_MOST_PANELS} conditions are drawn."
        across = f"Gain in {metric.title} over the leader{unit}"
        draw = partial(figures.gaps_to_leader, gaps=panels, across=across, palette=palette)
        contents.append(Plot("finding", caption, draw))
    return Section("Finding", contents)


def findings(results: Results) -> list[str]:
    """A paragraph for each condition."""
    return [_finding(condition) for condition in conditions(results)]


def _best_first(results: Results) -> list[str]:
    """By mean rank, which no single data set can decide; and among equals by the mean."""
    merits = results.merits(results.metric)
    order = pd.DataFrame({"rank": mean_ranks(merits), "loss": -merits.mean().round(12)}).dropna()
    return list(order.sort_values(["rank", "loss"], kind="stable").index)


def _gaps(results: Results) -> pd.DataFrame:
    """Methods across, and data sets down; or the folds of the only one."""
    metric, merits, order = results.metric, results.merits(results.metric), _best_first(results)
    if not order:
        return pd.DataFrame()
    if len(merits) == 1:
        folds = results.folds[results.folds.dataset == merits.index[0]]
        scores = folds.pivot(index=["repeat", "fold"], columns="method", values=metric.name)
        merits = metric.merit(scores.astype(float))
    scale = 100 if results.baseline(metric.name) else scale_of(metric)
    return scale * merits[order].sub(merits[order[0]], axis=0)


def _finding(condition: Condition) -> str:
    results = condition.with_plain_names()
    metric, order = results.metric, _best_first(results)
    if not order:
        return f"No data set has every result{condition.words}, so nothing is compared."
    scores, leader = results.comparable(metric.name), order[0]
    where = f"on {results.labelled(scores.index[0])}"
    if len(scores) > 1:
        flattered = [
            results.labelled(name) for name in scores.index if results.labelled(name) != name
        ]
        where = f"over {len(scores)} data sets" + "".join(
            f", among them {one}" for one in flattered[:3]
        )
    if len(scores) < len(results.datasets):
        where += f" (of {len(results.datasets)}; the others lack results)"
    title = ("training " if results.on_training_rows else "") + metric.title
    means, where = results.means(metric.name), where + condition.words
    score = f"a mean {title} of {metric.shown(means[leader])}"
    if len(order) == 1:
        verb = "is the only method" if results.baseline(metric.name) else f"has {score}"
        return f"{leader} {verb} {where}."
    second = order[1]
    gap, ranks = (
        metric.merit(means[leader]) - metric.merit(means[second]),
        mean_ranks(results.merits(metric)),
    )
    if gap <= 1e-12 and ranks[leader] < ranks[second]:
        lead = (
            f"{leader} leads {where}, with a mean rank of {ranks[leader]:.2f} against "
            f"{ranks[second]:.2f} for {second}, although its mean {title} is no better."
        )
    elif gap <= 1e-12:
        lead = f"{leader} and {second} share the lead in {title} {where}."
    elif results.baseline(metric.name):
        share = 1 - means[leader] / means[second]
        lead = f"{leader} leads {where}. Its {title} is {share:.1%} below that of {second}."
    else:
        by = f"{100 * gap:.2f} points" if metric.percent else metric.shown(gap)
        lead = f"{leader} leads {where}, with {score}. That is {by} better than {second}."
    costs = [_cost(results, name, list(scores.index)) for name in (leader, second)]
    return " ".join([lead, _significance(results, leader, second), *costs])


def _significance(results: Results, leader: str, second: str) -> str:
    """With a control, only pairs that have it are tested."""
    if results.on_training_rows:
        return "These rows were trained on, so no test is made."
    merits, control = results.merits(results.metric), results.focus.control
    other = control if control in merits and control != leader else second
    is_across = len(merits) >= FEWEST_FOR_WILCOXON
    pairs = ranking_of(results).pairs if is_across else t_tests(results)
    pairs = pairs[pairs.method.isin([leader, other]) & pairs.against.isin([leader, other])]
    pairs = pairs if is_across else pairs[pairs.dataset.isin(merits.index)]
    if not len(pairs):
        return "One split is too little to test the difference."
    what = "The difference" if other == second else f"Its difference from the control, {other},"
    test = "Wilcoxon's test" if is_across else "the corrected t-test"
    how = f"by {test} with Holm's correction"
    count = (pairs.holm_p < LEVEL).sum() if is_across else np.count_nonzero(pairs.verdict)
    if len(merits) > 1 and not is_across:
        lost = (pairs.verdict.where(pairs.method == leader, -pairs.verdict) < 0).sum()
        verdict = f"significant on {count}" if count else "not significant on any"
        against = f" ({lost} in favour of {other})" if lost else ""
        return (
            f"{what} is {verdict} of them{against}, {how}. A test across data sets needs "
            f"{FEWEST_FOR_WILCOXON}."
        )
    verdict = "significant" if count else "not significant"
    return f"{what} is {verdict} (p {p_value(pairs.holm_p.iloc[0])}, {how})."


def _cost(results: Results, method: str, datasets: list[str]) -> str:
    def mean(column: str) -> float:
        return float(results.grid(column).loc[datasets, method].mean(skipna=False))

    size = f"keeps {mean('size'):.1f} of {counted(round(mean('pool_size')), 'member')}"
    size = size if method in results.selective else "is one learner"
    if mean("model_bytes") > 0:
        size += f", in {mean('model_bytes') / 1000:,.0f} kB,"
    return f"{method} {size} and takes {mean('seconds'):.2f} CPU seconds a fold."
