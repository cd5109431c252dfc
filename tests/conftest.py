from types import SimpleNamespace

import pytest
from hypothesis import settings

from tests.support import REFERENCE_DATA
from wekaens.bridge import jvm
from wekaens.bridge.queue import one_lane
from wekaens.cli.main import exit_status
from wekaens.report.style import drawn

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


@pytest.fixture(autouse=True)
def _figures_are_built_but_not_painted(request, monkeypatch):
    """Painting takes most of a small run's time, so only the tests of reports wait for it."""

    def built(plot, fonts, endings=()):
        with drawn(plot, fonts):
            return {"png": b"", "pdf": b""}

    if request.path.parent.name != "report" and "paints" not in request.keywords:
        monkeypatch.setattr("wekaens.report.page.render", built)
        monkeypatch.setattr("wekaens.report.paper.render", built)


@pytest.fixture
def lane():
    with one_lane(2) as lane:
        yield lane


@pytest.fixture
def reference_data():
    if not REFERENCE_DATA.is_dir():
        pytest.skip(f"The reference copies of the data are not at {REFERENCE_DATA}")
    return REFERENCE_DATA
