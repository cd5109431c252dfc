"""Any scikit-learn estimator, on one thread and with a seed. scikit-learn is imported late."""

import os
import pickle
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import cloudpickle
import numpy as np
from threadpoolctl import ThreadpoolController

from wekaens.base import limits, user_code
from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError, TrainingError, listing, message_of
from wekaens.base.seeds import key_of
from wekaens.base.text import label_text
from wekaens.bridge.rows import Rows
from wekaens.bridge.serialization import RefusedClassError
from wekaens.core import plain
from wekaens.core.plain import Step
from wekaens.core.units import is_far_from_zero
from wekaens.learners.allowed_types import is_allowed
from wekaens.learners.early_stopping import fit_with_early_stopping
from wekaens.learners.encoding import Encoder
from wekaens.learners.estimator_tables import INSTALL_MIXED, as_table, built, definitions_in
from wekaens.learners.learner import Learner, Model
from wekaens.learners.plain_estimators import estimator_steps
from wekaens.learners.weka_learner import cannot_save

# How a member's options begin.
PREFIX = "python "
# numpy reads an array's header with `ast`, which in Python 3.11 fails if two threads use it.
_reading = threading.Lock()


@cache
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the libraries is slow, and is needed again only after an import."""
    return ThreadpoolController()


@contextmanager
def _on_one_thread(doing: str) -> Iterator[None]:
    """OpenMP's limit belongs to the calling thread, so each sets its own."""
    try:
        with _thread_pools(len(sys.modules)).limit(limits=1, user_api="openmp"):
            yield
    except MemoryError:
        raise
    except Exception as error:
        raise TrainingError(f"{doing}: {message_of(error).splitlines()[0]}") from error


class PythonModel(Model):
    def __init__(self, estimator: Any, encoder: Encoder) -> None:
        self._estimator, self._encoder = estimator, encoder
        self._lock = threading.Lock()  # nothing says that an estimator can be shared

    def predict_next(self, rows: Rows) -> Floats:
        estimator, outputs = self._estimator, np.zeros((len(rows), rows.outputs))
        if not len(rows):
            return outputs
        X = self._encoder.encode(rows)
        with self._lock, _on_one_thread(f"Predicting with {type(estimator).__name__}"):
            if rows.is_regression:
                outputs[:, 0] = estimator.predict(X) + self._encoder.target_offset
                if self._encoder.farthest_target is not None:
                    outputs[~np.isfinite(outputs)] = self._encoder.farthest_target
            elif hasattr(estimator, "predict_proba"):
                outputs[:, estimator.classes_] = estimator.predict_proba(X)
            else:
                outputs[np.arange(len(rows)), estimator.predict(X)] = 1
            if not np.isfinite(outputs).all():
                raise ValueError("it answers with numbers that are not finite")
        return outputs

    def plain_steps(self, class_index: int, width: int, outputs: int) -> list[Step]:
        features = plain.columns(plain.cell(at) for at in range(width) if at != class_index)
        return [features, *estimator_steps(self._estimator, self._encoder, outputs)]

    def text(self) -> str:
        return repr(self._estimator)

    def to_bytes(self, for_file: bool = False) -> bytes:
        parts = [self._estimator, vars(self._encoder)]
        if for_file:
            return _skops().dumps(parts)
        # cloudpickle comes second: on loading, it would bind a notebook's class to stale globals.
        try:
            return pickle.dumps(parts)
        except (pickle.PicklingError, AttributeError):  # a lambda, or a class with no import path
            return cloudpickle.dumps(parts)


def _skops() -> Any:
    try:
        import skops.io
    except ImportError as error:
        raise InputError(f"Files of Python members need skops. {INSTALL_MIXED}") from error
    return skops.io


def _untrusted(data: bytes) -> tuple[list[str], list[str]]:
    """The types beyond skops's own list: those that ours has, and the others."""
    found = _skops().get_untrusted_types(data=data)
    ours = [name for name in found if is_allowed(name)]
    return ours, [name for name in found if name not in ours]


def from_file(data: bytes) -> PythonModel:
    with _reading:
        trusted, others = _untrusted(data)
        if others:
            raise RefusedClassError(f"it holds {listing(others)}, which is not on the allow-list")
        estimator, encoder = _skops().loads(data, trusted=trusted)
    return PythonModel(estimator, Encoder(**encoder))


def from_pickle(data: bytes) -> PythonModel:
    estimator, encoder = pickle.loads(data)
    return PythonModel(estimator, Encoder(**encoder))


class PythonLearner(Learner):
    def __init__(self, estimator: Any, scale: bool, patience: int | None = None) -> None:
        self.estimator, self._scale, self._patience = estimator, scale, patience

    @cached_property
    def options(self) -> str:
        text = " ".join(repr(self.estimator).split())
        return PREFIX + re.sub(r" at 0x[0-9a-fA-F]+", "", text)  # an address differs in each run

    def check(self) -> None:
        if self._kind not in ("classifier", "regressor"):
            raise InputError(
                f"{self.options} is not a scikit-learn classifier or regressor. Give one."
            )
        if self._patience and not type(self.estimator).__module__.startswith("lightgbm"):
            raise InputError(f"patience is for LightGBM, and not for {self.options}. Remove it.")
        if self._patience and "dart" in map(str, self.estimator.get_params().values()):
            raise InputError(
                "dart changes its earlier trees, so it cannot stop early. Remove patience."
            )

    @property
    def _kind(self) -> str | None:
        from sklearn.utils import get_tags

        has_tags = hasattr(self.estimator, "__sklearn_tags__")
        return get_tags(self.estimator).estimator_type if has_tags else None

    def check_can_be_saved(self) -> None:
        if _untrusted(_skops().dumps(self.estimator))[1]:
            raise cannot_save(self.options)

    def identity(self) -> str:
        # What a closure or a lambda holds is not known, so it never has the same key twice.
        parts = list(definitions_in(self.estimator))
        unnamed = [part for part in parts if "<" in getattr(part, "__qualname__", "")]
        code = [user_code.code_identity(part) for part in parts]
        return key_of(as_table(self.estimator), self._scale, code, unnamed and os.urandom(16))

    def suits(self, is_regression: bool) -> bool:
        return self._kind == ("regressor" if is_regression else "classifier")

    def objection(self, rows: Rows) -> str | None:
        if not self.suits(rows.is_regression):
            return f"it is a {self._kind}"
        if rows.has_text:
            return "it takes no text; add the filter StringToWordVector"
        if len(rows) * len(rows.feature_columns) > limits.DENSE_CELLS.value:
            return f"the table has too many cells; raise {limits.DENSE_CELLS.variable}"
        return None

    def with_option(self, option: str, value: str, inner: bool) -> tuple[str, Learner]:
        is_float = "." in value or isinstance(self.estimator.get_params().get(option), float)
        estimator = built(self.estimator, {option: float(value) if is_float else int(value)})
        return f"-{option} {value}", PythonLearner(estimator, self._scale, self._patience)

    def fit(self, rows: Rows, seed: int) -> PythonModel:
        from sklearn.base import clone
        from sklearn.utils import get_tags
        from sklearn.utils.validation import has_fit_parameter

        estimator = clone(self.estimator)
        for name, value in estimator.get_params().items():
            if name.endswith("random_state") and value is None:
                estimator.set_params(**{name: seed % 2**31})
            elif name.endswith("n_jobs") and (value is not None or "LGBM" in self.options):
                estimator.set_params(**{name: 1})
            elif name.endswith("class_weight") and isinstance(value, Mapping):
                estimator.set_params(**{name: self._by_class_number(value, rows)})
        # LightGBM holds the target in single precision, where an offset swallows its differences.
        offset = (
            float(rows.y.mean()) if rows.is_regression and is_far_from_zero(rows.y, 1e4) else 0.0
        )
        y = rows.y - offset if offset else rows.y
        if self._patience:
            encoder = replace(Encoder.as_they_are(rows), target_offset=offset)
            with _on_one_thread(f"Training {self.options}"):
                return PythonModel(
                    fit_with_early_stopping(estimator, rows, y, self._patience, seed), encoder
                )
        keep_missing = get_tags(estimator).input_tags.allow_nan and not hasattr(estimator, "steps")
        encoder = replace(Encoder.fitted(rows, keep_missing, self._scale), target_offset=offset)
        X, weights, weighted = encoder.encode(rows), rows.weights, {}
        with _on_one_thread(f"Training {self.options}"):
            if (weights != 1).any() and has_fit_parameter(estimator, "sample_weight"):
                weighted = {"sample_weight": weights}
            elif np.ptp(weights):  # as Weka does for a learner that takes no weights
                drawn = np.random.default_rng(seed).choice(
                    len(y), len(y), p=weights / weights.sum()
                )
                X, y = X[drawn], y[drawn]
            estimator.fit(X, y, **weighted)
        if hasattr(estimator, "transformer_"):
            farthest = float(rows.y[np.abs(rows.y - np.median(rows.y)).argmax()])
            encoder = replace(encoder, farthest_target=farthest)
        return PythonModel(estimator, encoder)

    def _by_class_number(self, by_label: Mapping[object, float], rows: Rows) -> dict[int, float]:
        """The estimator sees classes numbered from 0, so a label 1 would weigh another class."""
        weights = {label_text(label): weight for label, weight in by_label.items()}
        if unknown := [label for label in weights if label not in rows.labels]:
            raise TrainingError(
                f"Training {self.options}: class_weight names {listing(unknown)}. "
                f"Use the class's labels: {listing(rows.labels)}."
            )
        return {int(code): weights.get(rows.labels[code], 1.0) for code in np.unique(rows.y)}

    def load(self, data: bytes) -> PythonModel:
        return from_pickle(data)
