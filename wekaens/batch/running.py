"""A job from start to stored results."""

from wekaens.batch.executors import Resources
from wekaens.batch.job import Job
from wekaens.batch.plan import Plan, find_work, load_plan
from wekaens.batch.runner import run_plan
from wekaens.bridge import jvm
from wekaens.core.listener import Listener
from wekaens.formats.run_folder import MAIN_OUTPUTS, MANIFEST, RunFolder


def prepare(job: Job, resources: Resources, listener: Listener) -> Plan:
    jvm.start(resources.heap)
    plan = load_plan(job)
    for data in plan.manifest.datasets:
        listener.status(
            f"{data['name']}: {data['rows']:,} rows, {data['attributes']:,} attributes, "
            f"class {data['class']!r} with {data['classes']} labels"
        )
    for notice in plan.manifest.notices:
        listener.notice(notice)
    return plan


def execute(plan: Plan, folder: RunFolder, resources: Resources, listener: Listener) -> None:
    """Do what is missing in a locked folder."""
    folder.check_free(MAIN_OUTPUTS)
    folder.check_not_newer()
    find_work(plan, folder)
    folder.clear(keep=[MANIFEST])
    folder.write_manifest(plan.manifest)
    run_plan(plan, folder, resources, listener)
    folder.write_manifest(plan.manifest)
