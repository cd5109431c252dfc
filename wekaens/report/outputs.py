"""Everything in a run's folder that is rebuilt from its store."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from wekaens.base.notices import notice, warn
from wekaens.core.dataset import Column
from wekaens.metrics.catalogue import headline
from wekaens.options.verbs import Focus
from wekaens.report import curves, provenance, scores, sizes
from wekaens.report.finding import finding_section
from wekaens.report.page import Section, write_page
from wekaens.report.paper import paper_files
from wekaens.report.quick import commented, labelled, remarked
from wekaens.report.statistics import statistics_section
from wekaens.report.style import Palette
from wekaens.report.tables import frame_csv
from wekaens.store.run_folder import MANIFEST, RunFolder
from wekaens.store.text_tables import arff_header, arff_lines
from wekaens.study.results import frames
from wekaens.study.results.results import Results, load_results
from wekaens.study.results.showing import by_task, shown


def palette_of(parts: list[Results]) -> Palette:
    cases = {
        case: name for part in parts for case, name in frames.methods_behind_names(part).items()
    }
    return Palette(cases.values(), cases)


def sections_of(parts: list[Results], whole: Results) -> list[Section]:
    """`parts` has what is shown of each task. Their findings come first."""
    palette = palette_of(parts)
    sections = [_of_part(finding_section(part, palette), part) for part in parts]
    sections.append(provenance.notices_section(whole))
    for part in parts:
        details = [
            scores.summary_section(part),
            curves.varied_section(part, palette),
            sizes.size_section(part, palette),
            statistics_section(part, palette),
            curves.curves_section(part, palette),
            curves.diversity_section(part, palette),
            scores.members_section(part),
            scores.other_measures_section(part),
            provenance.provenance_section(part),
        ]
        sections += [_of_part(section, part) for section in details]
    if whole.manifest.is_quick:
        return [replace(one, parts=list(map(labelled, one.parts))) for one in sections]
    return sections


def _of_part(section: Section, results: Results) -> Section:
    """Where a run has both tasks, each has its own titles and files."""
    if not (task := results.part):
        return section
    parts = [
        part if isinstance(part, str) else replace(part, name=f"{task}-{part.name}")
        for part in section.parts
    ]
    return replace(section, title=f"{task.capitalize()}: {section.title.lower()}", parts=parts)


def write_outputs(
    folder: RunFolder,
    focus: Focus | None = None,
    methods: Sequence[str] | None = None,
    datasets: Sequence[str] = (),
) -> Results:
    """The folder must be locked. The files of results keep every method, under its own name."""
    results = load_results(folder, focus)
    parts = shown(results, methods, datasets)
    is_quick = results.manifest.is_quick
    files: dict[str, str | bytes] = {
        "results.csv": frame_csv(remarked(results.folds, is_quick)),
        "summary.csv": frame_csv(remarked(results.summary, is_quick)),
    }
    for name, part in zip(("results", "results-regression"), by_task(results), strict=False):
        files[f"{name}.arff"] = commented(experimenter_arff(part), is_quick)
    with folder.rewriting(keep=[MANIFEST]):
        folder.write_all(files)
        for part in parts:
            _write_files_of(part, folder, palette_of(parts))
        names = [name for part in parts for name in part.datasets + part.methods]
        warn(*results.manifest.faults)
        write_page(folder, f"wekaens: {results.manifest.name}", sections_of(parts, results), names)
    return results


def _write_files_of(results: Results, folder: RunFolder, palette: Palette) -> None:
    prefix = f"{results.part}-" if results.part else ""
    paper, is_quick = PurePosixPath("paper", results.part), results.manifest.is_quick
    files: dict[str, str | bytes] = {
        str(paper / name): commented(content, is_quick)
        for name, content in paper_files(results, palette).items()
    }
    for name, frame in {"t-tests": frames.pairwise_tests, "size-curves": frames.curves}.items():
        files[f"tables/{prefix}{name}.csv"] = frame_csv(remarked(frame(results), is_quick))
    folder.write_all(files)
    for uneven in [] if results.metric.of_counts else scores.vote_notices(results):
        warn(uneven, notice("majority-remedy"))


_METRICS = (
    ("accuracy", "Percent_correct", 100),
    ("weighted_f1", "Weighted_avg_F_measure", 1),
    ("macro_f1", "Unweighted_macro_avg_F_measure", 1),
    ("auc", "Weighted_avg_area_under_ROC", 1),
    ("log_loss", "Log_loss", 1),
    ("rmse", "Root_mean_squared_error", 1),
    ("mae", "Mean_absolute_error", 1),
    ("correlation", "Correlation_coefficient", 1),
)


def experimenter_arff(results: Results) -> str:
    """Only what is complete for every method, since Weka's testers need equal folds."""
    common, folds = results.comparable(headline(results.is_regression).name), results.folds
    folds = folds[folds.dataset.isin(common.index) & folds.method.isin(common.columns)]
    keys = {
        "Key_Dataset": folds.dataset,
        "Key_Run": folds["repeat"] + 1,
        "Key_Fold": folds.fold + 1,
        "Key_Scheme": folds.method,
        "Key_Scheme_options": folds.scored_on,
        "Key_Scheme_version_ID": folds.method.map(lambda _: results.manifest.versions["wekaens"]),
    }
    numbers = {
        "Number_of_training_instances": folds.train_rows,
        "Number_of_testing_instances": folds.test_rows,
        **{theirs: scale * folds[ours] for ours, theirs, scale in _METRICS if ours in folds},
        "Ensemble_size": folds["size"],
        "CPU_seconds": folds.seconds,
    }
    columns = [Column(name, "nominal", tuple(map(str, v.unique()))) for name, v in keys.items()]
    columns += [Column(name) for name in numbers]
    rows = zip(*(values.tolist() for values in (keys | numbers).values()), strict=True)
    return arff_header("InstanceResultListener", columns) + arff_lines(rows)
