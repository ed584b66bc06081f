"""What a run found."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.dataset import Task
from nnstudio.sdk.learning import Learning
from nnstudio.sdk.text import Label
from nnstudio.sdk.views import Diagram, View

if TYPE_CHECKING:
    from pandas import DataFrame

Scores = dict[str, dict[str, float]]  # target -> score id -> value


@dataclass(frozen=True)
class HeldOut:
    """Predictions for rows that the predicting model had not seen, in the user's units.

    In a backtest a row appears once for each step ahead from which it was forecast.
    """

    rows: Array  # (rows,) positions in the table
    actual: Array  # (rows, outputs); for classes a 0/1 column each. Of several targets, some may be NaN.
    predicted: Array  # (rows, outputs); for classes probabilities
    baselines: tuple[Array, ...] = ()  # like `predicted`, for each of the result's baselines
    margins: Array | None = None  # like `predicted`: half the width of a 95% band that was set without that row
    times: Array | None = None  # (rows,) if there is a time column
    steps: Array | None = None  # (rows,) periods ahead, from 1, in a backtest
    series: Array | None = None  # (rows,) positions in `series_keys`, in a backtest
    series_keys: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class Baseline:
    """A simple model, scored on the same rows."""

    title: Label
    scores: Scores


@dataclass(frozen=True)
class Result:
    task: Task
    targets: tuple[str, ...]
    outputs: tuple[str, ...]  # the targets, the classes or the clusters
    scores: Scores  # of each target that could be tested
    baselines: tuple[Baseline, ...]  # the domain's first, then the strongest kind
    margins: tuple[float, ...]  # half the width of each target's 95% interval; none for a forecast
    held_out: HeldOut | None  # None in a copy without data
    learning: tuple[Learning, ...] = ()  # of each network in the delivered model
    diagram: Diagram | None = None
    # Made while the rows were at hand: "model", "search", "clusters", "tidied", and each yardstick's by its id.
    pictures: dict[str, tuple[View, ...]] = field(default_factory=dict)
    score: str = ""  # the id of the score that heads the list of runs, if not the task's usual one

    def tested(self, target: str) -> DataFrame:
        """One numeric target's held-out values that are known, as the columns `row`, `actual`, `predicted`, `lower`,
        `upper`, each baseline's number from 0 and, where they apply, `time`, `step` and `series`.
        """
        from pandas import DataFrame

        held, k = self.held_out, self.targets.index(target)
        assert held and held.margins is not None
        actual, predicted, margins = held.actual[:, k], held.predicted[:, k], held.margins[:, k]
        columns: dict[str | int, Array | None] = {
            "row": held.rows, "time": held.times, "step": held.steps, "series": held.series,
            "actual": actual, "predicted": predicted, "lower": predicted - margins, "upper": predicted + margins,
        }  # fmt: skip
        columns |= {number: each[:, k] for number, each in enumerate(held.baselines)}
        known = ~np.isnan(actual)
        return DataFrame({name: values[known] for name, values in columns.items() if values is not None})
