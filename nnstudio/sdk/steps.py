"""What preprocessing steps share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.columns import Kind, fresh_name, kind_of
from nnstudio.sdk.context import Context
from nnstudio.sdk.errors import UserError
from nnstudio.sdk.options import option
from nnstudio.sdk.plugin import State
from nnstudio.sdk.portable import Arrays
from nnstudio.sdk.text import Text

if TYPE_CHECKING:
    from pandas import DataFrame

CLUSTERS = Text("Clusters")


def columns_option() -> Any:
    return option([], Text("Columns"), Text("The columns to act on. With none chosen, all that suit this step."))


def chosen(columns: DataFrame | Arrays, wanted: Sequence[str], *kinds: Kind) -> list[str]:
    """The columns of these kinds, in their order: all, or those wanted and those that earlier steps made of them."""
    names = [str(name) for name in columns]
    picked = set() if wanted else set(names)
    for name in wanted:
        found = [name] if name in names else [made for made in names if made.startswith((f"{name} = ", f"{name} ("))]
        if not found:
            message = Text(
                "A step is set to act on “{name}”, but no such column reaches it. "
                "Check the name, and that no earlier step removes it.",
                name=name,
            )
            raise UserError(message)
        picked.update(found)
    return [name for name in names if name in picked and kind_of(columns[name]) in kinds]


def known_values(columns: DataFrame, name: str) -> Array:
    """A column's numbers without its blanks, smallest first."""
    values = columns[name].to_numpy(float)
    return np.sort(values[np.isfinite(values)])


def is_graded(values: Array) -> bool:
    """Whether sorted values are more than a constant or a yes/no."""
    return bool(np.count_nonzero(np.diff(values)) > 1)


def is_flat(low: float, high: float) -> bool:
    """Whether they differ only by rounding, as a spreadsheet's 100.2 - 100.1 and 100.1 - 100 do."""
    return bool(high - low <= 1e-11 * max(abs(low), abs(high)))


def mapped(columns: DataFrame, found: State, change: Callable[[Array, Any], Array]) -> DataFrame:
    """The columns, with `change(values, found[name])` in the place of each that is named in `found`."""
    result = columns.copy(deep=False)
    for name, learned in found.items():
        result[name] = change(columns[name].to_numpy(float), learned)
    return result


def with_features(columns: DataFrame, dropped: Sequence[str], prefix: str, features: Array) -> DataFrame:
    """The columns without `dropped`, followed by `features` (rows, count), numbered from 1."""
    import pandas as pd

    rest = columns.drop(columns=list(dropped))
    names = [fresh_name(f"{prefix}{number + 1}", rest.columns) for number in range(features.shape[1])]
    return pd.concat([rest, pd.DataFrame(features, columns.index, names, copy=False)], axis=1)


def standard_units(columns: DataFrame, names: Sequence[str], ctx: Context) -> State:
    """For `standardised`: the names, means and deviations of those columns that vary."""
    varying, pairs = [], []
    for name in names:
        ctx.check()
        values = known_values(columns, name)
        size = np.abs(values).max(initial=0)
        if len(values) and not is_flat(values[0], values[-1]):
            varying.append(name)
            pairs.append((values.mean(), (values / size).std() * size))
    centre, spread = np.array(pairs, float).reshape(-1, 2).T.copy()
    return {"names": varying, "centre": centre, "spread": spread}


def standardised(columns: DataFrame, units: State) -> Array:
    """(rows, names). A blank counts as the mean."""
    values = (columns[units["names"]].to_numpy(float) - units["centre"]) / units["spread"]
    return np.where(np.isfinite(values), values, 0)
