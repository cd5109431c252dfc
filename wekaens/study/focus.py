"""What a report is about. None of it changes a stored result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wekaens.core.errors import InputError, unknown
from wekaens.core.metrics import METRICS, MetricName
from wekaens.core.parameters import NonNegative


@dataclass(frozen=True, kw_only=True)
class Focus:
    metric: MetricName | None = None
    # The method that the others are compared with.
    control: str | None = None
    # The region of practical equivalence: a smaller difference in the metric does not matter.
    rope: NonNegative | None = None

    def check(self, methods: Sequence[str]) -> None:
        if self.control is not None and self.control not in methods:
            raise unknown("control method", self.control, methods)


def check_measurable(metric: str, datasets: Sequence[Mapping[str, Any]]) -> None:
    if METRICS[metric].needs_positive and all(data["positive"] is None for data in datasets):
        raise InputError(f"No data set has a positive label, which {metric} needs. Use --positive.")
