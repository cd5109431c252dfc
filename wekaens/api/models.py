"""Using a model, whether it comes as a file or as a fitted estimator."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.base.errors import InputError, counted, option, unknown
from wekaens.base.notices import notice, warn
from wekaens.base.parameters import checked, given
from wekaens.base.text import visible
from wekaens.bridge.packages import load_packages, required
from wekaens.bridge.queue import Runner, new_runner
from wekaens.core.dataset import Schema, label_named
from wekaens.data.files import PathOrFrame, table_name
from wekaens.data.folders import locate, path_or_frame
from wekaens.data.writers.outputs import check_ending, write_predictions
from wekaens.data.writers.text import csv_text
from wekaens.metrics.scored import caveat
from wekaens.model.ensemble import Ensemble
from wekaens.model.evaluation import Evaluation
from wekaens.model.intervals import coverage, margins_asked
from wekaens.model.predicting import Predictor, RowNotes, is_scored
from wekaens.model.saving import read_ensemble
from wekaens.options.verbs import EvaluateOptions, ExportOptions, Machine, PredictOptions
from wekaens.recipe.methods import BASELINES
from wekaens.store.output_folder import OutputFolder
from wekaens.store.text_tables import CsvEncoding


@contextmanager
def opened(model: Any, machine: Machine) -> Iterator[tuple[str, Ensemble, Runner]]:
    """Give a model's name, the model, and the threads to use it on."""
    with new_runner(machine.threads, machine.heap) as runner:
        load_packages(machine.packages)
        if isinstance(model, str | PathLike):
            yield Path(model).name, read_ensemble(Path(model), str(model), runner), runner
        elif hasattr(model, "_ensemble"):
            yield type(model).__name__, model._ensemble, runner
        else:
            raise InputError("This is no fitted model. Give a model file, or call `fit` first.")


def predict(model: Path, data: str, **options: Any) -> Evaluation | None:
    """Write a file's predictions to `out`, or else to stdout. Scores those that have a class."""
    asked, path = checked(PredictOptions, options), locate(data)
    out, encoding = asked.out, CsvEncoding(asked.bom)
    if out and out.exists() and out.samefile(path):
        raise InputError(f"{out} is the data file itself. Choose another {option('out')}.")
    with opened(model, asked) as (_, ensemble, runner):
        margins = margins_asked(ensemble.info.details, asked.interval, asked.scaled)
        predictor = Predictor(ensemble, runner, asked)
        blocks = predictor.tables(path, asked.carry, margins)
        if out:
            write_predictions(out, blocks, ensemble.info.schema, encoding)
        else:
            texts = encoding.marked(csv_text(blocks))
            sys.stdout.writelines(map(visible, texts) if sys.stdout.isatty() else texts)
            sys.stdout.flush()
    warn(*predictor.notices, *encoding.notices)
    return predictor.evaluation()


def export(model: Any, path: str | PathLike[str], *, votes: int = 200, **options: Any) -> str:
    """Write a model that plain Weka loads, or a page that ends in .html, as `wekaens export` does.

    Parameters
    ----------
    model : path or fitted estimator
    path : path
    votes : int
        Weka's vote has no weights, so members are repeated, about so many times in all.
    **options
        For a page: `title`, `description`, and the dicts `labels` and `units`, by column. Also
        `keep`, `packages` and `heap`.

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
    from wekaens.model import exporting  # late, so that `predict` need not wait for these
    from wekaens.report.calculator import write_calculator

    asked, out = checked(ExportOptions, given(votes=votes, **options)), Path(path)
    check_ending(out, (".model", ".html", ""))
    for key in ("title", "description", "labels", "units"):
        if getattr(asked, key) and out.suffix.lower() != ".html":
            raise InputError(f"{option(key)} is for a calculator. Give a name that ends in .html.")
    with opened(model, asked) as (name, ensemble, runner):
        if out.suffix.lower() == ".html":
            write_calculator(ensemble, out, asked, runner)
            return f"Saved {out}. Open it in any browser. It needs no network."
        change = exporting.export(ensemble, out, asked.votes, runner)
    schema, needed = ensemble.info.schema, required(ensemble.info.packages, name)
    if change and schema.is_regression:
        how = f"Weights are rounded. A number moves by at most {change:.2%} of its members' range."
    elif change:
        how = f"Weights are rounded. The largest change to a probability is {change + 5e-7:.6f}."
    elif schema.is_regression:
        how = "The weights are exact, so Weka gives the same numbers."
    elif ensemble.info.vote == "majority" or ensemble.combiner.cut() is not None:
        how = "The weights are exact, so Weka gives the same labels."
    else:
        how = "The weights are exact, so Weka gives the same labels and probabilities."
    if ensemble.combiner.cut() is not None:
        how += f" Its probabilities are 0 and 1, and {exporting.risks_path(out)} gives the risks."
    if any(column.kind == "date" for column in schema.columns):
        warn(notice("time-zone"))
    if schema.unused_columns and schema.class_position is None:
        warn(notice("class-position"))
    for package in (package for package in needed if not package.jars):
        warn(notice("packed-package", package=package.source))
    command = exporting.weka_command(
        schema, out, [jar for package in needed for jar in package.jars]
    )
    saved = f"Saved {out}. Write its test.arff with `wekaens convert --like`, and then:"
    return f"{how}\n{saved}\n{command}"


def evaluate(model: Any, data: Any, **options: Any) -> Evaluation:
    """Score a model on labelled rows, as `wekaens evaluate` does.

    Parameters
    ----------
    model : path or fitted estimator
    data : path or DataFrame
        With the class, under the name that it had in training.
    **options
        Any flag of `wekaens evaluate`, such as `out`, `by`, `against` and `group`.

    Returns
    -------
    Evaluation
        With `.rows`, `.positive`, and the dicts `.metrics` and `.intervals`; and where they were
        asked for, `.subgroups`, `.coverage` and `.differences`.

    Examples
    --------
    >>> import wekaens
    >>> iris = wekaens.read("bundled:iris")
    >>> wekaens.evaluate(wekaens.fit(iris[::2], "j48"), iris[1::2]).rows
    75
    """
    asked, source, known = checked(EvaluateOptions, given(**options)), path_or_frame(data), []
    widths = []
    with opened(model, asked) as (name, ensemble, runner):
        schema = ensemble.info.schema
        if asked.positive is not None:
            schema = replace(schema, positive=label_named(asked.positive, schema.labels))
        schema = replace(schema, group_column=asked.group or schema.group_column)
        margins = margins_asked(ensemble.info.details, asked.interval, asked.scaled)
        predictor, notes = Predictor(ensemble, runner, asked, schema), RowNotes(schema, asked.by)
        for table, block, outcome in predictor.blocks(source):
            if asked.group and asked.group not in table.names:
                raise unknown("column", asked.group, table.names)
            known.append(is_scored(block))
            widths += [margins(outcome.predicted, block)[known[-1]]] if margins else []
            if asked.out or asked.by:
                notes.add(table, block.take(np.flatnonzero(known[-1])))
    if not (found := predictor.evaluation()):
        raise InputError(
            f"{table_name(source)}: No row has a class in {schema.target.name!r}. Use `predict`."
        )
    notices, notes.places = predictor.notices, np.flatnonzero(np.concatenate(known))
    if schema.group_column and found.groups is None:
        notices.append(notice("no-group-column", column=schema.group_column))
    warn(*(notices := notices + found.notices))
    file, scored = source.name if isinstance(source, Path) else "the table", found.scored
    found = replace(
        notes.with_subgroups(found),
        about=f"{name} on {counted(found.rows, 'row')} of {file}.",
        coverage=coverage(scored, np.concatenate(widths)) if margins else [],
    )
    if asked.against is not None:
        found = replace(found, against=_of_other_model(source, asked, found, schema))
    if asked.out:
        from wekaens.report.evaluation import write_evaluation  # matplotlib is slow to import

        write_evaluation(OutputFolder(asked.out, asked.bom), file, found, ensemble, notes, notices)
    return found


def _of_other_model(
    source: PathOrFrame, asked: EvaluateOptions, ours: Evaluation, schema: Schema
) -> Evaluation:
    """On the same rows, with the same groups and the same positive label."""
    if (
        isinstance(asked.against, str)
        and asked.against in BASELINES
        and not Path(asked.against).exists()
    ):
        raise InputError(
            f"{option('against')} takes a model. Fit one on the same training rows, with "
            f"{option('method', asked.against)}."
        )
    with opened(asked.against, asked) as (name, ensemble, runner):
        other = ensemble.info.schema
        targets = [(one.target.name, one.target.kind, set(one.merged)) for one in (schema, other)]
        if targets[0] != targets[1] or schema.positive not in (None, *other.labels):
            raise InputError(
                f"{name} does not predict the same {schema.target.name!r}. Compare two models of "
                "one target."
            )
        predictor = Predictor(ensemble, runner, asked, replace(other, positive=schema.positive))
        for _ in predictor.blocks(source):
            pass
    warn(*(one.about(name) for one in predictor.notices))
    if not (theirs := predictor.evaluation()) or theirs.rows != ours.rows:
        raise InputError(f"{name} reads other rows as labelled. Fit both with the same options.")
    cut = ensemble.combiner.cut()
    rule = (
        "" if cut is None else f", which answers {other.positive!r} from a probability of {cut:.3f}"
    )
    differs = theirs.scored_on != ours.scored_on
    about = f"{name}{caveat(theirs.scored_on) * differs}: {ensemble.info.method}{rule}"
    return replace(theirs, groups=ours.groups, about=about)
