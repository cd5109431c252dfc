"""Wolpert (1992), Stacked generalization; on probabilities, as Ting and Witten (1999) advise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from wekaens.core.arrays import Floats
from wekaens.core.combiner import Combiner, State
from wekaens.core.matrices import Matrix
from wekaens.core.metrics import accuracy
from wekaens.core.parameters import Positive, about
from wekaens.core.predictions import Predictions
from wekaens.core.voting import Outcome, normalised
from wekaens.selection.selector import Selector


@dataclass(frozen=True, eq=False, kw_only=True)
class Stacker(Combiner):
    """A logistic model. Its `weights` are only each member's share of the slopes' sizes."""

    kind = "stacker"

    # By [member, the member's class, the class answered].
    slopes: Floats
    intercepts: Floats

    def combine(self, outputs: Sequence[Floats], X: Matrix | None = None) -> Outcome:
        logits = self.intercepts
        for proba, slopes in zip(_filled(outputs), self.slopes, strict=True):
            logits = logits + np.einsum("rc,cd->rd", proba, slopes)
        proba = normalised(np.exp(logits - logits.max(axis=1, keepdims=True)))
        return Outcome(proba.argmax(axis=1), proba)

    def state(self) -> State:
        return {"slopes": self.slopes, "intercepts": self.intercepts}


def _filled(outputs: Sequence[Floats]) -> list[Floats]:
    """Where a member has no answer, the average of the others stands in."""
    average = normalised(sum(outputs, np.zeros(())))
    return [np.where(proba.any(axis=1, keepdims=True), proba, average) for proba in outputs]


@dataclass(frozen=True, kw_only=True)
class Stacking(Selector):
    """A regularised logistic model on the members' validation probabilities."""

    default_pool = "bagged-holdout"

    penalty: Annotated[Positive, about("On the squares of the slopes: 1 / C.")] = 1.0

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Combiner:
        from sklearn.linear_model import LogisticRegression  # slow to import

        best = np.argsort(-predictions.merits, kind="stable")[: self.most_members(predictions)]
        plain = predictions.choose(best, vote="average")
        weights = predictions.weights_for(plain.members)
        rows = weights > 0
        if len(np.unique(predictions.y[rows])) < 2:
            return plain
        inputs = np.hstack(_filled([predictions.proba[member, rows] for member in plain.members]))
        model = LogisticRegression(C=1 / self.penalty, max_iter=1000)
        model.fit(inputs, predictions.y[rows], sample_weight=weights[rows])
        # Of two classes, scikit-learn fits only the second. One that no row had is never answered.
        classes, fitted = len(predictions.labels), model.classes_[-len(model.coef_) :]
        slopes, intercepts = np.zeros((inputs.shape[1], classes)), np.full(classes, -np.inf)
        intercepts[model.classes_] = 0
        slopes[:, fitted], intercepts[fitted] = model.coef_.T, model.intercept_
        by_member = slopes.reshape(len(plain.members), classes, classes)
        sizes = np.abs(by_member).sum(axis=(1, 2)) + 1e-12
        stacker = Stacker.like(
            plain, weights=sizes / sizes.sum(), slopes=by_member, intercepts=intercepts
        )
        return replace(stacker, score=accuracy(predictions.scored(stacker)))
