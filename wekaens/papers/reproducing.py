"""Running the papers' job files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wekaens.api.experiments import run_job
from wekaens.core.bundled import JOB_FOLDER
from wekaens.core.errors import InputError, unknown
from wekaens.core.listener import Listener
from wekaens.papers.outputs import OUTPUTS, Reproduced, store_timings, write_outputs
from wekaens.papers.paper_jobs import PAPER_JOBS, TIMING
from wekaens.papers.timing import Effort, measure_timings
from wekaens.store.output_folder import OutputFolder
from wekaens.store.run_folder import MANIFEST
from wekaens.study.job import Job
from wekaens.study.job_file import data_name, load_job, read_job_file

_CHOICES = {
    **{
        paper: [name for name, part in PAPER_JOBS.items() if part.paper == paper]
        for paper in ("acossen", "hsdu")
    },
    TIMING: [TIMING],
    "all": [*PAPER_JOBS, TIMING],
}


def run_experiments(
    what: str,
    options: Mapping[str, Any],
    effort: Effort,
    out: Path,
    listener: Listener,
) -> Reproduced:
    """The report covers every part in the folder, those of earlier commands too."""
    jobs, folder = _jobs(what, options), OutputFolder(out, options.get("bom", False))
    if (out / MANIFEST).exists():
        raise InputError(f"{out} holds the results of `wekaens run`. Choose another --out.")
    with folder.locked():
        folder.check_free(OUTPUTS)
        folder.clear()
        for name, job in jobs.items():
            listener.status(job.tables.name)
            if name == TIMING:
                store_timings(folder, measure_timings(job, effort, listener))
            else:
                run_job(job.into(out / name), listener)
        return write_outputs(folder, listener)


def _jobs(what: str, options: Mapping[str, Any]) -> dict[str, Job]:
    if what not in _CHOICES:
        raise unknown("experiment", what, _CHOICES)
    paths = {name: JOB_FOLDER / f"{name}.toml" for name in _CHOICES[what]}
    known = {name: [*map(data_name, read_job_file(path)["data"])] for name, path in paths.items()}
    everything = [dataset for some in known.values() for dataset in some]
    wanted = options.get("datasets") or everything
    for dataset in set(wanted) - set(everything):
        raise unknown(f"data set of {what}", dataset, everything)
    return {
        name: load_job([path], {**options, "datasets": own})
        for name, path in paths.items()
        if (own := [dataset for dataset in known[name] if dataset in wanted])
    }
