"""OpenML's tasks, suites and splits, against a local server that answers in OpenML's forms."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

import wekaens
from wekaens.data.openml import openml_task

openml = pytest.importorskip("openml")

ROWS = 24
# `id` and `leak` give the class away, and the target is not last.
DATA = "\n".join(
    [
        "@relation r\n@attribute id numeric\n@attribute y {a,b}\n@attribute leak {a,b}",
        "@attribute u numeric\n@attribute size numeric\n@data",
        *(f"{n},{'ab'[n > 11]},{'ab'[n > 11]},{n * 7 % 5},{n % 7}.5" for n in range(ROWS)),
    ]
)


def fold_of(row, repeat):
    return (row // (repeat + 1)) % 3


def splits(repeats):
    columns = "".join(f"@attribute {name} numeric\n" for name in ("rowid", "repeat", "fold"))
    lines = (
        f"{'TEST' if fold_of(row, repeat) == fold else 'TRAIN'},{row},{repeat},{fold}\n"
        for repeat in range(repeats)
        for fold in range(3)
        for row in range(ROWS)
    )
    return f"@relation s\n@attribute type {{TRAIN,TEST}}\n{columns}@data\n{''.join(lines)}"


def xml(tag, inside="", **children):
    inside += "".join(xml(name, str(value)) for name, value in children.items())
    return f"<oml:{tag}>{inside}</oml:{tag}>"


def task(url, number, kind, target):
    procedure = xml(
        "estimation_procedure",
        id=1,
        type="crossvalidation",
        data_splits_url=f"{url}/splits/{number}",
    )
    parameters = '<oml:parameter name="a">1</oml:parameter>' * 2
    procedure = procedure.replace("</oml:id>", f"</oml:id>{parameters}")
    inputs = {
        "source_data": xml("data_set", data_set_id=5, target_feature=target),
        "estimation_procedure": procedure,
    }
    inside = "".join(f'<oml:input name="{name}">{one}</oml:input>' for name, one in inputs.items())
    return xml("task", inside, task_id=number, task_type_id=kind, task_type="Supervised")


def pages(url):
    flags = dict.fromkeys(["is_target", "is_ignore", "is_row_identifier"], "false")
    feature = xml(
        "feature",
        xml("nominal_value", "a") + xml("nominal_value", "b"),
        index=0,
        name="y",
        data_type="nominal",
        **flags,
    )
    return {
        "/task/1": task(url, 1, 1, "y"),
        "/task/2": task(url, 2, 2, "size"),
        "/splits/1": splits(2),
        "/splits/2": splits(1),
        "/file": DATA,
        "/data/features/5": xml("data_features", feature),
        "/data/5": xml(
            "data_set_description", id=5, name="small", version=3, format="ARFF", url=f"{url}/file",
            row_id_attribute="id", ignore_attribute="leak",
            md5_checksum=hashlib.md5(DATA.encode()).hexdigest(),
        ),
        "/study/9": xml(
            "study", xml("tasks", xml("task_id", "1") + xml("task_id", "2")), id=9, name="s",
            main_entity_type="task", description="d", status="active", creation_date=1, creator=1,
        ),
    }  # fmt: skip


@pytest.fixture
def server(monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages(url).get(self.path.partition("?")[0].removeprefix("/api/v1/xml"))
            self.send_response(200 if page else 412)
            self.end_headers()
            self.wfile.write((page or xml("error", code=151, message="Unknown task")).encode())

        def log_message(self, *_):
            pass

    local = HTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{local.server_port}"
    threading.Thread(target=local.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(openml.config, "server", f"{url}/api/v1/xml")
    monkeypatch.setattr(openml.config, "_root_cache_directory", tmp_path / "cache")
    openml_task.cache_clear()
    yield local
    local.shutdown()
    local.server_close()


def test_a_suite_runs_on_its_own_splits_and_again_with_no_server(server, cli):
    asked = {"out": "out", "methods": "random-forest"}
    results = wekaens.run("openml:suite/9", **asked)
    assert results.groupby("dataset").size().to_dict() == {"small-1": 6, "small-2": 3}
    assert results.accuracy.mean() < 0.8  # neither the row ID nor the ignored column was used
    rows = wekaens.Study("out").predictions(dataset="small-1")
    assert (rows.fold == fold_of(rows.row, rows["repeat"])).all() and len(rows) == 2 * ROWS
    text = Path("out/paper/classification/methods.tex").read_text()
    assert "task 1, data set 5, version 3~\\cite{Vanschoren2013}" in text
    assert "The given splits, with 3 folds; 2 repeats" in text
    server.shutdown(), server.server_close(), openml_task.cache_clear()
    assert wekaens.run("openml:suite/9", **asked).accuracy.equals(results.accuracy)
    assert list(wekaens.fit("openml:task/1", "j48").feature_names_in_) == ["u", "size"]
    assert "not in the cache" in cli("run", "openml:task/7", status=2).err


def test_what_openml_does_not_have_is_refused(server, cli):
    assert "Unknown task" in cli("run", "openml:task/7", status=2).err
    assert "openml:task/N" in cli("run", "openml:data/7", status=2).err
    assert "many data sets" in cli("fit", "openml:suite/9", "--model", "m", status=2).err


def test_a_file_of_splits_keeps_its_rows_though_one_has_no_class(cli):
    Path("data").mkdir()
    Path("data/small.arff").write_text(DATA.replace("\n3,a,", "\n3,?,"))
    Path("data/datasplits.arff").write_text(splits(2))
    asked = ["--class", "y", "--methods", "j48"]
    assert "holds splits" in cli("run", "data", *asked, "--folds", 2, "--out", "plain").err
    asked += ["--splits", "data/datasplits.arff"]
    cli("run", "data", *asked, "--out", "out")
    rows = wekaens.Study("out").predictions()
    assert np.array_equal(rows.fold, fold_of(rows.row, rows["repeat"])) and len(rows) == 46
    assert (
        "3 done, 0 to do"
        in (one := cli("run", "data", *asked, "--repeats", 1, "--out", "out", "--dry-run")).out
        + one.err
    )
    assert "has 2 repeats" in cli("run", "data", *asked, "--repeats", 3, status=2).err
    assert "divides 24 rows" in cli("run", "bundled:iris", *asked[2:], status=2).err
