"""A forecaster for many short, noisy series, such as the lines of a budget."""

from dataclasses import replace

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Grid, ModelChoice, Panel, Shape, State, Text, View, hookimpl, option, percent
from nnstudio_plugins.models.pooled.corrections import correction, learn
from nnstudio_plugins.models.pooled.outline import YEARS, outline, year_of
from nnstudio_plugins.models.pooled.response import elasticities
from nnstudio_plugins.models.pooled.robust import families, median

LONGEST_SEASON, MOST_INPUTS, MOST_SHOWN = 53, 12, 2000
NETWORK = ModelChoice(id="bp", options={"hidden": [6], "epochs": 25, "decay": 3.0})


class Pooled(sdk.Forecaster):
    id = "pooled"
    title = Text("Many short series")
    summary = Text(
        "A level that resists outliers, with season and growth learned across the series. "
        "For budgets, branches and product lines."
    )
    order = 5

    class Options(sdk.Options):
        network: ModelChoice | None = option(
            NETWORK,
            Text("Correcting network"),
            Text("Learns from the errors of all the series, and is used only if it helps on the latest periods."),
            labels={"": Text("None")},
            advanced=True,
        )
        response: float = option(
            0,
            Text("Assumed response to drivers"),
            Text("The share of a change in all the drivers that a series follows, until its history shows otherwise."),
            ge=0,
            le=2,
        )

    def seconds(self, shape: Shape, ctx: Context) -> float:
        return 0.3 + 1e-5 * shape.rows

    def fit(self, panel: Panel, ctx: Context) -> State:
        ctx.check()
        season, Y = _season(panel), _stacked(panel)
        keys, moving = (
            _keys(panel),
            np.abs(panel.X[:, season:] - panel.X[:, :-season]) > 0.1 * panel.X.std(axis=1)[:, None] + 1e-9,
        )
        # The calendar repeats each season, and is in the seasonal pattern already.
        inputs = np.flatnonzero(moving.sum(axis=(0, 1)) > 0.3 * moving[..., :1].size)[:MOST_INPUTS]
        drivers = _drivers(panel, inputs)[:, : panel.periods].repeat(len(panel.targets), axis=0)
        return {
            "season": season,
            "keys": [list(key) for key in keys],
            "inputs": inputs,
            "elasticities": elasticities(Y, drivers, season, families(keys), self.options.response, ctx),
            "corrections": learn(Y, season, panel.horizon, families(keys), self.options.network, ctx),
        }

    def forecast(self, state: State, panel: Panel) -> Array:
        season, keys, count, targets = state["season"], _keys(panel), len(panel.Y), len(panel.targets)
        drawn = outline(_stacked(panel), season, panel.horizon, families(keys))
        drivers, effects = (
            _drivers(panel, state["inputs"]),
            np.zeros((count, panel.horizon, state["elasticities"].shape[1])),
        )
        past, planned = drivers[:, : panel.periods], drivers[:, panel.periods :].copy()
        for k in range(planned.shape[2]):
            course = outline(past[..., k], season, panel.horizon, families(panel.keys))
            departure = course.units.forward(planned[..., k]) - course.path
            # A plan of nothing at all has no logarithm, but is as large a fall as any.
            departure = np.where(course.units.logged & (planned[..., k] == 0), -np.inf, departure)
            effects[..., k] = np.clip(np.nan_to_num(departure), -3, 3) * ~course.closed[:, None]
            planned[..., k] = np.where(np.isnan(planned[..., k]), course.values(), planned[..., k])
        place = {tuple(key): index for index, key in enumerate(state["keys"])}
        known = np.vstack([state["elasticities"], median(state["elasticities"], 0)])
        moved = np.einsum("shd,sd->sh", effects.repeat(targets, axis=0), known[[place.get(key, -1) for key in keys]])
        values = drawn.values(correction(self, state["corrections"], drawn, season))
        values = values * np.exp(np.clip(moved, -5, 3))
        own = values.reshape(count, targets, -1).transpose(0, 2, 1)
        return np.concatenate([own, planned[..., : len(panel.companions)]], axis=2)

    def backtest(self, state: State, panel: Panel, origins: Array, ctx: Context) -> Array:
        """With no plans for them, companions change nothing."""
        bare = replace(panel, Y=panel.Y[..., : len(panel.targets)], companions=())
        state = state | {"elasticities": state["elasticities"][:, len(panel.companions) :]}
        return super().backtest(state, bare, origins, ctx)

    def memory(self, state: State) -> int:
        return YEARS * year_of(state["season"])

    def views(self, state: State, panel: Panel) -> list[View]:
        season, keys, learned = state["season"], _keys(panel), state["corrections"]
        drawn = outline(_stacked(panel), season, 1, families(keys))
        growth = np.expm1(drawn.growth * (panel.clock.per_year or 1) / year_of(season))
        names = [*panel.companions, *(panel.inputs[k] for k in state["inputs"])]
        header = (
            Text("Series"),
            Text("Growth a year") if panel.clock.per_year else Text("Growth a period"),
            Text("Seasonal range"),
            *(Text("Effect of 10% more “{name}”", name=name) for name in names),
        )
        figures = np.column_stack([growth, np.ptp(drawn.pattern, axis=1), 1.1 ** state["elasticities"] - 1])
        rows = tuple(
            (" / ".join(key) or panel.targets[0], *map(percent, each))
            for key, each in zip(keys[:MOST_SHOWN], figures.tolist(), strict=False)
        )
        parts = (Text("Level, season and growth"), Text("With learned weights"), Text("With the network"))
        used = (True, learned["weights"].any(), learned["network"])
        trials = tuple(
            (part, percent(error), Text("Yes") if kept else Text("No"))
            for part, error, kept in zip(parts, learned["errors"], used, strict=False)
        )
        tried = Grid(Text("What helped on the latest periods"), (Text("Part"), Text("Error"), Text("Used")), trials)
        return [Grid(Text("What it learned of each series"), header, rows, wide=True), *[tried] * bool(trials)]


def _season(panel: Panel) -> int:
    return max((season for season in panel.clock.seasons if season <= LONGEST_SEASON), default=1)


def _stacked(panel: Panel) -> Array:
    """(series * targets, periods): each target is a series of its own."""
    return panel.Y[..., : len(panel.targets)].transpose(0, 2, 1).reshape(-1, panel.periods)


def _keys(panel: Panel) -> tuple[tuple[str, ...], ...]:
    several = len(panel.targets) > 1
    return tuple((*key, *[name] * several) for key in panel.keys for name in panel.targets)


def _drivers(panel: Panel, inputs: Array) -> Array:
    """(series, periods + horizon, companions + inputs), with NaN for what is not planned."""
    companions = np.full((len(panel.Y), panel.periods + panel.horizon, len(panel.companions)), np.nan)
    companions[:, : panel.periods] = panel.Y[..., len(panel.targets) :]
    if panel.plans is not None:
        companions[:, panel.periods :] = panel.plans
    known = panel.X[..., inputs].take(np.arange(companions.shape[1]), axis=1, mode="clip")
    return np.concatenate([companions, known], axis=2)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Pooled]
