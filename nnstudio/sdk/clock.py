"""The regular periods that lie behind a column of times."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.text import Text

HOUR, DAY = 3600e6, 86_400e6  # in microseconds
YEAR = 365.2425 * DAY
MONTH_END = 31
EPOCH = np.zeros(1, "datetime64[D]")


@dataclass(frozen=True)
class Clock:
    """Period k begins at `origin + k * step`, counted in `unit`s since 1970, or in the user's own numbers."""

    unit: Literal["number", "microsecond", "workday", "month"]
    step: float
    origin: float
    day: int = 1  # of the month, by which the user dates a month, quarter or year

    @classmethod
    def of(cls, times: Array) -> Self:
        """From dates or numbers with no blanks and at least two different values. Gaps and a little jitter are fine."""
        times = np.unique(times)
        if times.dtype.kind != "M":
            return cls("number", _commonest(np.diff(times).round(9)), float(times[0]))
        moments = _microseconds(times)
        step = _commonest(np.diff(moments))
        if step >= 27 * DAY and not (step % (7 * DAY) == 0 and np.mean(np.diff(moments) == step) > 0.8):
            months = times.astype("datetime64[M]")
            days = (times.astype("datetime64[D]") - months).astype(int) + 1
            last = (times + np.timedelta64(1, "D")).astype("datetime64[M]") != months
            counts = np.unique(months.astype(int))
            step = _commonest(np.diff(counts)) if len(counts) > 1 else 1
            return cls(
                "month", step, _commonest(counts % step), MONTH_END if last.mean() > 0.5 else int(_commonest(days))
            )
        step = _rounded(step, float(np.median(np.diff(moments))))
        if step == DAY and len(times) >= 15 and np.is_busday(times.astype("datetime64[D]")).all():
            return cls("workday", 1, 0)
        grain = min(step / 4, HOUR)  # readings that are a little late or early still belong to their period
        return cls("microsecond", step, _commonest(np.round(moments % step / grain) * grain % step))

    def periods(self, times: Array) -> Array:
        """The period in which each time lies, or to which it is nearest."""
        if self.unit == "month":
            months = times.astype("datetime64[M]").astype(np.int64)
            # A quarter or year may be dated by its first month in one row and by its last in another.
            return months // int(self.step) if 12 % self.step == 0 else self._nearest(months)
        if self.unit == "workday":
            return np.busday_count(EPOCH, times.astype("datetime64[D]")).astype(np.int64)
        if self.unit == "microsecond" and self.step == DAY:
            return times.astype("datetime64[D]").astype(np.int64)
        return self._nearest(times if self.unit == "number" else _microseconds(times))

    def times(self, periods: Array) -> Array:
        """As the user would write them."""
        counts = self.origin + periods * self.step
        if self.unit == "number":
            return counts.round(9)
        if self.unit == "workday":
            return np.asarray(np.busday_offset(EPOCH, periods), "datetime64[us]")
        if self.unit == "month":
            months = counts.astype(np.int64).astype("datetime64[M]")
            days = np.minimum(months.astype("datetime64[D]") + (self.day - 1), (months + 1).astype("datetime64[D]") - 1)
            return days.astype("datetime64[us]")
        return counts.astype(np.int64).astype("datetime64[us]")

    @property
    def per_year(self) -> float:
        """0 if the times are plain numbers."""
        return {"number": 0, "microsecond": YEAR, "workday": YEAR / DAY * 5 / 7, "month": 12}[self.unit] / self.step

    @property
    def seasons(self) -> tuple[int, ...]:
        """The periods in a day, a week and a year, where those hold several."""
        cycles = (
            [DAY / self.step, 7 * DAY / self.step] if self.unit == "microsecond" else [5] * (self.unit == "workday")
        )
        return tuple(round(cycle) for cycle in (*(c for c in cycles if c % 1 == 0), self.per_year) if cycle >= 2)

    @property
    def usual_horizon(self) -> int:
        return 13 if self.step == 7 * DAY else min(self.seasons[0], 96) if self.seasons else 3

    @property
    def plural(self) -> str:
        """What its periods are called."""
        names = {
            ("microsecond", HOUR): Text("hours"), ("microsecond", DAY): Text("days"),
            ("microsecond", 7 * DAY): Text("weeks"), ("workday", 1): Text("working days"),
            ("month", 1): Text("months"), ("month", 3): Text("quarters"), ("month", 12): Text("years"),
        }  # fmt: skip
        years = self.unit == "number" and self.step == 1 and 1800 <= self.origin <= 2200
        return Text("years") if years else names.get((self.unit, self.step), Text("periods"))

    def _nearest(self, counts: Array) -> Array:
        return np.floor((counts - self.origin) / self.step + 0.5).astype(np.int64)


def _microseconds(times: Array) -> Array:
    return times.astype("datetime64[us]").astype(np.int64).astype(float)


def _commonest(values: Array) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()])


def _rounded(commonest: float, median: float) -> float:
    """With jitter no gap is common, so a usual length that is near the median one is taken."""
    usual = [60e6 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 240, 360, 720, 1440, 10_080)]
    return commonest if commonest in usual else next((u for u in usual if abs(median / u - 1) < 0.04), commonest)
