"""`list` and `doctor`."""

from typing import Annotated, Any

from typer import Option

from wekaens.base.errors import unknown
from wekaens.cli.options import takes
from wekaens.cli.terminal import show, table
from wekaens.options.recipe import Recipe
from wekaens.options.verbs import Machine


def list_names(
    pool: Annotated[
        str | None, Option(metavar="NAME", help="Print this pool, to copy into a job file.")
    ] = None,
) -> None:
    """List the methods, pools, data sets and job files.

    wekaens list
    wekaens list --pool auto
    """
    from wekaens.base.bundled import JOB_FOLDER, bundled_datasets
    from wekaens.base.parameters import described
    from wekaens.metrics.catalogue import METRICS
    from wekaens.recipe.methods import BASELINES
    from wekaens.recipe.pool import POOL_FILES
    from wekaens.selection.catalogue import SELECTORS, selector_names

    if pool is not None:
        if pool not in POOL_FILES:
            raise unknown("pool", pool, POOL_FILES)
        show(POOL_FILES[pool].read_text(encoding="utf-8").rstrip())
        return
    show("Selectors, each with its own pool and its parameters:")
    for name in selector_names():
        if not (kind := SELECTORS.get(name)):
            show(f"\n{name}: From a plug-in.")
            continue
        summary = str(kind.__doc__).partition("\n")[0]
        also = "" if kind.needs_classes else " Also for regression."
        show(f"\n{name} ({kind.default_pool}): {summary}{also}")
        for key, default, meaning in (row for row in described(kind) if row[0] not in kind.lacks):
            show(f"    {key if default is None else f'{key}={default}':<24}{meaning}")
    show("\ndistil (forest): It teaches a few small trees the answers of its pool of trees.")
    show(f"    {'max_nodes=3%':<24}The most nodes: a share of the pool's, or a count.")
    show(f"\n{table([('Baseline', 'Weka learner'), *BASELINES.items()])}")
    show(f"\nPools, which --pool NAME prints: {', '.join(POOL_FILES)}")
    show(f"Metrics: {', '.join(METRICS)}")
    show(f"Data, as bundled:NAME: {', '.join(bundled_datasets())}")
    show(f"Job files in {JOB_FOLDER}: {', '.join(sorted(p.name for p in JOB_FOLDER.iterdir()))}")


@takes(Machine, "heap")
def doctor(**options: Any) -> None:
    """Check Python, Java and Weka, and train one small model.

    wekaens doctor
    wekaens doctor --heap 4g
    """
    import platform
    import sys

    from wekaens.base.version import VERSION
    from wekaens.bridge import jvm
    from wekaens.bridge.installs import weka_jar, weka_version
    from wekaens.bridge.queue import available_cores, new_runner
    from wekaens.data.files import load_training
    from wekaens.data.folders import locate
    from wekaens.metrics.catalogue import accuracy
    from wekaens.metrics.scored import Scored
    from wekaens.model.fitting import fit_ensemble
    from wekaens.options.recipe import ReadOptions
    from wekaens.recipe.methods import make_method

    show(f"wekaens   {VERSION}\nPython    {platform.python_version()} at {sys.executable}")
    with new_runner(1, options.get("heap")) as runner:
        found = jvm.java_install()
        show(f"Java path {found.library} (from {found.source})")
        show(f"Java      {jvm.java_version()}\nWeka      {weka_version()} at {weka_jar()}")
        show(f"Heap      {jvm.heap_bytes() // 2**20:,} MB\nCores     {available_cores()}")
        iris = load_training(locate("bundled:iris"), ReadOptions())
        outcome = fit_ensemble(iris, make_method(Recipe(method="j48")), runner).voter(runner)(iris)
    score = accuracy(Scored(outcome, iris.y, iris.weights))
    show(f"Training  OK: J48 on iris has a training accuracy of {score:.0%}")
