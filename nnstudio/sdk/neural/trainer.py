"""The contract of a trainer: the update rule and nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from math import nan
from typing import ClassVar, NamedTuple

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.learning import Criterion
from nnstudio.sdk.neural.network import Network
from nnstudio.sdk.neural.objective import Objective
from nnstudio.sdk.plugin import Plugin


class Epoch(NamedTuple):
    weights: Array  # not changed afterwards
    loss: float  # as Objective.total, without decay
    gradient: float = nan
    mu: float = nan
    effective_parameters: float = nan


# Yields after each epoch, for as long as it is asked. Returns why, if it can go no further.
Epochs = Generator[Epoch, None, str]


class Trainer(Plugin, ABC):
    kind = "trainer"
    validates: ClassVar[bool] = True  # False if it needs no validation rows to avoid overfitting
    descends: ClassVar[bool] = False  # every epoch is better, by its own measure, than the one before
    needs_curvature: ClassVar[bool] = False  # it calls `Objective.curvature`, which not every network has

    @abstractmethod
    def epochs(self, objective: Objective, weights: Array, limit: int, rng: np.random.Generator) -> Epochs:
        """Improve `weights`. At most `limit` epochs will be asked for."""

    def start(self, network: Network, rng: np.random.Generator) -> Array:
        return network.nguyen_widrow(rng)

    def criteria(self, latest: Epoch) -> tuple[Criterion, ...]:
        """Its own reasons to stop, for the Training page."""
        return ()

    def unsuitable(self, network: Network, rows: int) -> str | None:
        return None

    def epoch_seconds(self, network: Network, rows: int) -> float:
        """Roughly, on one ordinary core."""
        return 1e-4 + 2e-10 * rows * (network.size + 300)
