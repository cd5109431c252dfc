"""Woods, Kegelmeyer and Bowyer (1997), Combination of multiple classifiers using local accuracy."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from wekaens.base.arrays import Bools
from wekaens.base.voting import most_probable
from wekaens.metrics.counts import share
from wekaens.selection.dynamic import Region, only_best
from wekaens.selection.ola import Ola


@dataclass(frozen=True, kw_only=True)
class Lca(Ola):
    """For each row, it takes the member that is most accurate nearby for the class it answers."""

    among: Annotated[
        Literal["true", "assigned"],
        "Neighbours of that true class (DESlib), or assigned to it (the paper).",
    ] = "true"

    def weigh(self, region: Region) -> Bools:
        validation = region.validation
        classes = validation.y[None] if self.among == "true" else most_probable(validation.proba)
        counted = classes.take(region.neighbours, axis=1) == region.answers[:, :, None]
        right, judged = (
            np.einsum("mrk,mrk->mr", rows, region.weights)
            for rows in (counted & region.correct, counted)
        )
        return only_best(share(right, judged).round(12))
