"""DESlib's labels from a pool's probabilities. As a module, it remakes the tests' fixture."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks import made_up
from benchmarks.peers.venvs import python_of
from wekaens.base.arrays import Ints

METHODS = ("knora-e", "knora-u", "ola", "lca", "des-p", "meta-des", "knop", "des-knn", "mcb")


@contextmanager
def deslib(pool: dict[str, np.ndarray]) -> Iterator[Callable[[str], Ints]]:
    """`pool` has `X`, `y` and `proba` of validation rows, and `new_X` and `new_proba`."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "pool.npz"), **pool)
        command = [python_of("deslib"), "-P", Path(__file__).with_name("deslib_side.py"), path]
        env = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}
        with subprocess.Popen(command, stdin=-1, stdout=-1, text=True, env=env) as peer:

            def labels(method: str) -> Ints:
                print(method, file=peer.stdin, flush=True)
                return np.array(json.loads(peer.stdout.readline()))

            yield labels


if __name__ == "__main__":
    small = made_up.pool_with_features(members=9, rows=150, new_rows=200, features=4)
    # numpy's vectorised sort breaks ties by the processor, and des-knn has many.
    os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V3 X86_V4 AVX512_ICL AVX512_SPR"
    with deslib(small) as labels:
        answers = {method: labels(method) for method in METHODS}
    np.savez_compressed("tests/fixtures/deslib-0.3.7.npz", **small, **answers)
