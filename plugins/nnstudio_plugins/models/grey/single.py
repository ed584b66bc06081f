"""GM(1,1), and what the other grey models take from it."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Panel, Shape, State, Text, View, option
from nnstudio.sdk.forms import mean_of
from nnstudio.sdk.stretches import ManyOrigins, values_around
from nnstudio_plugins.models.grey.curve import FEWEST_VALUES, Stretch, curve
from nnstudio_plugins.models.grey.report import report

WINDOWS = (40, 24, 16, 12, 8, 6)
TRIAL_ORIGINS, TRIAL_SERIES = 40, 50


class Grey(ManyOrigins):
    id = "gm11"
    title = Text("Grey model GM(1,1)")
    summary = Text("Carries on the steady growth or decline of a short series, such as ten yearly totals.")
    order = 70
    uses_inputs: ClassVar[bool] = False

    class Options(sdk.Options):
        window: int | None = option(
            None,
            Text("Latest values used"),
            Text("The curve is fitted to this many. Empty: the number, up to 40, that forecast the history best."),
            ge=FEWEST_VALUES,
            le=100,
        )
        shift: Literal["nonpositive", "ratio"] = option(
            "nonpositive",
            Text("Add a constant"),
            Text("The least constant that passes the class-ratio test is added for fitting, and then taken off again."),
            labels={"nonpositive": Text("If a value is zero or negative"), "ratio": Text("If the ratio test fails")},
            advanced=True,
        )

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        if shape.horizon <= (most := max(self.options.window or 0, *WINDOWS)):
            return None
        return Text(
            "{model} is for short series, and looks at most {most} periods ahead. "
            "Shorten the horizon, or use the Kalman filter.",
            model=self.title,
            most=most,
        )

    def seconds(self, shape: Shape, ctx: Context) -> float:
        return 0.05

    def fit(self, panel: Panel, ctx: Context) -> State:
        return self.with_window({}, panel, ctx)

    def forecasts(self, state: State, panel: Panel, origins: Array) -> Array:
        return self.paths(state, panel, origins)[..., state["window"] :].swapaxes(2, 3)

    def memory(self, state: State) -> int:
        return int(state["window"])

    def paths(self, state: State, panel: Panel, origins: Array) -> Array:
        """(series, origins, targets + companions, window + horizon): the fit, then the forecast."""
        return self.curves(state, panel, origins)[1]

    def curves(self, state: State, panel: Panel, origins: Array) -> tuple[Stretch, Array]:
        """The stretches before the origins, and GM(1,1)'s paths. The user's plans take the place of its forecasts."""
        values = values_around(panel, origins, window := state["window"], panel.horizon).swapaxes(2, 3)
        stretch = Stretch.of(values[..., :window], self.options.shift == "ratio")
        values[..., :window] = np.nan
        return stretch, np.where(np.isnan(values), curve(stretch, panel.horizon), values)

    def with_window(self, state: State, panel: Panel, ctx: Context) -> State:
        """Each length is tried on the later half of the history. A shorter one must be clearly better."""
        ctx.check()
        if self.options.window or panel.periods // 2 < WINDOWS[-1]:
            return state | {"window": self.options.window or WINDOWS[0]}
        some = slice(None, None, len(panel.Y) // TRIAL_SERIES + 1)
        panel = replace(panel, Y=panel.Y[some], X=panel.X[some], keys=panel.keys[some])
        origins = panel.origins(panel.periods // 2, TRIAL_ORIGINS)
        outcomes, size = panel.outcomes(origins), mean_of(np.abs(panel.Y[..., : len(panel.targets)])) + 1e-300
        best, least = WINDOWS[0], np.inf
        for window in WINDOWS:
            errors = np.abs(self.backtest(state | {"window": window}, panel, origins, ctx) - outcomes)
            if (error := np.nansum(errors / size[:, None, None])) < 0.95 * least:
                best, least = window, error
        return state | {"window": best}

    def views(self, state: State, panel: Panel) -> list[View]:
        now = np.array([panel.periods])
        with np.errstate(all="ignore"):
            stretch, curves = self.curves(state, panel, now)
            return report(panel, stretch, curves[:, 0])
