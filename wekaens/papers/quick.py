"""The papers' jobs on small data, to see every table and figure in a few minutes."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from wekaens.core.resampling import stratified_sample
from wekaens.data.files import read_table
from wekaens.data.writers.text import arff_text
from wekaens.recipe.job_file import data_name
from wekaens.store.output_folder import OutputFolder
from wekaens.study.job.job import DataSpec, Job

MOST_ROWS, FOLDS, REPEATS = 300, 3, 5


def on_small_data(job: Job, folder: OutputFolder, has_own_repeats: bool) -> Job:
    repeats = job.protocol.repeats if has_own_repeats else min(job.protocol.repeats, REPEATS)
    return replace(
        job,
        options=replace(job.options, keep_predictions="none"),
        data=tuple(_sampled(spec, job.folder, folder) for spec in job.data),
        protocol=replace(job.protocol, folds=FOLDS, repeats=repeats),
    )


def _sampled(spec: DataSpec, home: Path, folder: OutputFolder) -> DataSpec:
    table, name = read_table(spec.table(home), spec), data_name(vars(spec))
    if len(table) <= MOST_ROWS:
        return spec
    classes = np.nan_to_num(table.column(table.class_column(spec))).astype(int)
    rows = stratified_sample(classes, MOST_ROWS, np.random.default_rng(0))
    sample = replace(table, values=table.values[rows], weights=table.weights[rows])
    folder.write_keyed(
        file := f"store/samples/{name}.arff", "".join(arff_text([sample], name)).encode()
    )
    return replace(spec, name=name, path=str((folder.path / file).absolute()), slow=())
