"""What the gas tabs share: the choice of one load, and rows by gas day."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Analysis, Label, Study, Text
from nnstudio.sdk.clock import DAY
from nnstudio.sdk.picking import (
    series_choices,
    series_names,
    series_option,
    shown_targets,
    target_choices,
    target_option,
)
from nnstudio_plugins.domains.gas.gas_days import summed
from nnstudio_plugins.domains.gas.weather import DOMAIN

if TYPE_CHECKING:
    from pandas import DataFrame

WEEKDAYS = (Text("Mon"), Text("Tue"), Text("Wed"), Text("Thu"), Text("Fri"), Text("Sat"), Text("Sun"))
PARTS = ("predicted", "lower", "upper")


class GasTab(Analysis):
    tasks = ("forecasting",)
    domains = (DOMAIN,)

    class Options(sdk.Options):
        series: str | None = series_option()
        target: str | None = target_option()

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        return {"series": series_choices(study), "target": target_choices(study)}

    def load(self, study: Study) -> str:
        return shown_targets(study, self.options.target)[0]

    def own(self, rows: DataFrame, study: Study) -> DataFrame:
        """The chosen series' rows, in time order."""
        names, offered = series_names(rows, study.setup), [name for name, _ in series_choices(study)]
        chosen = self.options.series if self.options.series in offered else next(iter([*offered, *names]), "")
        return rows[names == chosen].dropna(subset=study.setup.time).sort_values(str(study.setup.time))


def per_day(study: Study) -> int:
    """How many of the forecast's periods make a day."""
    assert study.clock
    return round(DAY / study.clock.step) if study.clock.unit == "microsecond" else 1


def by_gas_day(rows: DataFrame, study: Study, loads: Sequence[str]) -> DataFrame:
    """Of rows in time order. Only whole days are left."""
    time = str(study.setup.time)
    if per_day(study) > 1 and len(rows):
        days = summed(rows, study.setup, loads, per_day(study))
    else:
        days = rows.assign(**{time: rows[time].dt.normalize()}).drop_duplicates(study.setup.keys, keep="last")
    return days.dropna(subset=loads[0])


def temperature_of(study: Study) -> str:
    return str(study.setup.column("temperature"))


def degrees(value: float, study: Study) -> str:
    return f"{value:z.1f} {study.learned['degrees']}"


def digits(values: Any) -> int:
    """The decimals that give the largest load four figures."""
    largest = np.nanmax(np.abs(np.append(values, 1e-3)))
    return int(max(3 - np.floor(np.log10(largest)), 0))
