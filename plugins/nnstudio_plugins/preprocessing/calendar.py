"""Dates as numbers that a model can use."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Preprocessor, State, Text, fresh_name, hookimpl, names_of
from nnstudio.sdk.formula import Columns

if TYPE_CHECKING:
    from pandas import DataFrame, Series

CYCLE_DAYS = {"year": 365.2425, "week": 7.0, "day": 1.0}


class Calendar(Preprocessor):
    id = "calendar"
    title = Text("Dates to calendar inputs")
    summary = Text("Turns each date into elapsed time, season, day of the week and time of day.")
    order = 10
    phrases = (
        Text("day sin"),
        Text("day cos"),
        Text("week {wave}"),
        Text("year {wave}"),
        Text("weekend"),
        Text("days"),
    )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        dates = {}
        for name in names_of(columns, "date"):
            days = np.unique(_days(columns[name].dropna()))
            first, last = (float(days[0]), float(days[-1])) if len(days) else (0.0, 0.0)
            gap = float(np.median(np.diff(days))) if len(days) > 1 else np.inf
            # A cycle can be learned only if the rows are closer together than it, and go round it.
            cycles = [cycle for cycle, length in CYCLE_DAYS.items() if gap < length / 2 and last - first > 0.9 * length]
            seen: State = {"first": first, "last": last, "cycles": cycles}
            ends = {part: [float(each.min()), float(each.max())] for part, each in _waves(days, cycles).items()}
            # Rows that are all from about 8 o'clock say nothing of noon, which scaling would put far out of range.
            dates[name] = seen | {"held": {part: pair for part, pair in ends.items() if pair[1] - pair[0] < 1}}
        return {"dates": dates}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        result = columns.drop(columns=list(state["dates"]))
        for name, seen in state["dates"].items():
            for part, values in _parts(_days(columns[name]), seen).items():
                # Rounded, so that equal phases are equal numbers.
                result[fresh_name(f"{name} ({part})", result.columns)] = values if part == "days" else values.round(12)
        return result

    def formula(self, state: State, columns: Columns) -> Columns:
        result = {name: column for name, column in columns.items() if name not in state["dates"]}
        for name, seen in state["dates"].items():
            for part, values in _parts(columns[name], seen).items():
                result[fresh_name(f"{name} ({part})", result)] = values
        return result


def _parts(days: Array, seen: State) -> dict[str, Array]:
    # Held at the ends of the known period: a network's guess at a trend beyond them is wild.
    parts = {"days": np.clip(days, seen["first"], seen["last"]) - seen["first"]} | _waves(days, seen["cycles"])
    return parts | {part: np.clip(parts[part], low, high) for part, (low, high) in seen.get("held", {}).items()}


def _waves(days: Array, cycles: list[str]) -> dict[str, Array]:
    parts: dict[str, Array] = {}
    for cycle in cycles:
        angle = 2 * np.pi * (days / CYCLE_DAYS[cycle] % 1)
        parts |= {f"{cycle} sin": np.sin(angle), f"{cycle} cos": np.cos(angle)}
    if "week" in cycles:
        parts["weekend"] = np.where(np.isnan(days), np.nan, (days + 3) % 7 >= 5)  # 1970 began on a Thursday
    return parts


def _days(dates: Series[Any]) -> Array:
    return (dates.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Calendar]
