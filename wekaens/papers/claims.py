"""What each paper claims, and whether a run bears it out."""

import numpy as np
import pandas as pd

from wekaens.base.errors import counted
from wekaens.options.verbs import Focus
from wekaens.report.tables import Table
from wekaens.study.results.results import Results
from wekaens.study.results.significance import FEWEST_FOR_WILCOXON, LEVEL, t_tests, wilcoxon

_HOLDS, _FAILS, _IN_PART, _NOT_SHOWN = "Holds", "Does not hold", "Holds in part", "Not shown"
_SMALL_ENOUGH = 0.3  # of the pool, for "about a fifth"
_HSDU_METRICS = {"accuracy": "accuracy", "macro_f1": "macro F1", "auc": "AUC"}


def claims_table(runs: dict[str, Results], timings: pd.DataFrame | None) -> list[Table]:
    rows = []
    for name, claims in (("acossen-held-out", _acossen), ("hsdu", _hsdu)):
        if name in runs:
            rows += _unless_quick(claims(runs[name]), runs[name].manifest.is_quick)
    if timings is not None:
        rows += _unless_quick(_threads(timings), "quick" in timings)
    note = (
        "ACOSSEN is judged on held-out rows. A lead holds if Wilcoxon's test finds it across the "
        "data sets; or if the corrected t-test finds it on most of them, and the opposite on none. "
        "A speed-up holds if the median parallel time is under the fastest serial one."
    )
    header = ["The paper's claim", "Verdict", "In this run"]
    return (
        [Table("claims-table", "The papers' claims", header, rows, note, is_main=True)]
        if rows
        else []
    )


def _unless_quick(rows: list[list[str]], is_quick: bool) -> list[list[str]]:
    if not is_quick:
        return rows
    return [[claim, _NOT_SHOWN, f"On small data: {evidence}"] for claim, _, evidence in rows]


def _together(verdicts: list[str]) -> str:
    if len(set(verdicts)) == 1:
        return verdicts[0]
    return _IN_PART if _HOLDS in verdicts else _NOT_SHOWN


def _lead(run: Results, metric: str, method: str, rival: str) -> str:
    gaps = (run.grid(metric)[method] - run.grid(metric)[rival]).dropna().to_numpy()
    if len(gaps) >= FEWEST_FOR_WILCOXON and wilcoxon(gaps[None])[0] < LEVEL:
        return _HOLDS if np.median(gaps) > 0 else _FAILS
    tests = t_tests(run.with_focus(Focus(metric=metric, control=rival)))
    gains = tests[(tests.method == method) & (tests.against == rival) & (tests.p < LEVEL)].gain
    if 2 * len(gains) <= len(gaps) or gains.min() < 0 < gains.max():
        return _NOT_SHOWN
    return _HOLDS if gains.min() > 0 else _FAILS


def _acossen(run: Results) -> list[list[str]]:
    accuracy = 100 * run.comparable("accuracy")
    if not len(accuracy) or not {"acossen", "j48", "bagging"} <= set(accuracy):
        return []
    kept, pool = (run.comparable(column).acossen.mean() for column in ("size", "pool_size"))
    size = _HOLDS if kept <= _SMALL_ENOUGH * pool else _FAILS
    rows = [["ACOSSEN is about a fifth of Bagging's size", size, f"{kept:.1f} trees of {pool:.0f}"]]
    claims = {
        "bagging": "ACOSSEN is more accurate than Bagging",
        "j48": "ACOSSEN is more accurate than one tree, as in its Table 1",
    }
    for rival, claim in claims.items():
        ours, theirs = accuracy.acossen, accuracy[rival]
        evidence = (
            f"{ours.mean():.2f} against {theirs.mean():.2f}, "
            f"and ahead on {(ours > theirs).sum()} of {counted(len(ours), 'data set')}"
        )
        rows.append([claim, _lead(run, "accuracy", "acossen", rival), evidence])
    return rows


def _hsdu(run: Results) -> list[list[str]]:
    rows = []
    for metric, name in _HSDU_METRICS.items():
        scores = run.grid(metric).dropna(subset="hsdu").dropna(axis=1, how="all")
        if len(scores) and (rivals := [method for method in scores if method != "hsdu"]):
            verdicts = {rival: _lead(run, metric, "hsdu", rival) for rival in rivals}
            beaten = [rival for rival in rivals if verdicts[rival] == _HOLDS]
            best = (scores.hsdu > scores[rivals].max(axis=1)).sum()
            evidence = (
                f"shown against {', '.join(beaten) or 'none'}; "
                f"the best of all on {best} of {counted(len(scores), 'data set')}"
            )
            claim = f"HSDU improves on the usual methods in {name}"
            rows.append([claim, _together(list(verdicts.values())), evidence])
    return rows


def _threads(timings: pd.DataFrame) -> list[list[str]]:
    rows = []
    for stage, cases in timings.groupby("task"):
        is_faster = cases.parallel_s < cases.serial_min_s
        is_slower = cases.serial_s < cases.parallel_min_s
        verdict = _together(
            np.select([is_faster, is_slower], [_HOLDS, _FAILS], _NOT_SHOWN).tolist()
        )
        evidence = f"speed-ups of {cases.speedup.min():.2f} to {cases.speedup.max():.2f}"
        if cases.threads.max() == 1:
            verdict, evidence = _NOT_SHOWN, "both sides had one thread"
        elif cases.cores.max() == 1 or cases.rounds.max() == 1:
            verdict, evidence = _NOT_SHOWN, f"{evidence}, from one core or one round"
        rows.append([f"Threads speed up HSDU's {stage}", verdict, evidence])
    return rows
