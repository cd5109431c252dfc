"""Running the papers' job files."""

from dataclasses import replace
from pathlib import Path

from wekaens.api.experiments import run_job
from wekaens.base.bundled import JOB_FOLDER
from wekaens.base.errors import InputError, log, option, unknown
from wekaens.papers.comparison import PAPER_JOBS, TIMING
from wekaens.papers.outputs import OUTPUTS, Reproduced, store_timings, write_outputs
from wekaens.papers.quick import on_small_data
from wekaens.papers.timing import Effort, measure_timings
from wekaens.recipe.job_file import Toml, data_name, read_job_file
from wekaens.store.output_folder import OutputFolder
from wekaens.store.records import QUICK
from wekaens.store.run_folder import MANIFEST
from wekaens.study.job.job import Job
from wekaens.study.job.job_file import load_job

_MINUTES = {"acossen-paper": 1, "acossen-held-out": 2, "hsdu": 55, TIMING: 9}
_CHOICES = {
    **{
        paper: [name for name, part in PAPER_JOBS.items() if part.paper == paper]
        for paper in ("acossen", "hsdu")
    },
    TIMING: [TIMING],
    "all": [*PAPER_JOBS, TIMING],
}


def run_experiments(
    what: str, options: Toml, effort: Effort, out: Path, quick: bool = False
) -> Reproduced:
    """The report covers every part in the folder, those of earlier commands too."""
    jobs, folder = _jobs(what, options), OutputFolder(out, options.get("bom", False))
    if (out / MANIFEST).exists():
        raise InputError(
            f"{out} holds the results of `wekaens run`. Choose another {option('out')}."
        )
    log.info(_duration(jobs, quick, is_whole=not options.keys() & {"datasets", "repeats", "slow"}))
    with folder.locked():
        folder.check_free(OUTPUTS)
        folder.clear()
        for name, job in jobs.items():
            named = replace(job.options, name=job.options.name + f" ({QUICK})" * quick)
            job = replace(job, options=named, is_quick=quick)
            log.info(job.options.name)
            if name == TIMING:
                label = {"quick": True} if quick else {}
                store_timings(folder, [row | label for row in measure_timings(job, effort)])
            else:
                job = on_small_data(job, folder, "repeats" in options) if quick else job
                run_job(job.into(out / name))
        return write_outputs(folder)


def _duration(jobs: dict[str, Job], quick: bool, is_whole: bool) -> str:
    if quick:
        return "This takes up to about three minutes on 2 cores."
    minutes = sum(_MINUTES[name] for name in jobs)
    return (
        f"{'This' if is_whole else 'With the usual data sets and repeats, this'} takes about "
        f"{minutes} minutes on 2 cores, and resumes if it is stopped. For a first look, add "
        f"{option('quick', True)}."
    )


def _jobs(what: str, options: Toml) -> dict[str, Job]:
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
