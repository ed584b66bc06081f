"""One target of one series: its history and its forecast, for tabs that show a forecast in a field's own terms."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.clock import Clock
from nnstudio.sdk.picking import series_names, shown_targets
from nnstudio.sdk.study import Study
from nnstudio.sdk.text import Text, joined
from nnstudio.sdk.views import Note


@dataclass(frozen=True)
class Outlook:
    title: str  # the series or, if there is only one, the target
    target: str
    time: str  # the column
    clock: Clock
    past_times: Array  # of the values that are known, in order
    past: Array
    times: Array
    predicted: Array
    lower: Array
    upper: Array
    guessed: tuple[str, ...]  # the drivers that were not all supplied, and so were forecast first

    def actual(self, periods: Array) -> Array:
        """The values in these periods of the clock; NaN where there is none."""
        known = self.clock.periods(self.past_times)
        places = np.minimum(np.searchsorted(known, periods), len(known) - 1)
        return np.where(known[places] == periods, self.past[places], np.nan)


def outlooks(study: Study, horizon: int | None, target: str | None) -> dict[str, Outlook]:
    """Of every series that is forecast, by its name."""
    assert study.clock
    time, (target,) = str(study.setup.time), shown_targets(study, target)
    given, ahead = study.future(horizon), study.forecast(horizon, fill=True)
    # A column that was mostly blank in training says something by its blanks.
    needed = [seen.name for seen in study.inputs if seen.name in study.drivers and seen.blanks <= 0.5]
    guessed = tuple(name for name in needed if name in given and given[name].isna().any())
    history = study.history().dropna(subset=[time, target]).sort_values(time)
    pasts = dict(iter(history.groupby(series_names(history, study.setup))))
    return {
        str(name): Outlook(
            str(name) or target, target, time, study.clock,
            pasts[name][time].to_numpy(), pasts[name][target].to_numpy(float),
            rows[time].to_numpy(), rows[f"{target}_predicted"].to_numpy(), rows[f"{target}_lower"].to_numpy(),
            rows[f"{target}_upper"].to_numpy(), guessed,
        )
        for name, rows in ahead.groupby(series_names(ahead, study.setup), sort=False)
        if name in pasts
    }  # fmt: skip


def chosen_outlook(found: dict[str, Outlook], series: str | None) -> Outlook:
    return found.get(series or "") or next(iter(found.values()))


def drivers_note(seen: Outlook) -> list[Note]:
    message = Text(
        "Some future values of {names} were not supplied, so they were forecast too. The band does not allow for that.",
        names=joined(seen.guessed),
    )
    return [Note(message, "warning")] * bool(seen.guessed)
