"""Reading, fitting and predicting larger and larger files, as whole processes."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks import made_up
from benchmarks.tables import print_header, print_row


def peak_until_ended(process: psutil.Popen) -> int:
    """In bytes. The system's own figure would count the parent's memory as the child's."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    return peak


def measure(*arguments: object) -> list[str]:
    """Seconds and peak resident memory of one command."""
    command = [sys.executable, "-m", "wekaens", *map(str, arguments)]
    began = time.perf_counter()
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        peak = peak_until_ended(process)
        if process.returncode:
            sys.exit(process.stderr.read().decode())
    return [f"{time.perf_counter() - began:.1f}", f"{peak / 1e6:,.0f}"]


def arff_header(columns: int, classes: int) -> str:
    numeric = "".join(f"@attribute a{index} numeric\n" for index in range(columns))
    labels = ",".join(f"c{label}" for label in range(classes))
    return f"@relation made-up\n{numeric}@attribute class {{{labels}}}\n@data"


def dense_file(path: Path, rows: int, classes: int = 2) -> Path:
    values, y = made_up.table(rows, classes)
    names = ",".join([*(f"a{index}" for index in range(20)), "class"])
    header = names if path.suffix == ".csv" else arff_header(20, classes)
    np.savetxt(path, np.column_stack([values, y]), "%g," * 20 + "c%d", header=header, comments="")
    return path


def sparse_file(path: Path, rows: int, columns: int) -> Path:
    """A hundred values in each row."""
    rng, lines = np.random.default_rng(0), [arff_header(columns, 2)]
    for row in range(rows):
        cells = "".join(f"{i} 1," for i in np.sort(rng.choice(columns, 100, replace=False)))
        lines.append(f"{{{cells}{columns} c{row % 2}}}")
    path.write_text("\n".join(lines))
    return path


def reading() -> None:
    print_header("`wekaens info`", "File, MB", "Seconds", "Peak memory, MB")
    with tempfile.TemporaryDirectory() as name:
        folder, files = Path(name), {}
        for ending in ("arff", "csv"):
            for rows in (100, 30_000, 300_000):
                title = f"{ending.upper()}, {rows:,} rows x 21"
                files[title] = dense_file(folder / f"{rows}.{ending}", rows)
        for rows, columns in ((2000, 5000), (2000, 50_000), (20_000, 50_000)):
            title = f"Sparse ARFF, {rows:,} rows x {columns:,}"
            files[title] = sparse_file(folder / f"{rows}x{columns}.arff", rows, columns)
        for title, path in files.items():
            print_row([title, f"{path.stat().st_size / 1e6:.1f}", *measure("info", path)])


def predicting() -> None:
    print_header("`wekaens predict --heap 1g`", "Seconds", "Peak memory, MB")
    cases = [(100_000, 7, 2), (1_000_000, 7, 2), (100_000, 70, 2), (100_000, 7, 26)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows, members, classes in cases:
            train, model = dense_file(folder / "train.arff", 1000, classes), folder / "model.zip"
            measure("fit", train, "--model", model, "--method=all", f"--set=pool.bags={members}")
            new = dense_file(folder / "new.arff", rows, classes)
            cells = measure("predict", model, new, "--heap", "1g")
            print_row([f"{rows:,} rows, {members} trees, {classes} classes", *cells])


def fitting() -> None:
    print_header("`wekaens fit`, 20 features", "Seconds", "Peak memory, MB")
    with tempfile.TemporaryDirectory() as name:
        for rows in (1000, 10_000, 100_000, 1_000_000):
            train = dense_file(Path(name, "train.csv"), rows)
            for pool in ("auto", "mixed"):
                cells = measure("fit", train, "--model", Path(name, "model.zip"), "--pool", pool)
                print_row([f"{pool}, {rows:,} rows", *cells])
