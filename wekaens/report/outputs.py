"""Everything in a run's folder that is rebuilt from its store."""

from collections.abc import Sequence

from wekaens.base.errors import warn
from wekaens.core.dataset import Column
from wekaens.metrics.catalogue import headline
from wekaens.options.verbs import Focus
from wekaens.report import curves, provenance, scores
from wekaens.report.page import Section, write_page
from wekaens.report.paper import paper_files
from wekaens.report.statistics import statistics_section
from wekaens.report.style import Palette
from wekaens.report.tables import frame_csv
from wekaens.store.run_folder import MANIFEST, RunFolder
from wekaens.store.text_tables import arff_header, arff_lines
from wekaens.study.results import frames
from wekaens.study.results.results import Results, load_results
from wekaens.study.results.showing import shown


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
    is_urgent = provenance.problems(results) or results.manifest.outdated
    sections.insert(0 if is_urgent else len(sections), provenance.notices_section(results))
    sections.append(provenance.provenance_section(results))
    return sections


def write_outputs(
    folder: RunFolder,
    focus: Focus | None = None,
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
        _write_report(folder, to_show)
    return results


def _write_report(folder: RunFolder, results: Results) -> None:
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
    warn(*results.manifest.outdated + unlike_votes)
    write_page(folder, title, sections, names)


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
