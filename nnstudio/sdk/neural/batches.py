"""What trainers that learn from small batches of rows share."""

from math import cos, pi
from typing import Any

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.neural.network import Network
from nnstudio.sdk.neural.trainer import Trainer
from nnstudio.sdk.options import option
from nnstudio.sdk.text import Text

FLUSH_STEPS = 128  # the running averages of a dead unit would fade to denormal numbers, which are very slow


class BatchTrainer(Trainer):
    """Its options have `rate`, `batch_size` and `anneal`, made by the functions below."""

    def start(self, network: Network, rng: np.random.Generator) -> Array:
        return network.glorot(rng)

    def rate_at(self, done: float) -> float:
        """When this share of all the steps is done."""
        return float(self.options.rate * (min(1, 20 * done) * cos(pi / 2 * done) ** 2 if self.options.anneal else 1))

    def epoch_seconds(self, network: Network, rows: int) -> float:
        return float(rows * (4e-5 / self.options.batch_size + 1.5e-10 * (network.size + 500)))


def rate_option(default: float) -> Any:
    return option(default, Text("Learning rate"), Text("How far each step moves a weight."), gt=0)


def batch_size_option(default: int) -> Any:
    return option(
        default, Text("Rows per batch"), Text("How many rows each step looks at."), ge=1, le=65536, advanced=True
    )


def anneal_option(default: bool) -> Any:
    return option(
        default,
        Text("Slow down to the end"),
        Text("Raise the rate briefly, then lower it smoothly to zero at the last epoch."),
        advanced=True,
    )
