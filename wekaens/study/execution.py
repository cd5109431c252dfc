"""A job from start to stored results."""

from collections.abc import Collection

from wekaens.core.listener import Listener
from wekaens.store.keys import row_numbers_key
from wekaens.store.run_folder import MAIN_OUTPUTS, MANIFEST, RunFolder
from wekaens.study.dispatch import run_plan
from wekaens.study.executors import Resources
from wekaens.study.plan import Plan, find_work, names_to_redo


def execute(
    plan: Plan,
    folder: RunFolder,
    resources: Resources,
    listener: Listener,
    redo: Collection[str] = (),
) -> None:
    """Do what is missing in a locked folder."""
    folder.check_free(MAIN_OUTPUTS)
    folder.check_not_newer()
    find_work(plan, folder, redo)
    # So that a run which fails or is stopped does not show what it was told to do again.
    again = names_to_redo(plan.job, redo)
    folder.forget({entry.key for entry in plan.manifest.entries if entry.method in again})
    folder.clear(keep=[MANIFEST])
    folder.write_manifest(plan.manifest)
    _store_row_numbers(plan, folder)
    run_plan(plan, folder, resources, listener)
    folder.write_manifest(plan.manifest)


def _store_row_numbers(plan: Plan, folder: RunFolder) -> None:
    """Apart from the results, so that a folder which lacks them gains them with no training."""
    for source in plan.sources.values():
        for seed in range(plan.job.seed, plan.job.seed + plan.job.protocol.repeats):
            key = row_numbers_key(source.description["rows_key"], seed)
            if folder.row_numbers(key) is None:
                splits, numbers = (
                    source.resampling.splits(source.population, seed),
                    source.data.row_numbers,
                )
                folder.put_row_numbers(key, [numbers[split.test].tolist() for split in splits])
