"""Wolpert (1992), Stacked generalization; on probabilities, as Ting and Witten (1999) advise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from wekaens.base.arrays import Floats, Ints, Matrix
from wekaens.base.parameters import Positive
from wekaens.base.voting import Outcome, answers, combine, normalised
from wekaens.core.combiner import Combiner, State
from wekaens.core.predictions import Predictions
from wekaens.selection.budgets import those_that_fit
from wekaens.selection.selector import Selector

_NO_SHARE = 1e-9


@dataclass(frozen=True, eq=False, kw_only=True)
class Stacker(Combiner):
    """A logistic model. Its `weights` are only each member's share of the slopes' sizes."""

    kind = "stacker"
    remark = "A linear model joins the members. A weight is a member's share of its slopes."
    beyond_weka = "Weka's Stacking takes only a meta-learner that it has trained itself"

    # By [member, the member's class, the class answered].
    slopes: Floats
    intercepts: Floats

    def combine(self, outputs: Sequence[Floats], X: Matrix | None = None) -> Outcome:
        logits = self._linear(outputs)
        proba = normalised(np.exp(logits - logits.max(axis=1, keepdims=True)))
        return Outcome(proba.argmax(axis=1), proba)

    def _linear(self, outputs: Sequence[Floats]) -> Floats:
        logits = self.intercepts
        for proba, slopes in zip(_filled(outputs), self.slopes, strict=True):
            logits = logits + np.einsum("rc,cd->rd", proba, slopes)
        return logits

    def state(self) -> State:
        return {"slopes": self.slopes, "intercepts": self.intercepts}


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearStacker(Stacker):
    """For regression, where the model's one logit is the answer itself."""

    kind = "linear-stacker"

    def combine(self, outputs: Sequence[Floats], X: Matrix | None = None) -> Outcome:
        numbers = self._linear(outputs)
        return Outcome(numbers[:, 0], numbers)


def _filled(outputs: Sequence[Floats]) -> list[Floats]:
    """Where a member has no answer, the average of the others stands in."""
    average = combine(outputs, np.ones(len(outputs))).proba
    return [np.where(answers(member)[:, None], member, average) for member in outputs]


@dataclass(frozen=True, kw_only=True)
class Stacking(Selector):
    """It fits a regularised logistic or linear model to the members' validation outputs."""

    needs_classes = False
    default_pool = "bagged-holdout"

    penalty: Annotated[Positive, "On the squares of the slopes: 1 / C."] = 1.0

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Combiner:
        ranked = np.argsort(-predictions.merits, kind="stable").tolist()
        fitting = those_that_fit(ranked, predictions.nodes_within(self.max_nodes))
        best = np.array(fitting[: self.most_members(predictions)])
        stacker = self._fitted(predictions, best)
        # A ridge with no negative slope gives many members none.
        useful = stacker.members[stacker.weights > _NO_SHARE]
        if self.size or len(useful) == len(best):
            return stacker
        return self._fitted(predictions, useful)

    def _fitted(self, predictions: Predictions, members: Ints) -> Combiner:
        plain = predictions.choose(members, vote="average")
        weights = predictions.weights_for(plain.members)
        rows = weights > 0
        if len(np.unique(predictions.y[rows])) < 2:
            return plain
        inputs = np.hstack(_filled([predictions.proba[member, rows] for member in plain.members]))
        y, columns = predictions.y[rows], predictions.proba.shape[2]
        weights = weights / weights[rows].mean()  # or their unit would set the penalty
        if predictions.is_regression:
            kind: type[Stacker] = LinearStacker
            slopes, intercepts = self._ridge(inputs, y, weights[rows])
        else:
            kind = Stacker
            slopes, intercepts = self._logistic(inputs, y, weights[rows], columns)
        by_member = slopes.reshape(len(plain.members), columns, columns)
        sizes = np.abs(by_member).sum(axis=(1, 2)) + 1e-12
        stacker = kind.like(
            plain, weights=sizes / sizes.sum(), slopes=by_member, intercepts=intercepts
        )
        return replace(stacker, score=predictions.headline.measure(predictions.judged(stacker)))

    def _logistic(
        self, inputs: Floats, y: Ints, weights: Floats, classes: int
    ) -> tuple[Floats, Floats]:
        from sklearn.linear_model import LogisticRegression  # slow to import

        # Lighter rows are a heavier penalty, whose own parameter is named by the library's version.
        model = LogisticRegression(max_iter=1000)
        model.fit(inputs, y, sample_weight=weights / self.penalty)
        # Of two classes, scikit-learn fits only the second. One that no row had is never answered.
        fitted = model.classes_[-len(model.coef_) :]
        slopes, intercepts = np.zeros((inputs.shape[1], classes)), np.full(classes, -np.inf)
        intercepts[model.classes_] = 0
        slopes[:, fitted], intercepts[fitted] = model.coef_.T, model.intercept_
        return slopes, intercepts

    def _ridge(self, inputs: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """No slope is negative, as Breiman (1996) advises. The target's unit does not matter."""
        from sklearn.linear_model import Ridge  # slow to import

        model = Ridge(alpha=self.penalty, positive=True, tol=1e-8)
        model.fit(inputs / y.std(), y / y.std(), sample_weight=weights)
        return model.coef_, np.array([model.intercept_ * y.std()])
