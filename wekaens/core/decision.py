"""What was decided about a table without being asked, and why."""

from dataclasses import dataclass, field
from typing import Any, Literal

from wekaens.base.notices import Notice, notice

# A "key" or a "clock" stays a feature, and raises a second question for the estimate to answer.
Effect = Literal[
    "ignore", "leave out", "group", "time", "key", "clock", "copies", "reweigh", "rescale"
]


@dataclass(frozen=True)
class Decision:
    # The key of its sentence in notices.toml.
    kind: str
    columns: tuple[str, ...]
    # What becomes of those columns, or of the rows.
    effect: Effect
    # The option that undoes it, or that answers its question in a study.
    undo: str
    # What was measured, as plain values.
    evidence: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def notice(self) -> Notice:
        return notice(self.kind, columns=self.columns, undo=self.undo, **self.evidence)
