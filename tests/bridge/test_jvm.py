from pathlib import Path

import pytest

from tests.support import python
from wekaens.bridge.jvm import java
from wekaens.bridge.serialization import from_foreign_bytes, to_bytes
from wekaens.core.errors import InputError

FIT = """
iris = wekaens.read_arff("bundled:iris")
X, y = iris.iloc[:, :4], iris.iloc[:, 4]
print(wekaens.WekaClassifier().fit(X, y).score(X, y))
"""


def test_import_and_select_start_no_jvm_and_training_is_silent(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    code = """
import logging, jpype, wekaens
from wekaens import *
select([[[1, 0]], [[0, 1]]], [0])
assert not jpype.isJVMStarted()
"""
    done = python(code + FIT + "assert not logging.root.handlers")
    assert (done.stdout, done.stderr) == ("0.98\n", "")
    assert not Path("wekafiles").exists()


def test_joins_the_wrappers_jvm(monkeypatch):
    monkeypatch.setenv("WEKA_HOME", str(Path.cwd()))
    start = """
import os, wekaens, wekaens.bridge.jvm, weka.core.jvm
os.environ["JAVA_HOME"] = str(wekaens.bridge.jvm.find_java().library.parents[2])
weka.core.jvm.start()
"""
    assert python(start + FIT + "weka.core.jvm.stop()").stdout.endswith("0.98\n")


def test_four_threads_may_start_it_at_once():
    code = """
from concurrent.futures import ThreadPoolExecutor
from wekaens import read_arff
with ThreadPoolExecutor(4) as threads:
    print(sum(map(len, threads.map(read_arff, ["bundled:iris"] * 4))))
"""
    assert python(code, timeout=120).stdout == "600\n"


def test_no_thread_meets_a_class_that_jpype_has_half_wrapped():
    code = """
import time, jpype._jcustomizer as customizer, wekaens
from concurrent.futures import ThreadPoolExecutor

def slowly(name, get=customizer.getClassHints):  # holds a short gap open
    time.sleep(0.05 if str(name).endswith("[]") else 0)
    return get(name)

def score(delay):
    time.sleep(delay / 40)
    return model.score(X, y)

customizer.getClassHints = slowly
iris = wekaens.read_arff("bundled:iris")
X, y = iris.iloc[:, :4], iris.iloc[:, 4]
model = wekaens.WekaClassifier().fit(X, y)
with ThreadPoolExecutor(24) as threads:
    print(set(threads.map(score, range(24))))
"""
    assert python(code, timeout=120).stdout == "{0.98}\n"


def test_a_class_outside_the_allow_list_is_refused_however_it_is_wrapped():
    harmless = java("java.math.BigInteger")("1")
    for payload in (harmless, java("weka.core.SerializedObject")(harmless)):
        with pytest.raises(InputError, match="allow-list"):
            from_foreign_bytes(to_bytes(payload), "java.lang.Object")
    # The filter must not outlive the loading.
    assert java("weka.core.SerializedObject")(harmless).getObject().intValue() == 1
