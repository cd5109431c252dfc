"""Everything in a run's folder that is rebuilt from its store."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from wekaens.core.listener import Listener
from wekaens.report import curves, provenance, scores
from wekaens.report.experimenter import experimenter_arff
from wekaens.report.page import Section, write_page
from wekaens.report.statistics import statistics_section
from wekaens.report.style import Palette
from wekaens.report.tables import frame_csv
from wekaens.store.run_folder import MANIFEST, RunFolder
from wekaens.study import frames
from wekaens.study.results import Results, load_results
from wekaens.study.significance import t_tests


def sections_of(results: Results, tests: pd.DataFrame) -> list[Section]:
    lines = [line for key in results.varied_columns for line in frames.along_key(results, key).line]
    palette = Palette([*results.methods, *lines])
    sections = [
        scores.summary_section(results),
        curves.varied_section(results, palette),
        scores.size_section(results, palette),
        statistics_section(results, tests, palette),
        curves.curves_section(results, palette),
        curves.diversity_section(results, palette),
        scores.members_section(results),
        scores.other_measures_section(results),
    ]
    is_urgent = provenance.problems(results) or results.outdated
    sections.insert(0 if is_urgent else len(sections), provenance.notices_section(results))
    sections.append(provenance.provenance_section(results))
    return sections


def write_outputs(
    folder: RunFolder, listener: Listener, focus: Mapping[str, Any] | None = None
) -> Results:
    """The folder must be locked."""
    results = load_results(folder, focus)
    with folder.rewriting(keep=[MANIFEST]):
        _write(folder, results, listener)
    return results


def _write(folder: RunFolder, results: Results, listener: Listener) -> None:
    tests = t_tests(results)
    folder.write_all(
        {
            "results.csv": frame_csv(results.folds),
            "summary.csv": frame_csv(results.summary),
            "results.arff": experimenter_arff(results),
            "tables/t-tests.csv": frame_csv(tests),
            "tables/size-curves.csv": frame_csv(frames.curves(results)),
        }
    )
    sections = sections_of(results, tests)
    unlike_votes = [] if results.metric.of_counts else scores.vote_notices(results)
    title, names = f"wekaens: {results.manifest.name}", results.datasets + results.methods
    for notice in results.outdated + unlike_votes:
        listener.notice(notice)
    write_page(folder, title, sections, names, listener)
