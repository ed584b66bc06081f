"""Work that looks across rows, which no formula can say. The Python export carries it as source."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.columns import kind_of

if TYPE_CHECKING:
    from pandas import DataFrame

# Columns without pandas: float64 with NaN, datetime64 with NaT, or objects that are str or None.
Arrays = dict[str, Array]


class Portable:
    """A module's function, with the arguments that do not change from call to call.

    The export copies its source, and that of the functions, classes and constants that it uses. Those may use only
    NumPy, the standard library, Text and UserError. The arguments are JSON values, arrays and dataclasses.
    """

    def __init__(self, function: Callable[..., Any], /, **arguments: Any) -> None:
        self.function, self.arguments = function, arguments

    def __call__(self, *given: Any) -> Any:
        return self.function(*given, **self.arguments)

    def on(self, frame: DataFrame) -> DataFrame:
        """For a function from Arrays to Arrays that keeps the rows."""
        return frame_of(self(arrays_of(frame))).set_axis(frame.index)


def frame_of(arrays: Arrays) -> DataFrame:
    import pandas as pd

    columns = {
        name: pd.Categorical(pd.array(values, dtype="str")) if values.dtype == object else values
        for name, values in arrays.items()
    }
    return pd.DataFrame(columns, copy=False)


def arrays_of(frame: DataFrame) -> Arrays:
    arrays = {}
    for name, column in frame.items():
        if (kind := kind_of(column)) == "text":
            arrays[str(name)] = np.where(column.isna(), np.array(None), column.to_numpy(object))
        else:
            arrays[str(name)] = column.to_numpy(float if kind == "number" else None)
    return arrays
