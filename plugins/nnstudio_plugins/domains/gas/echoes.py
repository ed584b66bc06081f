"""Columns that are read or worked out together with the load. As drivers they would give it away in the test."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Label, Setup, Text, names_of

if TYPE_CHECKING:
    from pandas import DataFrame

_OF_THE_LOAD = r"累计|增减|增幅|环比|同比|气量|cumulative|running total|to date|\b[my]td\b"
_KNOWN_BEFORE = r"计划|合同|指定|预计|(去年|上年|昨日)(?!.*[增比累])|[温雨雪水照]|plan|contract|degree|rain|snow|precip"
UNEXPLAINED = 0.03  # of the load's usual change, at most, once its parts are added up
STRETCHES, ROWS_A_COLUMN = 40, 5


def echoes(frame: DataFrame, setup: Setup, loads: list[str]) -> dict[str, Label]:
    """Why each is left out."""
    named = {*setup.keys, *setup.targets}.union(*setup.roles.values())
    others = [name for name in names_of(frame, "number") if name not in named]
    plain = {name: name.lower().replace("_", " ") for name in others}
    found = [n for n in others if re.search(_OF_THE_LOAD, plain[n]) and not re.search(_KNOWN_BEFORE, plain[n])]
    for load in loads:
        found += _parts(frame, load, [*others, *(name for name in loads if name != load)])
    return {
        name: Text("“{name}” is left out because it is known only once the load is.", name=name)
        for name in others
        if name in found
    }


def _parts(frame: DataFrame, load: str, names: list[str]) -> list[str]:
    """Those that add up to the load, in whatever unit. Stretches are judged apart, so a mistyped day hides nothing."""
    rows = frame[[load, *(name for name in names if frame[name].count() > frame[load].count() / 2)]].dropna()
    values, length = rows.to_numpy(float), ROWS_A_COLUMN * rows.shape[1]
    if rows.shape[1] < 2 or len(rows) < length:
        return []
    limit, votes = UNEXPLAINED * np.median(np.abs(np.diff(values[:, 0]))), []
    for start in np.linspace(0, len(rows) - length, STRETCHES).astype(int):
        y, X = values[start : start + length, 0], values[start : start + length, 1:]
        shares = X * np.linalg.lstsq(X, y)[0]
        votes.append((shares.std(axis=0) > 3 * limit) & (np.abs(y - shares.sum(axis=1)).mean() < limit))
    return list(rows.columns[1:][np.mean(votes, axis=0) > 0.25])
