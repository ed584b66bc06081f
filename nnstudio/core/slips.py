"""Targets so far out that they are slips, such as a lost decimal point. One of them would outweigh all other rows."""

import numpy as np
from pandas import DataFrame

from nnstudio.core.recipe import Recipe
from nnstudio.sdk import Array, Text, names_of

GAP = 20  # times as far from the median as any other value; about 1 in 100 lognormal columns of sigma 2 has one
MOST, ROWS_EACH = 3, 20  # more than this are a kind of case, which a model should learn


def without_slips(frame: DataFrame, targets: tuple[str, ...], recipe: Recipe) -> tuple[DataFrame, list[str]]:
    """The table with those cells blank, and a warning for each."""
    warnings: list[str] = []
    if recipe.task == "classification" or any(step.id == "log" for step in recipe.target_steps):
        return frame, warnings
    for name in names_of(frame[list(targets)], "number"):
        values = frame[name].to_numpy(float)
        if (slips := _slips(values)).any():
            frame = frame.assign(**{name: np.where(slips, np.nan, values)})
            warnings += [
                Text(
                    "“{name}” in row {row} is {value}, so far from all the rest that it is left out of training and "
                    "scores. Correct it or, if it is right, add the step “Logarithm” for the targets.",
                    name=name,
                    row=frame.index[row] + 1,
                    value=values[row],
                )
                for row in np.flatnonzero(slips).tolist()
            ]
    return frame, warnings


def _slips(values: Array) -> Array:
    known = values[np.isfinite(values)]
    most = min(MOST, len(known) // ROWS_EACH)
    if most:
        with np.errstate(over="ignore"):
            distances = np.abs(values - np.median(known))
        farthest = np.sort(distances[np.isfinite(values)])[-most - 1 :]
        for inner in farthest[:-1][farthest[1:] / GAP > farthest[:-1]]:
            if inner:  # or all others are alike, and these are the column's whole content
                return np.asarray(distances > inner)
    return np.zeros(len(values), bool)
