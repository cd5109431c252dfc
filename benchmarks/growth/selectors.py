"""Each selector on larger and larger pools."""

import time
import tracemalloc

import wekaens
from benchmarks import made_up
from benchmarks.tables import print_header, print_row
from wekaens.base.arrays import Floats, Ints
from wekaens.selection.catalogue import SELECTORS

STATIC = [name for name, kind in SELECTORS.items() if not kind.needs_features]
SHAPES = {
    "20 members x 5,000 rows x 2 classes": (20, 5000, 2),
    "10 times the rows": (20, 50_000, 2),
    "10 times the members": (200, 5000, 2),
    "26 classes": (20, 5000, 26),
}
# Its time doubles with every member, so it gets fewer.
EXHAUSTIVE_MEMBERS = 12


def timed(method: str, proba: Floats, y: Ints) -> float:
    began = time.perf_counter()
    wekaens.select(proba, y, method)
    return time.perf_counter() - began


def traced(method: str, proba: Floats, y: Ints) -> tuple[float, int]:
    """Seconds, which tracing inflates on small pools, and the peak memory beyond the input's."""
    tracemalloc.start()
    seconds, peak = timed(method, proba, y), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def growth() -> None:
    pools = [made_up.pool(*shape) for shape in SHAPES.values()]
    print_header("Selector", *SHAPES)
    for method in STATIC:
        wekaens.select(*made_up.pool(5, 50, 2), method)
        cells = []
        for proba, y in pools:
            if method == "exhaustive" and len(proba) > 20:
                cells.append("refused")
                continue
            pool = proba[:EXHAUSTIVE_MEMBERS] if method == "exhaustive" else proba
            seconds, peak = timed(method, pool, y), traced(method, pool, y)[1]
            cells.append(f"{1000 * seconds:,.0f} ms, {peak / 1e6:.1f} MB")
        print_row([method, *cells])


def largest() -> None:
    proba, y = made_up.pool(1000, 100_000, 2)
    print_header("1,000 members x 100,000 rows x 2 classes", "Seconds", "Peak memory / input")
    for method in STATIC:
        if method not in ("exhaustive", "stacking"):
            seconds, peak = traced(method, proba, y)
            print_row([method, f"{seconds:.1f}", f"{1 + peak / proba.nbytes:.2f}"])


def dynamic() -> None:
    print_header("`knora-e`, 100 members, 5,000 validation rows", "Peak memory of prediction, MB")
    for rows in (5000, 50_000):
        pool = made_up.pool_with_features(100, 5000, rows, 10)
        model = wekaens.select(pool["proba"], pool["y"], "knora-e", X=pool["X"])
        tracemalloc.start()
        model.apply(pool["new_proba"], X=pool["new_X"])
        print_row([f"{rows:,} new rows", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}"])
        tracemalloc.stop()
