"""Wherever a selector's code or values hide, an edit must change its key."""

import pytest

from wekaens.core.fingerprint import fingerprint

NOTEBOOK = """
import collections, dataclasses, enum, functools, threading, typing
import numpy as np, pandas as pd, wekaens
from sklearn.linear_model import Ridge
{definitions}
class Mine(wekaens.Selector):
    def select(self, predictions, rng): return helper
"""
KNOWABLE = {
    "an enum's method": "class E(enum.Enum):\n A = 0\n def f(self): return EDIT\nhelper = E.A",
    "a tuple's method": "class T(tuple):\n def f(self): return EDIT\nhelper = T()",
    "a dict's method": "class D(dict):\n def f(self): return EDIT\nhelper = D()",
    "a string's method": "class S(str):\n def f(self): return EDIT\nhelper = S()",
    "a field's factory": "@dataclasses.dataclass\nclass helper:\n"
    " a: list = dataclasses.field(default_factory=lambda: [EDIT])",
    "a function's attribute": "def helper(): pass\nhelper.k = EDIT",
    "a dict's factory": "helper = collections.defaultdict(lambda: EDIT)",
    "a vectorised function": "helper = np.vectorize(lambda x: EDIT)",
    "a setter": "class helper:\n x = property(None, lambda self, x: EDIT)",
    "an assigned special method": "class helper:\n __call__ = staticmethod(lambda: EDIT)",
    "a metaclass": "class M(type):\n k = EDIT\nclass helper(metaclass=M): pass",
    "a wrapper's state": "class W:\n def __init__(self, f):\n"
    "  functools.update_wrapper(self, f).k = EDIT\nhelper = W(lambda: 0)",
    "an array's type": "helper = np.zeros(2, [None, np.int64, np.float64][EDIT])",
    "a table": "helper = pd.DataFrame({'a': [EDIT]})",
    "a fitted model": "helper = Ridge().fit([[0], [1]], [0, EDIT])",
}
UNKNOWABLE = {
    "a lock": "helper = threading.Lock()",
    "a ufunc of the user's": "helper = np.frompyfunc(lambda x: EDIT, 1, 1)",
    "a file": "def helper(): return open('weights')",
}


def key(definitions, edit):
    cells = {"__name__": "__main__"}
    exec(NOTEBOOK.format(definitions=definitions.replace("EDIT", str(edit))), cells)
    return fingerprint(cells["Mine"]())


@pytest.mark.parametrize("place", KNOWABLE)
def test_an_edit_changes_the_key_and_nothing_else_does(place):
    assert key(KNOWABLE[place], 1) == key(KNOWABLE[place], 1) != key(KNOWABLE[place], 2)


@pytest.mark.parametrize("place", UNKNOWABLE)
def test_what_cannot_be_compared_never_has_the_same_key(place):
    assert key(UNKNOWABLE[place], 1) != key(UNKNOWABLE[place], 1)
