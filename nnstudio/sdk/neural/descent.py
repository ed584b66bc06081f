"""What trainers that follow the gradient of all the rows share."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.learning import Criterion
from nnstudio.sdk.neural.objective import Objective
from nnstudio.sdk.neural.record import approaching
from nnstudio.sdk.neural.trainer import Epoch, Trainer
from nnstudio.sdk.options import Options, option
from nnstudio.sdk.text import Text

FLAT = Text("The slope is flat: this network has learned all that it can from these rows.")
STALLED = Text("No step lowers the error further: this network has learned all that it can from these rows.")


@dataclass(frozen=True)
class Point:
    weights: Array
    loss: float  # summed, without decay
    error: float  # the mean, with decay
    slope: Array  # of `error`

    @classmethod
    def at(cls, objective: Objective, weights: Array) -> Self:
        loss, half = objective.gradient(weights)
        slope = (half + objective.decay * weights) * (2 / objective.count)
        return cls(weights, loss, mean_error(objective, weights, loss), slope)

    @property
    def gradient(self) -> float:
        return float(np.linalg.norm(self.slope))

    @property
    def epoch(self) -> Epoch:
        return Epoch(self.weights, self.loss, self.gradient)


class GradientTrainer(Trainer):
    """Its options have `min_gradient = min_gradient_option(...)`."""

    def criteria(self, latest: Epoch) -> tuple[Criterion, ...]:
        return (approaching(Text("Gradient"), 1, latest.gradient, self.options.min_gradient),)


class Momentum(Options):
    momentum: float = option(
        0.9, Text("Momentum (mc)"), Text("The share of each step that repeats the one before."), ge=0, lt=1
    )


def mean_error(objective: Objective, weights: Array, loss: float) -> float:
    return float(loss + objective.decay * (weights @ weights)) / objective.count


def min_gradient_option(default: float) -> Any:
    return option(
        default, Text("Smallest gradient"), Text("Training stops when the slope is this flat."), ge=0, advanced=True
    )
