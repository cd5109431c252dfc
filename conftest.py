"""For the tests and for the examples in docstrings."""

import os

import pytest

# Tests run side by side on small arrays, where the threads of BLAS would only spin.
os.environ |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
