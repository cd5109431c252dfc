"""`cma-es` and `qdo-es` against phem, on the same predictions: python -m benchmarks.evolution"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import wekaens
from benchmarks.peers.venvs import python_of
from benchmarks.tables import print_header, print_row
from wekaens.api.selecting import read_predictions

DATA, SEEDS = ("pima-diabetes", "segment", "splice", "waveform-5000"), range(1, 6)


def measured(name: str, folder: Path) -> Iterator[dict[str, object]]:
    pool = {"use": "forest", "bags": 50, "validation": "holdout", "percent": 33}
    wekaens.run(f"bundled:{name}", {"all": {"pool": pool}}, test_percent=33, out=folder / name)
    validation, test, _ = read_predictions(sorted((folder / name).glob("predictions/*/*")))
    np.savez(path := folder / "pool.npz", proba=validation.proba, y=validation.y)
    command = [python_of("phem"), "-P", Path(__file__).parent / "peers/phem_side.py", path]
    env = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True, env=env) as peer:

        def phem(method: str, seed: int) -> np.ndarray:
            print(method, seed, file=peer.stdin, flush=True)
            return np.array(json.loads(peer.stdout.readline()))

        def ours(method: str, seed: int) -> np.ndarray:
            found = wekaens.select(validation.proba, validation.y, method, seed=seed)
            return np.bincount(found.members, found.weights, len(validation))

        for method, side in [(m, s) for m in ("cma-es", "qdo-es") for s in (ours, phem)]:
            side(method, 99)  # imports and compilation are not counted
            for seed in SEEDS:
                began, weights = time.perf_counter(), side(method, seed)
                yield {
                    **{"method": method, "side": side.__name__},
                    "seconds": time.perf_counter() - began,
                    "validation": 100 * validation.choose(weights > 0, weights).score,
                    "test": 100 * test.choose(weights > 0, weights).score,
                }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        found = pd.DataFrame(row for name in DATA for row in measured(name, Path(folder)))
    print_header("Method", "By", "Seconds", "Validation accuracy %", "Test accuracy %")
    for names, row in found.groupby(["method", "side"]).mean().iterrows():
        print_row([*names, *(f"{value:.2f}" for value in row)])


if __name__ == "__main__":
    main()
