"""All that was found about one model on one table, for the terminal, JSON and the page."""

from dataclasses import dataclass, field
from functools import cached_property

from wekaens.core.arrays import Ints
from wekaens.core.errors import counted, listing
from wekaens.model.assessment import Assessment
from wekaens.model.predicting import RowNotes
from wekaens.store.model_file import ModelInfo

_VALIDATION = {
    "out-of-fold": "predictions made out of fold",
    "holdout": "a held-out part of the training rows",
    "out-of-bag": "predictions made out of bag",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Findings:
    info: ModelInfo
    threshold: float | None
    assessment: Assessment
    # What was measured on which rows, in words.
    about: str
    notices: list[str]
    notes: RowNotes
    # The places of the scored rows in the table.
    places: Ints
    by: str | None = None
    # What `intervals.coverage` found, if intervals were asked for.
    coverage: list[dict[str, float]] = field(default_factory=list)

    @cached_property
    def subgroups(self) -> dict[str, Assessment]:
        if self.by is None:
            return {}
        return self.assessment.by_subgroup([self.notes.subgroups[row] for row in self.places])

    @property
    def methods(self) -> str:
        """A paragraph for a paper, from the model's recipe."""
        info, header, recipe = self.info, self.info.header, self.info.details.recipe or {}
        sentences = [
            f"A model of {header.target.name!r} was fitted with wekaens {info.versions['wekaens']} "
            f"(Weka {info.versions['Weka']}, seed {info.seed}) on {counted(info.rows, 'row')} and "
            f"{counted(len(header.features), 'feature')}."
        ]
        names = listing((member.name for member in info.members), 8)
        if info.parameters:
            rows = _VALIDATION.get(str(info.details.validation), "the training rows")
            aim = f" for {recipe['metric']}" if recipe.get("metric") else ""
            sentences.append(
                f"The method {info.method} chose{aim}, by {rows}, the members {names}."
            )
        else:
            sentences.append(f"It is the one learner {info.members[0].options}.")
        if info.filters:
            filters = listing(one.split()[0].rpartition(".")[2] for one in info.filters)
            sentences.append(f"The filters {filters} were fitted on training rows only.")
        if header.group_column:
            sentences.append(f"Rows with the same {header.group_column!r} were never parted.")
        if header.time_column:
            sentences.append(
                f"By {header.time_column!r}, validation rows always followed those trained on."
            )
        if self.threshold is not None:
            sentences.append(
                f"It answers {header.positive!r} from a probability of {self.threshold:.3f}, which "
                "was set on validation rows that its members had not seen."
            )
        sentences.append("Rows with no outcome were left out, and rows with other gaps were kept.")
        return " ".join(sentences)
