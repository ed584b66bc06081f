"""The coming day hour by hour, or the coming week day by day, beside the like ones before it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    ACTUALS,
    FUTURE,
    Analysis,
    Array,
    Figure,
    Figures,
    Grid,
    Plot,
    Series,
    Study,
    Text,
    View,
    hookimpl,
    option,
    seconds,
    show,
)  # fmt: skip
from nnstudio.sdk.clock import DAY, HOUR
from nnstudio.sdk.outlook import Outlook, chosen_outlook, drivers_note, outlooks
from nnstudio.sdk.picking import series_choices, series_option, target_choices, target_option

if TYPE_CHECKING:
    from nnstudio.sdk import Clock

WEEKS = 3


class LikeDays(Analysis):
    id = "like-days"
    title = Text("Like days")
    summary = Text("The coming day or week, beside the same times of the three weeks before.")
    page = "use"
    tasks = ("forecasting",)
    order = 30
    slots = (FUTURE, ACTUALS)

    class Options(sdk.Options):
        series: str | None = series_option()
        target: str | None = target_option()
        total: Literal["sum", "mean", "energy"] = option(
            "sum",
            Text("Sum up as"),
            Text("A total suits counts, and an average suits prices. Energy turns MW into MWh."),
            labels={"sum": Text("Total"), "mean": Text("Average"), "energy": Text("Electric energy")},
        )

    def applies(self, study: Study) -> bool:
        clock = study.clock
        return bool(clock and clock.unit == "microsecond" and clock.step <= DAY and DAY % clock.step == 0)

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        return {"series": series_choices(study), "target": target_choices(study)}

    def views(self, study: Study) -> list[View]:
        clock = study.clock
        assert clock
        seen = chosen_outlook(outlooks(study, clock.seasons[0], self.options.target), self.options.series)
        week, periods = round(7 * DAY / clock.step), clock.periods(seen.times)
        earlier = np.array([seen.actual(periods - count * week) for count in range(1, WEEKS + 1)])
        titles = [Text("A week before"), Text("Two weeks before"), Text("Three weeks before")]
        x = seconds(seen.times)
        series = (
            Series("band", Text("95% band"), x, seen.lower, upper=seen.upper),
            Series("line", Text("Forecast"), x, seen.predicted),
            *(
                Series("guide", title, x, values, colour=k + 1)
                for k, (title, values) in enumerate(zip(titles, earlier, strict=True))
            ),
        )
        columns = np.vstack([seen.predicted, seen.lower, seen.upper, earlier]).T.tolist()
        rows = tuple((_when(time, clock), *row) for time, row in zip(seen.times, columns, strict=True))
        header = (Text("Time"), Text("Forecast"), Text("Low end"), Text("High end"), *titles)
        title = Text("{name} from {time}", name=seen.title, time=show(seen.times[0]))
        return [
            *drivers_note(seen),
            self._figures(seen, earlier[0], clock),
            Plot(title, seen.time, seen.target, series, dates=True, wide=True),
            Grid(title, header, rows, wide=True),
        ]

    def _figures(self, seen: Outlook, before: Array, clock: Clock) -> Figures:
        values, way = seen.predicted, self.options.total
        title, total = {
            "sum": (Text("Total"), values.sum()),
            "mean": (Text("Average"), values.mean()),
            "energy": (Text("Energy (unit × hours)"), values.sum() * clock.step / HOUR),
        }[way]
        known = ~np.isnan(before)
        change = (values - before)[known].mean() if known.any() else np.nan
        figures = [Figure(title, show(total), Text("Of all the periods that are shown."))]
        for title, place in ((Text("Highest"), values.argmax()), (Text("Lowest"), values.argmin())):
            when = Text("{column} ({phrase})", column=title, phrase=_when(seen.times[place], clock))
            band = Text("Its 95% band is from {low} to {high}.", low=seen.lower[place], high=seen.upper[place])
            figures.append(Figure(when, show(values[place]), band))
        against = Text("The average difference from the same periods a week before.")
        return Figures(
            (*figures, Figure(Text("Against a week before"), "+" * bool(change > 0) + show(change), against))
        )


def _when(time: np.datetime64, clock: Clock) -> str:
    return str(time)[:10] if clock.step == DAY else str(time)[11:16]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [LikeDays]
