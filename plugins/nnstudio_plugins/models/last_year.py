"""The way most budgets are made, and so the forecast to beat."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Panel, Shape, State, Text, hookimpl, option
from nnstudio.sdk.forecaster import bridged

USUAL_GROWTH = 5.0


class LastYear(sdk.Forecaster):
    id = "last-year"
    title = Text("Last year plus growth")
    summary = Text("The same period of the year before, raised by a fixed percentage.")
    order = 90

    class Options(sdk.Options):
        growth: float | None = option(
            None,
            Text("Growth (% a year)"),
            Text("Empty: the usual growth that the project states, or else 5."),
            gt=-100,
            le=1000,
        )

    def seconds(self, shape: Shape, ctx: Context) -> float:
        return 0.01

    def fit(self, panel: Panel, ctx: Context) -> State:
        ctx.check()
        growth = self.options.growth
        return {"growth": ctx.setup.domain.get("growth", USUAL_GROWTH) if growth is None else growth}

    def forecast(self, state: State, panel: Panel) -> Array:
        """A period with no value is taken from the year before that or, failing all, from its neighbours."""
        year, factor = max(round(panel.clock.per_year), 1), 1 + state["growth"] / 100
        years = -(-panel.periods // year)
        Y = np.pad(panel.Y, ((0, 0), (years * year - panel.periods, 0), (0, 0)), constant_values=np.nan)
        last = Y[:, :year]
        for start in range(year, years * year, year):
            last = np.where(np.isnan(Y[:, start : start + year]), last * factor, Y[:, start : start + year])
        steps = np.arange(panel.horizon)
        return bridged(last)[:, steps % year] * (factor ** (1 + steps // year))[:, None]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [LastYear]
