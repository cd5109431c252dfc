"""A reproduction's own tables and report, rebuilt from the runs in its folder."""

import json
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wekaens.papers.claims import claims_table
from wekaens.papers.comparison import PAPER_JOBS, compare, published
from wekaens.papers.quick import FOLDS, MOST_ROWS, REPEATS
from wekaens.papers.sections import acossen_section, hsdu_section, timing_section
from wekaens.papers.timing import Row
from wekaens.report import outputs as run_outputs
from wekaens.report.page import Section, write_page
from wekaens.report.provenance import problems
from wekaens.report.quick import labelled, remarked
from wekaens.report.style import Plot
from wekaens.report.tables import Link, Table, frame_csv
from wekaens.store.output_folder import OutputFolder, is_output_folder
from wekaens.store.records import QUICK
from wekaens.store.run_folder import MANIFEST, RunFolder
from wekaens.store.versions import check_format
from wekaens.study.results.results import Results, load_results

OUTPUTS = ("comparison.csv", "results.csv", "summary.csv", "timing.csv", "report.html")
_FIGURES = {
    "fig1": "`wekaens reproduce acossen` draws it.",
    **dict.fromkeys(("fig4", "fig5"), "`wekaens reproduce timing` draws it, from adult."),
}
_TIMINGS, _TIMINGS_FORMAT = "store/timing.json", 1


class Reproduced(NamedTuple):
    tables: list[Table]
    failures: list[list[str]]
    remarks: list[str]


def _runs(path: Path) -> dict[str, RunFolder]:
    return {
        name: RunFolder(path / name) for name in PAPER_JOBS if (path / name / MANIFEST).exists()
    }


def is_reproduction(path: Path) -> bool:
    is_ours = is_output_folder(path) and not (path / MANIFEST).exists()
    return is_ours and bool(_runs(path) or (path / _TIMINGS).exists())


def store_timings(folder: OutputFolder, rows: list[Row]) -> None:
    folder.write_keyed(_TIMINGS, json.dumps({"format": _TIMINGS_FORMAT, "rows": rows}).encode())


def _timings(path: Path) -> pd.DataFrame:
    stored = json.loads(path.read_bytes())
    check_format(stored["format"], _TIMINGS_FORMAT, str(path))
    table = pd.DataFrame(stored["rows"]).merge(published("timing"), how="left")
    speedup = table.published_serial_s / table.published_parallel_s
    table = table.drop(columns="case").assign(published_speedup=speedup)
    if "quick" in table:
        table = remarked(table.drop(columns=table.filter(like="published")), True)
        table["published_speedup"] = float("nan")
    return table


def rebuild(folder: OutputFolder) -> Reproduced:
    with folder.locked(), folder.rewriting():
        for run in _runs(folder.path).values():
            run.csv = folder.csv
            with run.locked():
                run_outputs.write_outputs(run)
        return write_outputs(folder)


def write_outputs(folder: OutputFolder) -> Reproduced:
    runs = {name: load_results(run) for name, run in _runs(folder.path).items()}
    frames = _joined(runs) if runs else {}
    parts = []
    acossen = {
        PAPER_JOBS[n].protocol: run for n, run in runs.items() if PAPER_JOBS[n].paper == "acossen"
    }
    if acossen:
        quick = any(run.manifest.is_quick for run in acossen.values())
        parts.append((acossen_section(acossen), quick))
    if hsdu := runs.get("hsdu"):
        parts.append((hsdu_section(hsdu, frames["comparison.csv"]), hsdu.manifest.is_quick))
    if (folder.path / _TIMINGS).exists():
        frames["timing.csv"] = timings = _timings(folder.path / _TIMINGS)
        parts.append((timing_section(timings), "quick" in timings))
    title = f"{' and '.join(_subjects(runs, 'timing.csv' in frames))}, reproduced"
    sections, is_quick = [_labelled(*pair) for pair in parts], all(quick for _, quick in parts)
    remarks = _remarks(sections, any(quick for _, quick in parts))
    claims = Section("Claims", [*remarks, *claims_table(runs, frames.get("timing.csv"))])
    sections.insert(0, _labelled(claims, is_quick))
    tables = [p for s in sections for p in s.parts if isinstance(p, Table) and p.is_main]
    failures = [[f"{n}: {where}", text] for n, run in runs.items() for where, text in problems(run)]
    if failures:
        table = Table("failures", "Failures", ["Where", "What"], failures)
        sections.insert(0, Section("Failures", [table]))
    if runs:
        sections.append(_labelled(Section("Runs", [_runs_table(runs)]), is_quick))
    folder.write_all({name: frame_csv(frame) for name, frame in frames.items()})
    write_page(folder, title, sections, [])
    return Reproduced(tables, failures, remarks)


def _labelled(section: Section, is_quick: bool) -> Section:
    if not is_quick:
        return section
    parts = [_without_published(one) if isinstance(one, Table) else one for one in section.parts]
    return Section(f"{section.title} ({QUICK})", list(map(labelled, parts)))


def _without_published(table: Table) -> Table:
    shown = [not name.endswith((", published", ", difference")) for name in table.header]
    rows = [list(compress(row, shown)) for row in table.rows if "published" not in str(row[1])]
    return replace(table, header=list(compress(table.header, shown)), rows=rows)


def _remarks(sections: list[Section], is_quick: bool) -> list[str]:
    remarks = []
    if is_quick:
        remarks.append(
            f"A quick run trains on at most {MOST_ROWS} rows of each data set, in {FOLDS} folds or "
            f"{REPEATS} repeats. Its figures show the layout, and do not test the papers."
        )
    drawn = {part.name for section in sections for part in section.parts if isinstance(part, Plot)}
    return remarks + [
        f"Fig. {name[-1]} is left out. {why}" for name, why in _FIGURES.items() if name not in drawn
    ]


def _subjects(runs: dict[str, Results], has_timings: bool) -> list[str]:
    papers = list(dict.fromkeys(PAPER_JOBS[name].paper.upper() for name in runs))
    return papers if "HSDU" in papers or not has_timings else [*papers, "HSDU's timings"]


def _joined(runs: dict[str, Results]) -> dict[str, pd.DataFrame]:
    tagged = [(PAPER_JOBS[name]._asdict(), run) for name, run in runs.items()]
    return {
        "comparison.csv": pd.concat(compare(**part, results=run) for part, run in tagged),
        "results.csv": pd.concat(
            remarked(run.folds.assign(**part), run.manifest.is_quick) for part, run in tagged
        ),
        "summary.csv": pd.concat(
            remarked(run.summary.assign(**part), run.manifest.is_quick) for part, run in tagged
        ),
    }


def _runs_table(runs: dict[str, Results]) -> Table:
    rows = [
        [
            Link(f"{name}/report.html"),
            str(run.manifest.seed),
            ", ".join(f"{item} {text}" for item, text in run.manifest.versions.items()),
        ]
        for name, run in runs.items()
    ]
    note = "Each run's own report has its statistics, chosen members, notices and parameters."
    return Table("runs", "Versions and seeds", ["Report", "Seed", "Made with"], rows, note)
