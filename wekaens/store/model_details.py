"""What a model remembers of how it was made, and of how good it is."""

from dataclasses import dataclass, field
from typing import Literal

Question = Literal["new rows", "new group", "later time"]


@dataclass(frozen=True, kw_only=True)
class Profile:
    """What a model remembers of its training rows. It holds none of the rows themselves."""

    # For each numeric feature: the least value, the 5th and 95th percentiles, and the greatest.
    ranges: dict[str, tuple[float, float, float, float]]
    # The share of missing values, for each feature that had any.
    missing: dict[str, float]
    # The first and the last moment, where there was a time column.
    span: tuple[float, float] | None = None
    # The share of rows that had an exact twin, as some new rows will have by chance.
    twins: float = 0.0
    # A row of bits in base 64, where each training row has set one. Many rows share each bit, so
    # it tells only whether a whole file overlaps. Of a long table, it has only a share of the rows.
    marks: str = ""
    marked_share: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Errors:
    """Of a regression model on unseen rows. Its intervals come from these."""

    # Their sizes, rising.
    residuals: tuple[float, ...] = ()
    # The line by which an error's size follows the prediction's, as its intercept, slope and least
    # value; and the errors over that, rising.
    line: tuple[float, ...] = ()
    scaled_residuals: tuple[float, ...] = ()
    # Whether the errors follow that line beyond doubt, so that intervals do so by default.
    follow_the_line: bool = False


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """How a model does on one kind of new row."""

    question: Question = "new rows"
    # The key or the clock that the question is about.
    column: str | None = None
    # Each metric's value, with the ends of its interval. It is empty if only `errors` are known.
    figures: dict[str, tuple[float, float, float]] = field(default_factory=dict)
    # The share of each class that is found, or None for a class with no rows.
    found: tuple[float | None, ...] = ()
    # Of nested cross-validation. With none, the estimate is cross-fitted.
    folds: int | None = None
    # The score of repeating the last known value, on the same rows.
    last_known_score: float | None = None
    errors: Errors = field(default_factory=Errors)
    # How many rows or groups it rests on.
    units: int = 0
    # The last time in training, and the digits of a clock that is written as yyyymmdd or yyyymm.
    end: float = 0.0
    digits: int = 0


@dataclass(frozen=True, kw_only=True)
class Details:
    """It has an entry of its own in the model file."""

    # Whether the columns had no names, and so are matched by position.
    from_array: bool = False
    # Labels that no training row of an estimator had.
    absent_labels: tuple[str, ...] = ()
    # The pool's scheme, each chosen member's own score there, and the model's metrics there.
    validation: str | None = None
    member_scores: tuple[float, ...] = ()
    validation_metrics: dict[str, float] = field(default_factory=dict)
    # Of a lone logistic regression: each input's odds ratio for the positive label.
    odds_ratios: dict[str, float] = field(default_factory=dict)
    # The value that each tuned parameter got.
    tuned: dict[str, object] = field(default_factory=dict)
    profile: Profile | None = None
    # The weight of each class in training.
    class_shares: tuple[float, ...] = ()
    # For the rows that the model was validated on, and then for each other question.
    estimate: Estimate = field(default_factory=Estimate)
    other_estimates: tuple[Estimate, ...] = ()

    @property
    def cautious_first(self) -> list[Estimate]:
        def merit(one: Estimate) -> float:
            return -one.figures["rmse"][0] if "rmse" in one.figures else one.figures["accuracy"][0]

        return sorted(
            (one for one in (*self.other_estimates, self.estimate) if one.figures), key=merit
        )
