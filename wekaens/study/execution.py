"""A job from start to stored results."""

from collections.abc import Collection

from wekaens.core.listener import Listener
from wekaens.store.run_folder import MAIN_OUTPUTS, MANIFEST, RunFolder
from wekaens.study.dispatch import run_plan
from wekaens.study.executors import Resources
from wekaens.study.plan import Plan, find_work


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
    folder.forget({entry.key for entry in plan.manifest.entries if entry.method in redo})
    folder.clear(keep=[MANIFEST])
    folder.write_manifest(plan.manifest)
    run_plan(plan, folder, resources, listener)
    folder.write_manifest(plan.manifest)
