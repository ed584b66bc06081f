"""How long it will be until a forecast reaches a limit."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    ACTUALS,
    Analysis,
    Array,
    Figure,
    Figures,
    Grid,
    Label,
    Note,
    Plot,
    Series,
    Study,
    Text,
    View,
    hookimpl,
    option,
    seconds,
)  # fmt: skip
from nnstudio.sdk.clock import DAY, HOUR
from nnstudio.sdk.outlook import Outlook, chosen_outlook, drivers_note, outlooks
from nnstudio.sdk.picking import series_choices, series_option, target_choices, target_option
from nnstudio.sdk.text import key_text

FURTHEST = 1000


class TimeLeft(Analysis):
    id = "time-left"
    title = Text("Time left")
    summary = Text("When the forecast reaches a limit, and the earliest and latest times that its band allows.")
    page = "use"
    tasks = ("forecasting",)
    order = 31
    slots = (ACTUALS,)

    class Options(sdk.Options):
        limit: float | None = option(
            None, Text("Limit"), Text("The value that must not be reached."), labels={"": Text("None")}
        )
        side: Literal["auto", "above", "below"] = option(
            "auto",
            Text("Trouble lies"),
            Text("Automatic goes by where the history began, where it mostly lay, and which way it drifts."),
            labels={"auto": Text("Automatic"), "above": Text("Above it"), "below": Text("Below it")},
        )
        series: str | None = series_option()
        # Not `target`, which follows the other tabs: the limit is meant for this one.
        output: str | None = target_option()

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        return {"series": series_choices(study), "output": target_choices(study)}

    def views(self, study: Study) -> list[View]:
        if self.options.limit is None:
            return [Note(Text("Type the limit above, to see how long it will take to be reached."), "info")]
        tested, length = study.setup.horizon or 1, study.history()[str(study.setup.time)].nunique()
        found = outlooks(study, max(min(2 * length, FURTHEST), tested), self.options.output)
        found = {name: widened(each, tested) for name, each in found.items()}
        seen = chosen_outlook(found, self.options.series)
        side = self.options.side
        above = _trouble_above(found.values(), self.options.limit) if side == "auto" else side == "above"
        counts = self._counts(seen, above)
        views: list[View] = [self._verdict(seen, counts, above), *drivers_note(seen)]
        if counts[0] != 0:
            views.append(_figures(seen, counts))
        views.append(self._plot(seen, counts))
        if len(found) > 1:
            ranked = sorted(
                ((self._counts(each, above), name) for name, each in found.items()), key=lambda pair: pair[0]
            )
            rows = tuple((name, found[name].past[-1], *(_count(found[name], n) for n in own)) for own, name in ranked)
            header = (Text("Series"), Text("Latest value"), Text("Time left"), Text("At least"), Text("At most"))
            views.append(Grid(Text("Every series, the most urgent first"), header, rows, wide=True))
        if counts[0] > tested:
            message = Text(
                "Forecasts were tested up to {span} ahead. Past that, the band is widened in step with the time, "
                "and the trend is taken to go on as it is.",
                span=_count(seen, tested),
            )
            views.append(Note(message, "info"))
        return views

    def _counts(self, seen: Outlook, above: bool) -> tuple[int, int, int]:
        """Periods until the forecast, its band's nearer edge and its further edge reach the limit."""
        limit = self.options.limit
        sign, near, far = (1, seen.upper, seen.lower) if above else (-1, seen.lower, seen.upper)
        if sign * (seen.past[-1] - limit) >= 0:
            return 0, 0, 0
        return _first(sign * (seen.predicted - limit)), _first(sign * (near - limit)), _first(sign * (far - limit))

    def _verdict(self, seen: Outlook, counts: tuple[int, int, int], above: bool) -> Note:
        """Where the limit is not seen to be crossed, it names the side, which may have been guessed wrongly."""
        values = {"name": seen.title, "limit": self.options.limit}
        if counts[0] == 0:
            high = Text("“{name}” is already at or above {limit}.", **values)
            return Note(high if above else Text("“{name}” is already at or below {limit}.", **values), "warning")
        if counts[0] > len(seen.times):
            end = key_text(seen.times[-1])
            rise = Text("“{name}” is not expected to rise to {limit} by {time}.", time=end, **values)
            fall = Text("“{name}” is not expected to fall to {limit} by {time}.", time=end, **values)
            return Note(rise if above else fall, "lead")
        time = key_text(seen.times[counts[0] - 1])
        message = Text(
            "“{name}” is expected to reach {limit} when “{column}” is {time}.", column=seen.time, time=time, **values
        )
        return Note(message, "lead")

    def _plot(self, seen: Outlook, counts: tuple[int, int, int]) -> Plot:
        count = min(max(min(counts[2], 2 * counts[0]) * 6 // 5, 10), len(seen.times))
        x, before = seconds(seen.times[:count]), seconds(seen.past_times[-max(4 * count, 200) :])
        reached = [counts[0] - 1] * (0 < counts[0] <= count)
        series = (
            Series("line", Text("Actual"), before, seen.past[-len(before) :]),
            Series("band", Text("95% band"), x, seen.lower[:count], upper=seen.upper[:count]),
            Series("line", Text("Forecast"), x, seen.predicted[:count]),
            Series("guide", Text("Limit"), np.array([before[0], x[-1]]), np.full(2, self.options.limit)),
            Series("marks", "", x[reached], seen.predicted[reached]),
        )
        return Plot(seen.title, seen.time, seen.target, series, dates=seen.clock.unit != "number", wide=True)


def widened(seen: Outlook, tested: int) -> Outlook:
    """Past the tested steps the usual band grows as a root, but the error of a wrong slope grows in proportion."""
    factor = np.sqrt(np.maximum(np.arange(1, len(seen.times) + 1) / tested, 1))
    more = (seen.upper - seen.predicted) * (factor - 1)
    lower = seen.lower - more
    return replace(seen, upper=seen.upper + more, lower=lower if seen.lower.min() < 0 else np.maximum(lower, 0))


def _trouble_above(series: Iterable[Outlook], limit: float) -> bool:
    """One side for all the series, by a vote: a machine may be past the limit from the start, or while it runs in."""
    votes: list[bool] = []
    for seen in series:
        early, late = seen.past[: len(seen.past) // 2 + 1], seen.past[len(seen.past) // 2 :]
        votes += [np.median(seen.past[:3]) < limit, np.median(seen.past) < limit, np.median(early) < np.median(late)]
    return bool(np.mean(votes) >= 0.5)


def _first(excess: Array) -> int:
    """The first step, from 1, at which it is not negative; one more than there are if it always is."""
    return int(np.append(excess >= 0, True).argmax()) + 1


def _count(seen: Outlook, steps: int) -> Label:
    """A time column of numbers may name its unit in brackets, as “Running time (h)” does."""
    clock, count, unit = seen.clock, min(steps, len(seen.times)), re.search(r"[(（](.+)[)）]", seen.time)
    length, name = float(count), clock.plural
    if clock.unit == "number" and (unit or clock.step != 1):
        length, name = count * clock.step, unit[1] if unit else ""
    elif clock.unit == "microsecond":
        length = count * clock.step
        length, name = (length / DAY, Text("days")) if length >= 3 * DAY else (length / HOUR, Text("hours"))
    values = {"count": length, "unit": name}
    return Text("over {count} {unit}", **values) if steps > count else Text("{count} {unit}", **values)


def _figures(seen: Outlook, counts: tuple[int, int, int]) -> Figures:
    titles = (Text("Time left"), Text("At least"), Text("At most"))
    helps = (
        Text("From the end of the history until the forecast reaches the limit."),
        Text("Until the nearer edge of the 95% band reaches it. Plan by this."),
        Text("Until the whole of the 95% band has passed it."),
    )
    return Figures(tuple(Figure(t, _count(seen, n), help) for t, n, help in zip(titles, counts, helps, strict=True)))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [TimeLeft]
