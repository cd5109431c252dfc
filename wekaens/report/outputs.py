"""Everything in a run's folder that is rebuilt from its store."""

from collections.abc import Mapping, Sequence
from typing import Any

from wekaens.core.listener import Listener
from wekaens.report import curves, provenance, scores
from wekaens.report.experimenter import experimenter_arff
from wekaens.report.page import Section, write_page
from wekaens.report.paper import paper_files
from wekaens.report.statistics import statistics_section
from wekaens.report.style import Palette
from wekaens.report.tables import frame_csv
from wekaens.store.run_folder import MANIFEST, RunFolder
from wekaens.study import frames
from wekaens.study.results import Results, load_results
from wekaens.study.showing import shown


def sections_of(results: Results) -> list[Section]:
    lines = [line for key in results.varied_columns for line in frames.along_key(results, key).line]
    palette = Palette([*results.methods, *lines])
    sections = [
        scores.summary_section(results),
        curves.varied_section(results, palette),
        scores.size_section(results, palette),
        statistics_section(results, palette),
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
    folder: RunFolder,
    listener: Listener,
    focus: Mapping[str, Any] | None = None,
    methods: Sequence[str] | None = None,
) -> Results:
    """The folder must be locked. The files of results keep every method, under its own name."""
    results = load_results(folder, focus)
    to_show = shown(results, methods)
    with folder.rewriting(keep=[MANIFEST]):
        folder.write_all(
            {
                "results.csv": frame_csv(results.folds),
                "summary.csv": frame_csv(results.summary),
                "results.arff": experimenter_arff(results),
            }
        )
        _write_report(folder, to_show, listener)
    return results


def _write_report(folder: RunFolder, results: Results, listener: Listener) -> None:
    folder.write_all(
        {
            "tables/t-tests.csv": frame_csv(frames.pairwise_tests(results)),
            "tables/size-curves.csv": frame_csv(frames.curves(results)),
            **paper_files(results),
        }
    )
    sections = sections_of(results)
    unlike_votes = [] if results.metric.of_counts else scores.vote_notices(results)
    title, names = f"wekaens: {results.manifest.name}", results.datasets + results.methods
    for notice in results.outdated + unlike_votes:
        listener.notice(notice)
    write_page(folder, title, sections, names, listener)
