"""Using a model, whether it comes as a file or as a fitted estimator."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from wekaens.bridge.packages import required
from wekaens.bridge.queue import Lane, one_lane
from wekaens.core.errors import InputError
from wekaens.core.flags import for_python
from wekaens.core.listener import Listener
from wekaens.core.parameters import checked, given
from wekaens.data.options import Layout, ReadOptions
from wekaens.learners.weka_packages import load_packages
from wekaens.model import exporting
from wekaens.model.ensemble import Ensemble
from wekaens.model.saving import read_ensemble


class Opened(NamedTuple):
    name: str
    ensemble: Ensemble
    lane: Lane
    # How to read the rows that it is given.
    reading: ReadOptions


@contextmanager
def opened(model: Any, options: Mapping[str, Any]) -> Iterator[Opened]:
    """`options` say how Java runs, and how a table is laid out."""
    layout = given(**options)
    threads, heap, packages = (layout.pop(key, None) for key in ("threads", "heap", "packages"))
    reading = ReadOptions(**vars(checked(Layout, layout, "Options")))
    with one_lane(threads, heap) as lane:
        load_packages(packages or ())
        if isinstance(model, str | PathLike):
            yield Opened(
                Path(model).name, read_ensemble(Path(model), str(model), lane), lane, reading
            )
        elif hasattr(model, "_ensemble"):
            yield Opened(type(model).__name__, model._ensemble, lane, reading)
        else:
            raise InputError("This is no fitted model. Give a model file, or call `fit` first.")


@for_python()
def export(model: Any, path: str | PathLike[str], *, votes: int = 200, **options: Any) -> str:
    """Write a model that plain Weka loads, as `wekaens export` does.

    Parameters
    ----------
    model : path or fitted estimator
    path : path
    votes : int
        Weka's vote has no weights, so members are repeated, about so many times in all.
    **options
        `packages` and `heap`.

    Returns
    -------
    str
        How near Weka's answers will be, and the command that uses the file.

    Examples
    --------
    >>> import wekaens
    >>> wekaens.export(wekaens.fit("bundled:iris", "j48"), "tree.model").splitlines()[0]
    'The weights are exact, so Weka gives the same labels and probabilities.'
    """
    return export_model(model, Path(path), votes, options, Listener())


def export_model(
    model: Any, out: Path, votes: int, options: Mapping[str, Any], listener: Listener
) -> str:
    with opened(model, options) as (name, ensemble, lane, _):
        change = exporting.export(ensemble, out, votes, lane)
    header, needed = ensemble.info.header, required(ensemble.info.packages or {}, name)
    if change and header.is_regression:
        how = f"Weights are rounded. A number moves by at most {change:.2%} of its members' range."
    elif change:
        how = f"Weights are rounded. The largest change to a probability is {change + 5e-7:.6f}."
    elif header.is_regression:
        how = "The weights are exact, so Weka gives the same numbers."
    elif ensemble.info.vote == "majority" or ensemble.combiner.cut() is not None:
        how = "The weights are exact, so Weka gives the same labels."
    else:
        how = "The weights are exact, so Weka gives the same labels and probabilities."
    if any(column.kind == "date" for column in header.columns):
        listener.notice("Weka reads dates in Java's time zone. Keep -Duser.timezone=UTC.")
    if header.unused_columns and header.class_position is None:
        listener.notice("If the class is not the last column, add -c and its position.")
    for package in (one for one in needed if not one.jars):
        listener.notice(f"Unpack {package.source}, and add its jars to the class path.")
    command = exporting.weka_command(header, out, [jar for one in needed for jar in one.jars])
    saved = f"Saved {out}. Write its test.arff with `wekaens convert --like`, and then:"
    return f"{how}\n{saved}\n{command}"
