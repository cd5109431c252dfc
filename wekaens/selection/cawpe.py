"""Large, Lines and Bagnall (2019), A probabilistic classifier ensemble weighting scheme based on
cross-validated accuracy estimates."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.parameters import NonNegative
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.selector import Selector


@dataclass(frozen=True, kw_only=True)
class Cawpe(Selector):
    """It weighs every member by a power of its accuracy (Large, Lines and Bagnall).

    The power widens small differences in accuracy, so that weak members have little say.
    """

    default_pool = "bagged-holdout"

    alpha: Annotated[NonNegative, "The power."] = 4.0

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        merits = predictions.merits.clip(min=1e-6)
        kept = np.argsort(-merits, kind="stable")[: self.most_members(predictions)]
        weights = (merits[kept] / merits.max()) ** self.alpha
        return predictions.choose(kept, weights, evaluations=len(predictions))
