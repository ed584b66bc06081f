"""A real-coded genetic algorithm: tournaments, blend crossover (Eshelman and Schaffer, 1993), mutation and elitism."""

from itertools import count
from math import isqrt

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Proposals, Search, Text, hookimpl, option

POPULATION = 50
TOURNAMENT = 3
BLEND = 0.4  # how far past its parents a child's gene may lie, as a share of the gap between them


class Genetic(Search):
    id = "genetic"
    title = Text("Genetic algorithm (ga)")
    summary = Text("Breeds new trials from the best so far. Good for many settings, when trials are cheap.")
    order = 3

    class Options(sdk.Options):
        population: int | None = option(
            None,
            Text("Population size"),
            Text("How many individuals each generation has. Automatic is 50, or fewer when trials are few."),
            ge=2,
            le=10_000,
        )
        crossover: float = option(
            0.8, Text("Crossover rate"), Text("The chance that a child is a blend of two parents."), ge=0, le=1
        )
        mutation: float = option(
            0.05, Text("Mutation rate"), Text("The chance that each gene of a child is changed at random."), ge=0, le=1
        )
        elite: int = option(
            2, Text("Elite"), Text("How many of the best pass unchanged to the next generation."), ge=0, advanced=True
        )

    def proposals(self, dimensions: int, trials: int, rng: np.random.Generator) -> Proposals:
        size = self.options.population or min(POPULATION, isqrt(trials) + 2)
        elite = min(self.options.elite, size - 1)
        population = rng.random((size, dimensions))
        losses = yield population
        for generation in count(1):
            ranked = np.argsort(losses, kind="stable")[:size]
            population, losses = population[ranked], losses[ranked]
            children = self._children(population, 0.2 * max(1 - generation * size / trials, 0.05), rng)
            scores = yield children
            # The elite are not tried again. They push out the worst children, unless they are worse still.
            population, losses = np.vstack([population[:elite], children]), np.concatenate([losses[:elite], scores])

    def _children(self, ranked: Array, reach: float, rng: np.random.Generator) -> Array:
        """(size, genes) from a population that has its best first. `reach` is the deviation of a mutation."""
        size, genes = ranked.shape
        mothers, fathers = ranked[rng.integers(size, size=(TOURNAMENT, 2, size)).min(axis=0)]
        crossed = rng.random((size, 1)) < self.options.crossover
        children = mothers + crossed * rng.uniform(-BLEND, 1 + BLEND, ranked.shape) * (fathers - mothers)
        mutated = rng.random(ranked.shape) < self.options.mutation
        if self.options.mutation:  # a plain copy of a parent would waste a trial
            copies = np.flatnonzero((children == mothers).all(axis=1))
            mutated[copies, rng.integers(genes, size=len(copies))] = True
        children[mutated] += rng.normal(0, reach, np.count_nonzero(mutated))
        return np.clip(children, 0, 1, out=children)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Genetic]
