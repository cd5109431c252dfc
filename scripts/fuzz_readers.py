"""Fuzz the CSV and ARFF readers, from which only InputError may come.

    pip install atheris
    python scripts/fuzz_readers.py CORPUS tests/cases -max_total_time=600 -handle_segv=0

The JVM needs SIGSEGV for itself. A case's length chooses its ending.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["wekaens.data"]):
    import wekaens.data.readers.csv_files  # noqa: F401
    from wekaens.data.files import load_training
    from wekaens.options.recipe import ReadOptions

from wekaens.base.errors import InputError


def read(data: bytes) -> None:
    ending = ".dat" if len(data) % 2 else ".arff" if b"@" in data[:200] else ".csv"
    path = Path(FOLDER.name, f"case{ending}")
    path.write_bytes(data)
    with suppress(InputError):
        load_training(path, ReadOptions())


FOLDER = tempfile.TemporaryDirectory()
atheris.Setup(sys.argv, read)
atheris.Fuzz()
