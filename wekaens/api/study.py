"""A run's folder, opened for questions of your own."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekaens.core.errors import InputError, unknown
from wekaens.core.flags import for_python
from wekaens.core.listener import warn
from wekaens.core.parameters import given
from wekaens.core.scored import Scored
from wekaens.core.text import split_names
from wekaens.store.keys import row_numbers_key
from wekaens.store.run_folder import Entry, RunFolder
from wekaens.study import frames
from wekaens.study.results import load_results
from wekaens.study.showing import shown

_FOLD = ["dataset", "method", "repeat", "fold"]


class Study:
    """What a run stored, as DataFrames and figures. It starts no JVM and writes nothing.

    Parameters
    ----------
    path : path
        The `--out` folder of a run, of this release or an earlier one.
    metric, control : str, optional
        What ranks and figures follow, as for `wekaens report`.
    methods : list of str, optional
    rename : dict, optional
        Which methods ranks and figures show, and under which names.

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

    @for_python()
    def __init__(
        self,
        path: str | PathLike[str],
        *,
        metric: str | None = None,
        control: str | None = None,
        methods: Sequence[str] | None = None,
        rename: Mapping[str, str] | None = None,
    ) -> None:
        self._folder = RunFolder(Path(path))
        self._results = load_results(
            self._folder, given(metric=metric, control=control, rename=rename)
        )
        self._shown = shown(
            self._results, split_names(methods) if isinstance(methods, str) else methods
        )
        self.results, self.summary = self._results.folds, self._results.summary
        for notice in self._results.outdated:
            warn(notice)

    def predictions(self, dataset: str | None = None, method: str | None = None) -> pd.DataFrame:
        """A row for each test row of each fold.

        Its columns are `dataset`, `method`, `repeat`, `fold`, `row` (its place in its file, from
        0), `weight`, `truth`, `prediction`, and `p_<label>` for each class.
        """
        folds = [self._fold(entry) for entry in self._entries(dataset, method)]
        return pd.concat(folds, ignore_index=True) if folds else pd.DataFrame(columns=_FOLD)

    def score(self, function: Callable[[pd.DataFrame], float]) -> pd.DataFrame:
        """Your own metric on each fold. The function gets that fold's rows of `predictions`."""
        rows = [(*entry[:4], function(self._fold(entry))) for entry in self._entries(None, None)]
        return pd.DataFrame(rows, columns=[*_FOLD, "score"])

    def ranks(self) -> pd.DataFrame:
        """Each method's mean rank over the data sets, among those in the same condition."""
        return frames.ranks(self._shown)

    def curves(self) -> pd.DataFrame:
        """In each fold, the test `error` of the first `size` members, and the `pool_error`."""
        return frames.curves(self._results)

    def traces(self) -> pd.DataFrame:
        """Each search's objective after each `step`, as a mean over the folds."""
        return frames.traces(self._results)

    def diversity(self) -> pd.DataFrame:
        """In each fold, `q`, `disagreement` and `double_fault`, `of` the pool and the selection."""
        return frames.diversity(self._results)

    def kappa_error(self) -> pd.DataFrame:
        """Each pair of members in each first fold: `kappa`, `error`, and whether `chosen`."""
        return frames.kappa_error(self._results)

    def figures(self) -> dict[str, Any]:
        """The report's matplotlib figures, by the names of their files. A notebook shows them."""
        from wekaens.report.outputs import sections_of
        from wekaens.report.style import Plot, drawn, fonts_for

        results, figures = self._shown, {}
        fonts, _ = fonts_for(results.datasets + results.methods)
        for section in sections_of(results):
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
        if any("rows_key" not in data for data in results.about.values()):
            warn("Release 0.1 stored no row numbers. Run the same job again to add them.")
        planned = {entry[:4]: entry for entry in results.manifest.entries}
        done = [planned[fold] for fold in self.results[_FOLD].itertuples(index=False, name=None)]
        return [
            one for one in done if dataset in (None, one.dataset) and method in (None, one.method)
        ]

    def _fold(self, entry: Entry) -> pd.DataFrame:
        about, record = self._results.about[entry.dataset], self._folder.selection(entry.key)
        if record is None:
            raise InputError(f"{self._folder.path} has changed. Open it again.")
        scored = Scored.of_array(record.scored_rows())
        seed = self._results.manifest.seed + entry.repeat
        numbers = self._folder.row_numbers(row_numbers_key(about.get("rows_key", ""), seed))
        columns = {
            **dict(zip(_FOLD, entry, strict=False)),
            "row": numbers[entry.fold] if numbers else pd.NA,
            "weight": scored.weights,
        }
        if scored.is_regression:
            return pd.DataFrame(columns).assign(truth=scored.y, prediction=scored.outcome.predicted)
        labels = about.get("labels") or self._folder.stored_labels(entry.dataset)
        labels = labels or [str(code) for code in range(about["classes"])]
        # -1 is an unclassified row, and a higher code a class that training lacks.
        names = np.array([*labels, *["?"] * scored.y.max(), None], dtype=object)
        columns |= {"truth": names[scored.y], "prediction": names[scored.outcome.predicted]}
        columns |= zip((f"p_{label}" for label in labels), scored.outcome.proba.T, strict=True)
        return pd.DataFrame(columns)
