"""The regular periods that lie behind a column of times."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.text import Text

HOUR, DAY = 3600e6, 86_400e6  # in microseconds
WEEK, YEAR = 7 * DAY, 365.2425 * DAY
MONTH_END = 31
EPOCH = np.zeros(1, "datetime64[D]")


@dataclass(frozen=True)
class Clock:
    """Period k begins at `origin + k * step`, counted in `unit`s since 1970, or in the user's own numbers.

    A timetable counts microseconds too, but only the steps of each week that are among its `slots` are periods.
    The parts of a month are dated by the days that are its `slots`.
    """

    unit: Literal["number", "microsecond", "workday", "month", "timetable", "part of month"]
    step: float
    origin: float
    day: int = 1  # of the month, by which the user dates a month, quarter or year
    slots: tuple[int, ...] = ()

    @classmethod
    def of(cls, times: Array) -> Self:
        """From dates or numbers with no blanks and at least two different values. Gaps and a little jitter are fine."""
        times = np.unique(times)
        if times.dtype.kind != "M":
            return cls("number", _commonest(np.diff(times).round(9)), float(times[0]))
        moments = _microseconds(times)
        step = _commonest(np.diff(moments))
        if step >= 27 * DAY and not (step % WEEK == 0 and np.mean(np.diff(moments) == step) > 0.8):
            days, last = days_of_month(times)
            counts = np.unique(times.astype("datetime64[M]").astype(int))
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
        """The period in which each time lies, or to which it is nearest. For one that no period `holds`, the next."""
        if self.unit == "timetable":
            weeks, places = np.divmod(self._unbroken.periods(times), int(WEEK / self.step))
            return np.asarray(weeks * len(self.slots) + np.searchsorted(self.slots, places))
        if self.unit == "part of month":
            days, last = days_of_month(times)
            starts = (
                self.slots[1:] if self.slots[0] == 1 else np.add(self.slots[:-1], 1)
            )  # or they are dated by their ends
            parts = np.searchsorted(starts, np.where(last, MONTH_END, days), "right")
            return np.asarray(times.astype("datetime64[M]").astype(np.int64) * len(self.slots) + parts)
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
        if self.slots:
            rounds, places = periods // len(self.slots), np.take(self.slots, periods % len(self.slots))
            if self.unit == "timetable":
                return self._unbroken.times(rounds * int(WEEK / self.step) + places)
            return _dated(rounds, places)
        counts = self.origin + periods * self.step
        if self.unit == "number":
            return counts.round(9)
        if self.unit == "workday":
            return np.asarray(np.busday_offset(EPOCH, periods), "datetime64[us]")
        if self.unit == "month":
            return _dated(counts, self.day)
        return counts.astype(np.int64).astype("datetime64[us]")

    def holds(self, times: Array) -> Array:
        """Whether each time belongs to a period. A Saturday among working days does not."""
        if self.unit == "workday":
            return np.is_busday(times.astype("datetime64[D]"))
        if self.unit == "timetable":
            return np.isin(self._unbroken.periods(times) % int(WEEK / self.step), self.slots)
        return np.ones(len(times), bool)

    @property
    def per_year(self) -> float:
        """0 if the times are plain numbers."""
        if self.slots:
            return len(self.slots) * (YEAR / WEEK if self.unit == "timetable" else 12)
        return {"number": 0, "microsecond": YEAR, "workday": YEAR / DAY * 5 / 7, "month": 12}[self.unit] / self.step

    @property
    def seasons(self) -> tuple[int, ...]:
        """The periods in a day, a week or month, and a year, where those hold several."""
        cycles: list[float] = [5 if self.unit == "workday" else len(self.slots)]
        if self.unit == "microsecond":
            cycles = [DAY / self.step, WEEK / self.step]
        elif self.unit == "timetable":
            cycles.insert(0, len({slot % (DAY / self.step) for slot in self.slots}))
        return tuple(round(cycle) for cycle in (*(c for c in cycles if c % 1 == 0), self.per_year) if cycle >= 2)

    @property
    def usual_horizon(self) -> int:
        return 13 if self.step == WEEK else min(self.seasons[0], 96) if self.seasons else 3

    @property
    def plural(self) -> str:
        """What its periods are called."""
        names = {
            ("microsecond", HOUR): Text("hours"), ("microsecond", DAY): Text("days"),
            ("microsecond", WEEK): Text("weeks"), ("workday", 1): Text("working days"),
            ("timetable", HOUR): Text("working hours"), ("timetable", DAY): Text("working days"),
            ("month", 1): Text("months"), ("month", 3): Text("quarters"), ("month", 12): Text("years"),
        }  # fmt: skip
        years = self.unit == "number" and self.step == 1 and 1800 <= self.origin <= 2200
        return Text("years") if years else names.get((self.unit, self.step), Text("periods"))

    @property
    def _unbroken(self) -> Self:
        return replace(self, unit="microsecond", slots=())

    def _nearest(self, counts: Array) -> Array:
        return np.floor((counts - self.origin) / self.step + 0.5).astype(np.int64)


def days_of_month(times: Array) -> tuple[Array, Array]:
    """From 1, and whether each is its month's last."""
    days, months = times.astype("datetime64[D]"), times.astype("datetime64[M]")
    return (days - months).astype(int) + 1, (days + 1).astype("datetime64[M]") != months


def _dated(counts: Array, day: Array | int) -> Array:
    """That day of each month since 1970, or the last of a shorter month."""
    months = counts.astype(np.int64).astype("datetime64[M]")
    days = np.minimum(months.astype("datetime64[D]") + (day - 1), (months + 1).astype("datetime64[D]") - 1)
    return np.asarray(days, "datetime64[us]")


def _microseconds(times: Array) -> Array:
    return times.astype("datetime64[us]").astype(np.int64).astype(float)


def _commonest(values: Array) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()])


def _rounded(commonest: float, median: float) -> float:
    """With jitter no gap is common, so a usual length that is near the median one is taken."""
    usual = [60e6 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 240, 360, 720, 1440, 10_080)]
    return commonest if commonest in usual else next((u for u in usual if abs(median / u - 1) < 0.04), commonest)
