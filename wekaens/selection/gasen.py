"""Zhou, Wu and Tang (2002), Ensembling neural networks: many could be better than all."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.parameters import Count, Fraction, Several
from wekaens.base.voting import normalised
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.scorer import scorer_for
from wekaens.selection.selector import KeptVote, Selector


@dataclass(frozen=True, kw_only=True)
class Gasen(Selector):
    """It evolves weights, and keeps the members above a threshold (Zhou, Wu and Tang).

    The weights only choose the members, who then vote equally.
    """

    needs_classes = False

    population: Annotated[Several, "Weight vectors in each generation."] = 20
    generations: Annotated[Count, "How long they evolve."] = 100
    crossover: Annotated[Fraction, "The chance that a child has two parents."] = 0.8
    mutation: Annotated[Fraction, "The chance that a weight changes."] = 0.1
    threshold: Annotated[Fraction | None, "Keep weights above this; else 1 / pool."] = None
    vote: KeptVote = "majority"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        scorer = scorer_for(predictions, self.vote)
        genes = normalised(rng.exponential(size=(self.population, len(predictions))))
        fitness, trace = scorer.merits(genes), []
        for _ in range(self.generations):
            genes = self._next_generation(genes, fitness, rng)
            fitness = scorer.merits(genes)
            trace.append(fitness.max())
        weights = genes[fitness.argmax()]
        threshold = 1 / len(predictions) if self.threshold is None else self.threshold
        size = np.clip((weights > threshold).sum(), 1, self.most_members(predictions))
        kept = np.argsort(-weights, kind="stable")[:size]
        evaluations = self.population * (self.generations + 1)
        return predictions.choose(kept, vote=self.vote, evaluations=evaluations, trace=trace)

    def _next_generation(self, genes: Floats, fitness: Floats, rng: np.random.Generator) -> Floats:
        """Tournaments of two, arithmetic crossover, mutation by a random factor, one elite."""
        first, second = rng.integers(len(genes), size=(2, 2, len(genes)))
        mothers, fathers = genes[np.where(fitness[first] >= fitness[second], first, second)]
        blend = rng.random((len(genes), 1)) * (rng.random((len(genes), 1)) < self.crossover)
        children = (1 - blend) * mothers + blend * fathers
        mutated = rng.random(genes.shape) < self.mutation
        children = normalised(children * np.exp(mutated * rng.normal(size=genes.shape)))
        children[0] = genes[fitness.argmax()]
        return children
