"""The tidying of future weather, in NumPy alone, so that the Python export can carry it."""

from collections.abc import Callable

import numpy as np

from nnstudio.sdk import Array
from nnstudio.sdk.portable import Arrays


def without_codes(values: Array) -> Array:
    """Weather stations write a missing value as 999.9, -99 or 32766."""
    return np.where((np.abs(values) >= 900) | (values == -99) | (values == -99.9), np.nan, values)


def with_sound_weather(rows: Arrays, predict: Callable[[Arrays], Arrays], names: list[str | None]) -> Arrays:
    return predict({name: without_codes(v) if name in names and v.dtype == float else v for name, v in rows.items()})
