"""A run's folder, opened for questions of your own."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekaens.base.errors import InputError, unknown
from wekaens.base.notices import notice, warn
from wekaens.base.parameters import checked, given
from wekaens.base.text import split_names
from wekaens.metrics.scored import Scored
from wekaens.options.verbs import Focus
from wekaens.store.keys import row_numbers_key
from wekaens.store.records import Entry
from wekaens.store.run_folder import RunFolder
from wekaens.study.results import frames
from wekaens.study.results.results import load_results
from wekaens.study.results.showing import shown

_FOLD = ["dataset", "method", "repeat", "fold"]


class Study:
    """What a run stored, as DataFrames and figures. It starts no JVM and writes nothing.

    Parameters
    ----------
    path : path
        The `--out` folder of a run, of this release or an earlier one.
    metric, control : str, optional
        What ranks and figures follow, as for `wekaens report`.
    methods, datasets : list of str, optional
    rename : dict, optional
        What ranks and figures show, and under which names.

    Attributes
    ----------
    results, summary : DataFrame
        The rows of results.csv and of summary.csv.

    Examples
    --------
    >>> import wekaens
    >>> _ = wekaens.run("bundled:iris", "reduced-error,j48", folds=3, out="study")
    >>> study = wekaens.Study("study")
    >>> sorted(study.predictions(method="j48").row) == list(range(150))
    True
    >>> mistakes = study.score(lambda fold: (fold.truth != fold.prediction).sum())
    >>> list(mistakes)
    ['dataset', 'method', 'repeat', 'fold', 'score']
    """

    def __init__(
        self,
        path: str | PathLike[str],
        *,
        metric: str | None = None,
        control: str | None = None,
        methods: Sequence[str] | None = None,
        datasets: Sequence[str] = (),
        rename: Mapping[str, str] | None = None,
    ) -> None:
        self._folder = RunFolder(Path(path))
        focus = checked(Focus, given(metric=metric, control=control, rename=rename))
        self._results = load_results(self._folder, focus)
        methods = split_names(methods) if isinstance(methods, str) else methods
        datasets = split_names(datasets) if isinstance(datasets, str) else datasets
        self._shown = shown(self._results, methods, datasets)
        self.results, self.summary = self._results.folds, self._results.summary
        warn(*self._results.manifest.faults)

    def _repr_html_(self) -> str:
        tables = []
        for part in self._shown:
            means = part.grid(part.metric.name).rename_axis(index=None, columns=part.metric.title)
            tables.append(means.to_html(formatters=dict.fromkeys(means, part.metric.shown)))
        return "".join(tables)

    def predictions(self, dataset: str | None = None, method: str | None = None) -> pd.DataFrame:
        """Give a row for each test row of each fold.

        Its columns are `dataset`, `method`, `repeat`, `fold`, `row` (its place in its file, from
        0), `weight`, `truth`, `prediction`, and `p_<label>` for each class.
        """
        folds = [self._fold(entry) for entry in self._entries(dataset, method)]
        return pd.concat(folds, ignore_index=True) if folds else pd.DataFrame(columns=_FOLD)

    def score(self, function: Callable[[pd.DataFrame], float]) -> pd.DataFrame:
        """Measure each fold by your own function, which gets that fold's `predictions`."""
        rows = [(*entry[:4], function(self._fold(entry))) for entry in self._entries(None, None)]
        return pd.DataFrame(rows, columns=[*_FOLD, "score"])

    def ranks(self) -> pd.DataFrame:
        """Give each method's mean rank over the data sets, among those in its condition."""
        tables = [
            frames.ranks(part).assign(**given(task=part.part or None)) for part in self._shown
        ]
        return pd.concat(tables, ignore_index=True)

    def curves(self) -> pd.DataFrame:
        """Give each fold's test `error` of the first `size` members, and its `pool_error`."""
        return frames.curves(self._results)

    def traces(self) -> pd.DataFrame:
        """Give each search's objective after each `step`, as a mean over the folds."""
        return frames.traces(self._results)

    def diversity(self) -> pd.DataFrame:
        """Give each fold's `q`, `disagreement` and `double_fault`, `of` pool and selection."""
        return frames.diversity(self._results)

    def kappa_error(self) -> pd.DataFrame:
        """Give each pair of members in a first fold its `kappa`, `error` and `chosen`."""
        return frames.kappa_error(self._results)

    def figures(self) -> dict[str, Any]:
        """Give the report's matplotlib figures, by the names of their files."""
        from wekaens.report.fonts import fonts_for
        from wekaens.report.outputs import sections_of
        from wekaens.report.style import Plot, drawn

        results, figures = self._results, {}
        fonts, _ = fonts_for(results.datasets + [x for part in self._shown for x in part.methods])
        for section in sections_of(self._shown, results):
            for plot in (part for part in section.parts if isinstance(part, Plot)):
                with drawn(plot, fonts) as figure:
                    figures[plot.name] = figure
        return figures

    def _entries(self, dataset: str | None, method: str | None) -> list[Entry]:
        results = self._results
        for kind, name, known in (
            ("data set", dataset, results.datasets),
            ("method", method, results.methods),
        ):
            if name is not None and name not in known:
                raise unknown(kind, name, known)
        if any(data.rows_key is None for data in results.about.values()):
            warn(notice("no-row-numbers"))
        planned = {entry[:4]: entry for entry in results.manifest.entries}
        done = [planned[fold] for fold in self.results[_FOLD].itertuples(index=False, name=None)]
        return [
            entry
            for entry in done
            if dataset in (None, entry.dataset) and method in (None, entry.method)
        ]

    def _fold(self, entry: Entry) -> pd.DataFrame:
        about, record = self._results.about[entry.dataset], self._folder.selection(entry.key)
        if record is None:
            raise InputError(f"{self._folder.path} has changed. Open it again.")
        scored = Scored.of_array(record.scored_rows())
        seed = self._results.manifest.seed + entry.repeat
        numbers = self._folder.row_numbers(row_numbers_key(about.rows_key, seed))
        columns = {
            **dict(zip(_FOLD, entry, strict=False)),
            "row": numbers[entry.fold] if numbers else pd.NA,
            "weight": scored.weights,
        }
        if scored.is_regression:
            return pd.DataFrame(columns).assign(truth=scored.y, prediction=scored.outcome.predicted)
        labels = about.labels
        # -1 is an unclassified row, and a higher code a class that training lacks.
        names = np.array([*labels, *["?"] * scored.y.max(), None], dtype=object)
        columns |= {"truth": names[scored.y], "prediction": names[scored.outcome.predicted]}
        columns |= zip((f"p_{label}" for label in labels), scored.outcome.proba.T, strict=True)
        return pd.DataFrame(columns)
