import sys
from types import SimpleNamespace

import pytest
from hypothesis import settings

from tests.support import REFERENCE_DATA
from wekaens.bridge import jvm
from wekaens.bridge.queue import new_runner
from wekaens.cli.main import exit_status
from wekaens.model import evaluation
from wekaens.report import page, paper
from wekaens.report.style import drawn, render
from wekaens.study.results import significance

# On so little data, Java's optimising compiler costs more than it saves.
jvm._FLAGS += ("-XX:TieredStopAtLevel=1",)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Run a command in this process, which shares one JVM, and check its exit status."""

    def run(*arguments, status=0):
        found = exit_status([*map(str, arguments)])
        out, err = capsys.readouterr()
        assert found == status, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(autouse=True, scope="session")
def _figures_are_left_out():
    """Figures take most of a small run's time, so only tests that look at them wait for them."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (page, paper):
            patch.setattr(module, "render", lambda *_: {"png": b"", "pdf": b""})
        yield


@pytest.fixture(autouse=True)
def _figures_where_asked_for(request, monkeypatch):
    def built(plot, fonts, endings=()):
        with drawn(plot, fonts):
            return {"png": b"", "pdf": b""}

    for mark, how in (("draws", built), ("paints", render)):
        if mark in request.keywords:
            monkeypatch.setattr(page, "render", how)
            monkeypatch.setattr(paper, "render", how)


@pytest.fixture(autouse=True)
def _fewer_samples(request, monkeypatch):
    """Only a test of an interval's exact ends, or of a chance, needs them all."""
    if "all_samples" not in request.keywords:
        monkeypatch.setattr(evaluation, "_MOST_SAMPLES", 200)
        monkeypatch.setattr(significance, "_BAYESIAN_SAMPLES", 0)


@pytest.fixture(autouse=True)
def _users_modules_are_forgotten():
    yield
    for name in ("mine", "own", "helper", "backward"):
        sys.modules.pop(name, None)


@pytest.fixture
def runner():
    with new_runner(2) as runner:
        yield runner


@pytest.fixture
def reference_data():
    if not REFERENCE_DATA.is_dir():
        pytest.skip(f"The reference copies of the data are not at {REFERENCE_DATA}")
    return REFERENCE_DATA
