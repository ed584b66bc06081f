"""The record of one network's training, so far or in the end."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.text import Label, Text
from nnstudio.sdk.views import Diagram, Plot, Series

COLUMNS = ("epoch", "seconds", "train_error", "validation_error", "gradient", "mu", "effective_parameters")


@dataclass(frozen=True)
class Criterion:
    """One reason to stop, and how near it is, from 0 to 1."""

    title: Label
    status: Label
    nearness: float


@dataclass(frozen=True)
class Learning:
    history: Array  # (epochs + 1, len(COLUMNS)), from epoch 0; NaN where a figure does not apply
    error_name: Label
    best_epoch: int
    goal: float
    criteria: tuple[Criterion, ...]
    diagram: Diagram | None
    stop_reason: Label | None  # None while training goes on

    def column(self, name: str) -> Array:
        return self.history[:, COLUMNS.index(name)]

    def error_plot(self) -> Plot:
        epoch, train, validation = (self.column(name) for name in ("epoch", "train_error", "validation_error"))
        series = [Series("line", Text("Training rows"), epoch, train)]
        judged = train
        if np.isfinite(validation).any():
            series.append(Series("line", Text("Validation rows"), epoch, validation))
            judged = validation
        best = [self.best_epoch]
        series.append(Series("marks", Text("Best epoch"), epoch[best], judged[best]))
        if self.goal > 0:
            series.append(Series("guide", Text("Goal"), epoch[[0, -1]], np.full(2, self.goal)))
        return Plot(Text("Error while learning"), Text("Epoch"), self.error_name, tuple(series), log_y=True)

    def step_plot(self) -> Plot:
        names = {"gradient": Text("Gradient"), "mu": Text("Damping (mu)")}
        series = tuple(
            Series("line", title, self.column("epoch"), self.column(name))
            for name, title in names.items()
            if np.isfinite(self.column(name)).any()
        )
        title = series[0].name if len(series) == 1 else Text("Gradient and damping")
        return Plot(title, Text("Epoch"), Text("Size"), series, log_y=True)
