"""Everything in a run's folder that is rebuilt from its store."""

import pandas as pd

from wekaens.core.listener import Listener
from wekaens.report import provenance, scores
from wekaens.report.experimenter import experimenter_arff
from wekaens.report.page import write_page
from wekaens.report.statistics import statistics_section
from wekaens.store.run_folder import MANIFEST, RunFolder
from wekaens.store.text_tables import csv_lines
from wekaens.study.results import Results, load_results
from wekaens.study.significance import t_tests


def frame_csv(frame: pd.DataFrame) -> str:
    return csv_lines([frame.columns, *frame.itertuples(index=False, name=None)])


def write_outputs(folder: RunFolder, listener: Listener) -> Results:
    """The folder must be locked."""
    results = load_results(folder)
    tests = t_tests(results)
    folder.clear(keep=[MANIFEST])
    folder.write_all(
        {
            "results.csv": frame_csv(results.folds),
            "summary.csv": frame_csv(results.summary),
            "results.arff": experimenter_arff(results),
            "tables/t-tests.csv": frame_csv(tests),
        }
    )
    sections = [
        scores.summary_section(results),
        scores.size_section(results),
        statistics_section(results, tests),
        scores.members_section(results),
        scores.other_measures_section(results),
    ]
    is_urgent = provenance.problems(results) or results.outdated
    sections.insert(0 if is_urgent else len(sections), provenance.notices_section(results))
    sections.append(provenance.provenance_section(results))
    title, names = f"wekaens: {results.manifest.name}", results.datasets + results.methods
    for notice in results.outdated + write_page(folder, title, sections, names):
        listener.notice(notice)
    return results
