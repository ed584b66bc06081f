"""Whether each reading is normal, to be watched, or an alarm."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Label, Study, Text, option
from nnstudio.sdk.options import kept
from nnstudio.sdk.views import Look

if TYPE_CHECKING:
    from pandas import DataFrame

LIMITS_TAB = "dam-limits"
NO_LOADS = Text("The date, water level or air temperature is missing")
TITLES = {"normal": Text("Normal"), "watch": Text("Watch"), "alarm": Text("Alarm"), "": Text("Not judged")}
LOOKS: dict[str, Look] = {"normal": "good", "watch": "watch", "alarm": "alarm", "": "muted"}


class Rule(sdk.Options):
    in_a_row: int = option(
        3,
        Text("Readings in a row for an alarm"),
        Text("So many readings running outside the 95% band, on the same side, raise an alarm."),
        ge=1,
        le=100,
    )
    far: float = option(
        2.0,
        Text("Times the band for an alarm at once"),
        Text("One reading this many times as far from the prediction as the edge of the band raises an alarm."),
        ge=1,
        le=100,
    )
    # By instrument: the lowest and highest allowed.
    limits: dict[str, tuple[float | None, float | None]] = kept({}, part_of_model=True)


@dataclass(frozen=True)
class Judged:
    states: Array  # "normal", "watch", "alarm", or empty for a reading that is blank or has no prediction
    reasons: Array


def judge(name: str, measured: Array, predicted: Array, margin: float | Array, days: Array, rule: Rule) -> Judged:
    """Of one instrument's readings, in any order. A run counts days, so that hourly readings do not hasten it."""
    ratios = (measured - predicted) / np.maximum(margin, 1e-300)
    known = np.flatnonzero(~np.isnan(ratios))
    known = known[np.argsort(days[known], kind="stable")]
    sides = np.sign(ratios[known]) * (np.abs(ratios[known]) > 1)
    starts = np.maximum.accumulate(np.where(np.diff(sides, prepend=0) != 0, np.arange(len(known)), 0))
    rounds, runs = np.unique(days[known], return_inverse=True)[1], np.zeros(len(measured))
    runs[known] = (rounds - rounds[starts] + 1) * (sides != 0)
    low, high = rule.limits.get(name, (None, None))
    cases: list[tuple[Array, str, Label]] = [
        (measured < (-np.inf if low is None else low), "alarm", Text("Below the design limit")),
        (measured > (np.inf if high is None else high), "alarm", Text("Above the design limit")),
        (np.abs(ratios) > rule.far, "alarm", Text("Far outside the band")),
        (runs >= rule.in_a_row, "alarm", Text("{count} or more in a row outside the band", count=rule.in_a_row)),
        (np.abs(ratios) > 1, "watch", Text("Outside the band")),
        (~np.isnan(ratios), "normal", ""),
        (~np.isnan(measured), "", NO_LOADS),
        (np.ones(len(measured), bool), "", ""),
    ]
    first = np.argmax([rows for rows, _, _ in cases], axis=0)
    return Judged(*(np.array([case[part] for case in cases], object)[first] for part in (1, 2)))


def margin_of(study: Study, name: str) -> float:
    """Half the width of the 95% band."""
    return study.result.margins[study.result.targets.index(name)]


def rule_of(study: Study) -> Rule:
    return study.analysis(LIMITS_TAB).options


def outside_range(daily: DataFrame, name: str, study: Study) -> Array:
    """(rows,) in words: the loads that lie beyond any with which this instrument was calibrated."""
    ranges, said = study.concluded["instruments"][name]["ranges"], np.full(len(daily), "", object)
    for column, (low, high) in reversed(ranges.items()):
        values = daily[column].ffill().to_numpy()
        said[values < low] = Text("{name} is below the calibrated range", name=column)
        said[values > high] = Text("{name} is above the calibrated range", name=column)
    return said
