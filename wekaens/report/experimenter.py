"""Results as an ARFF file for the Analyse tab of Weka's Experimenter."""

from wekaens.core.dataset import Column
from wekaens.core.metrics import headline
from wekaens.store.text_tables import arff_header, arff_lines
from wekaens.study.results import Results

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
