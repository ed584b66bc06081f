"""Times that never come, such as a shop's Sundays and nights. They are no gaps, and must not be forecast."""

from dataclasses import replace

import numpy as np

from nnstudio.sdk import Array, Clock
from nnstudio.sdk.clock import DAY, MONTH_END, WEEK, days_of_month

FEWEST_ROUNDS = 3  # weeks or months in which a time did not come
MOST_PARTS = 6  # of a month
MOST_OPEN = 23.5 / 24  # a few minutes of the day may never have a reading by chance
LEAST_KEPT = 0.7  # of a timetable's periods. In a sparser history, a time may be absent by chance.


def with_timetable(clock: Clock, times: Array) -> Clock:
    """The timetable that the times keep to, or else their plain `clock`."""
    if clock.unit != "microsecond":
        return clock
    times = np.unique(times)
    for found in (_in_month(times), _in_week(clock, times)):
        if found:
            periods = np.unique(found.periods(times))
            if len(periods) >= LEAST_KEPT * (np.ptp(periods) + 1):
                return found
    return clock


def _in_month(times: Array) -> Clock | None:
    """Half months, or the three ten-day parts of a month."""
    days, last = days_of_month(times)
    slots = np.unique(days[~last]).tolist()
    slots += [MONTH_END] * bool((days[last] > max(slots, default=0)).any())
    once_a_day = len(np.unique(times.astype("datetime64[D]"))) == len(times)
    if once_a_day and 2 <= len(slots) <= MOST_PARTS and len(times) >= FEWEST_ROUNDS * len(slots):
        return Clock("part of month", 1, 0, slots=tuple(slots))
    return None


def _in_week(clock: Clock, times: Array) -> Clock | None:
    """The same times of day, on each of the same days of the week."""
    if DAY < clock.step < WEEK and clock.step % DAY == 0:
        clock = replace(clock, step=DAY, origin=clock.origin % DAY)
    if DAY % clock.step:
        return None
    each_day = int(DAY / clock.step)
    days, hours = np.divmod(clock.periods(times), each_day)
    weekdays = np.unique(days % 7) if np.ptp(days) >= 7 * FEWEST_ROUNDS else np.arange(7)
    slots = (weekdays[:, None] * each_day + np.unique(hours)).ravel()
    if len(np.unique(days)) >= 7 and 2 <= len(slots) <= 7 * each_day * MOST_OPEN:
        return replace(clock, unit="timetable", slots=tuple(slots.tolist()))
    return None
