"""Entries at the stations of a line."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnstudio.sdk import Preset, Role, Setup, State, Text, Tidied
from nnstudio.sdk.dropouts import Metered
from nnstudio_plugins.domains.day_ahead.closed import with_closed_hours
from nnstudio_plugins.domains.day_ahead.days import TIME, DayAhead, Hours

if TYPE_CHECKING:
    from pandas import DataFrame

# A holiday matters on a weekday but not on a Sunday, which a straight line cannot say.
NETWORK = {"id": "bp", "options": {"hidden": [8], "epochs": 15, "decay": 3, "direct": True, "max_fail": 0}}


class PassengerFlow(DayAhead, Metered):
    id = "passenger-flow"
    title = Text("Passenger flow")
    summary = Text("Forecast the entries at each station, for the coming hours or days.")
    group = Text("Transport")
    order = 26
    score = "wape"
    total = "sum"
    guide = (
        Text("For a metro or bus operator who plans trains, gates and staff."),
        Text(
            "Give a row for each quarter hour, hour or day, over six weeks or more: a column for each station, or one "
            "of entries and one that names the station. Set the country for its holidays."
        ),
        Text("It cannot foresee a closure, nor a match or a fair unless a column marks it as known in advance."),
    )
    roles = (
        TIME,
        Role(
            "target", Text("Entries"), Text("The passengers in each period: one column, or one for each station."),
            required=True, many=True, headers=("entries", "ridership", "passengers", "boardings", "客流", "进站"),
        ),
        Role(
            "series", Text("Station"), Text("Only if the stations share one column of entries."), kind=None,
            headers=("station", "stop", "车站", "站点", "站名"),
        ),
    )  # fmt: skip
    defaults: ClassVar[Mapping[str, Any]] = {
        **DayAhead.defaults,
        "model": NETWORK,
        "forecast.known": [],  # the other stations' entries are no better known in advance than this one's
    }
    presets = (
        Preset(
            "classic",
            Text("Classic fusion"),
            {"model": "kalman-fusion"},
            Text("A 4-8-1 BP network fuses wavelet-Kalman, like-day Kalman and fits from two neighbouring stations."),
        ),
        Preset("kalman", Text("Plain Kalman filter"), {"model": "kalman"}, Text("Each station's own past alone.")),
    )
    comparison = ("classic", "kalman")

    def tidy(self, frame: DataFrame, setup: Setup, learned: State | None) -> Tidied:
        return with_closed_hours(super().tidy(frame, setup, learned), setup)

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        hours = Hours.simulated(rng, 56)
        crowd, stations = hours.swings(0.08, 6), {}
        places = {
            Text("North Gate entries"): (2600, 0.8),
            Text("Museum entries"): (1500, 0.5),
            Text("Central entries"): (3800, 0.25),
        }
        for place, (name, (size, homes)) in enumerate(places.items()):
            rush = homes * hours.peak(7.6, 1) + (1 - homes) * hours.peak(17.6, 1.3)
            usual = np.where(hours.workday, rush + 0.16 * hours.peak(14, 4.5), 0.33 * hours.peak(14.5, 4))
            running = np.arange(len(crowd)) % 24 >= 5
            # A crowd reaches each station an hour after the one before.
            stations[name] = rng.poisson(size * usual * running * np.exp(np.roll(crowd, place) + hours.swings(0.03, 3)))
        return {"time": hours.times, "target": stations}
