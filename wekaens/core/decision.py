"""What was decided about a table without being asked, and why."""

from dataclasses import dataclass, field
from typing import Any, Literal

from wekaens.base.notices import Notice, notice

Effect = Literal["ignore", "leave out", "group", "time", "copies", "reweigh", "rescale"]


@dataclass(frozen=True)
class Decision:
    # The key of its sentence in notices.toml.
    kind: str
    columns: tuple[str, ...]
    # What becomes of those columns, or of the rows.
    effect: Effect
    # The option that undoes it.
    undo: str
    # What was measured, as plain values.
    evidence: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def notice(self) -> Notice:
        return notice(self.kind, columns=self.columns, undo=self.undo, **self.evidence)
