"""An estimate for new rows: all that `fit` does, done again inside each of some folds."""

import numpy as np

from wekaens.core.arrays import Ints
from wekaens.core.errors import TrainingError
from wekaens.core.listener import Listener
from wekaens.core.scored import Scored
from wekaens.store.run_folder import RunFolder
from wekaens.store.scratch import scratch_folder
from wekaens.study.job import Job
from wekaens.study.loading import load_plan
from wekaens.study.running import execute


class _Quiet(Listener):
    """The data has been described, and warned of, already."""

    def notice(self, text: str) -> None:
        pass


def out_of_fold(job: Job, listener: Listener) -> tuple[Scored, Ints]:
    """For one method on one data set: the answers on the tested rows, and those rows' places."""
    plan = load_plan(job, _Quiet())
    [source] = plan.tables.values()
    with scratch_folder() as scratch, (folder := RunFolder(scratch)).locked():
        execute(plan, folder, listener)
        records = [folder.selection(entry.key) for entry in plan.manifest.entries]
    for failure in plan.manifest.failures:
        raise TrainingError(f"The nested estimate failed, in {failure.where}: {failure.message}")
    splits = source.splits(job.tables.seed)
    rows = np.concatenate([record.scored_rows() for record in records if record])
    tested = np.concatenate([split.test for split in splits])
    in_order = np.argsort(tested)
    return Scored.of_array(rows[in_order], source.data.header.positive_index), tested[in_order]
