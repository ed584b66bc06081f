"""A regression model for each hour of the day, or each phase of any other season."""

from dataclasses import asdict
from typing import Annotated

import numpy as np
from pydantic import Field

from nnstudio import sdk
from nnstudio.sdk import Array, Context, ModelChoice, Panel, Shape, State, Text, UserError, View, hookimpl, option
from nnstudio.sdk.forecaster import bridged
from nnstudio.sdk.forms import Form, pooled, unpooled
from nnstudio.sdk.members import member_unsuitable
from nnstudio.sdk.standardised import any_keeps_rows, fit_standardised, predict_standardised
from nnstudio.sdk.stretches import ManyOrigins, inputs_around, one_ahead_plots, values_around
from nnstudio_plugins.models.each_phase.rows import WEEK, Layout, looked, mended

MOST_PHASES, MOST_ROWS, MOST_INPUTS = 366, 150_000, 60
SHARED_ROWS, ROWS_PER_INPUT = 10_000, 1.5
# The hours of one day are so alike that cross-validation over them would choose almost no penalty.
SHARED = {"id": "ridge", "options": {"penalty": 50}}


class EachPhase(ManyOrigins):
    id = "each-phase"
    title = Text("A model for each hour")
    summary = Text("One model for each hour of the day, day of the week or month of the year, from the rounds before.")
    order = 70
    block = 100

    class Options(sdk.Options):
        model: ModelChoice = option("ridge", Text("Model"), Text("The regression model that each hour gets."))
        shared: ModelChoice = option(
            SHARED, Text("Shared model"), Text("It learns from all the hours first. Not used if days back are typed.")
        )
        rounds: list[Annotated[int, Field(ge=1, le=60)]] = option(
            [],
            Text("Days back"),
            Text("With 1, each model sees only its own hour of yesterday, and the inputs. Empty: as suggested."),
            max_length=60,
        )
        logarithm: bool = option(
            True,
            Text("Predict the logarithm"),
            Text("Suits loads and counts, but not prices that may fall to zero. Never taken of negative values."),
        )

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        if len(shape.inputs) > MOST_INPUTS:
            return Text("A model for each hour takes at most {most} inputs. Leave some out.", most=MOST_INPUTS)
        rows = min(shape.rows, MOST_ROWS) // 24 + 3
        return member_unsuitable(self.options.model, Shape("regression", rows, ("y", *shape.inputs), ("y",)), ctx)

    def fit(self, panel: Panel, ctx: Context) -> State:
        panel, season = pooled(panel), next(iter(panel.clock.seasons), 1)
        self._check(panel, season)
        form = Form.of(panel, self.options.logarithm)
        z = form.forward(panel.Y)
        calendar = [name.startswith(f"{ctx.setup.time} (") for name in panel.inputs]
        rounds = self.options.rounds
        layout = Layout.plain(season, rounds) if rounds else Layout.suggested(panel, season, z, calendar)
        count = min(panel.periods - season, max(MOST_ROWS // len(z), 3 * season))
        # The earliest rows lack a full past, in place of which they get the first week, or round, again.
        places = np.arange(panel.periods - count - layout.reach, panel.periods)
        places = np.where(places < 0, places % max(layout.footing, season), places)
        periods = np.tile(_periods(panel)[-count:], (len(z), 1))
        X, footing = layout.rows(np.nan_to_num(bridged(mended(z, season)))[:, places], panel.X[:, places], periods)
        actual = z[:, -count:, 0]
        aged = np.cumsum(np.cumsum(~np.isnan(z[..., 0]), axis=1) > 0, axis=1)[:, -count:]
        usable = ~np.isnan(actual) & (aged > max(season, min(layout.footing, panel.periods // 3)))
        y = layout.softened(actual - footing)
        state = self._fit(X, y, usable, periods % season, season, ctx)
        errors = np.where(usable, y - self._outputs(state, X, periods), np.nan)
        carry = np.zeros((season, 0)) if rounds else _carry(errors, season)
        return state | {"form": asdict(form), "layout": asdict(layout), "carry": carry}

    def _fit(self, X: Array, y: Array, usable: Array, phases: Array, season: int, ctx: Context) -> State:
        """Unless the rounds are typed, each phase's own model learns only what a model of all the phases leaves."""
        time, series = np.nonzero(usable.T)
        X, y, phases, plain = X[series, time], y[series, time], phases[series, time], bool(self.options.rounds)
        some = np.sort(ctx.rng().permutation(len(y))[: 0 if plain else SHARED_ROWS])
        shared = fit_standardised(self.options.shared, X[some], y[some], ctx.between(0, 0.5))
        left, models = y - predict_standardised(self, shared, X), []
        for phase in range(season):
            ctx.check()
            rows, part = X[phases == phase], ctx.between(0.5, 1).part(phase, season).keeping([])
            enough = plain or len(rows) >= ROWS_PER_INPUT * X.shape[1]
            rows = rows if enough else np.zeros_like(rows)  # which leaves only the phase's mean to learn
            models.append(fit_standardised(self.options.model, rows, left[phases == phase], part))
        low, high = y.min(initial=0), y.max(initial=0)
        return {"shared": shared, "models": models, "limits": [low - (high - low) / 4, high + (high - low) / 4]}

    def forecasts(self, state: State, panel: Panel, origins: Array) -> Array:
        own, layout, horizon = pooled(panel), Layout(**state["layout"]), panel.horizon
        form, season, back = Form(**state["form"]).on(own), layout.season, self.memory(state)
        ahead = -(-horizon // season) * season
        around = values_around(own, origins, back, horizon)
        given = form.forward(around.reshape(len(around), -1, around.shape[3])).reshape(-1, *around.shape[2:])
        z = np.pad(given, [(0, 0), (0, ahead - horizon), (0, 0)], constant_values=np.nan)
        z[:, :back] = bridged(mended(z[:, :back], season))
        lost = np.isnan(z[:, 0, 0])
        z = np.nan_to_num(mended(z, season))
        X = inputs_around(own, origins, back, ahead).reshape(*z.shape[:2], len(own.inputs))
        periods = np.tile(_periods(own)[0] + origins[:, None] + np.arange(-back, ahead), (len(own.Y), 1))
        for start in range(back, back + ahead, season):  # the first time, the latest day too, for its errors
            first, end = start - season * (start == back), start + season
            used = slice(first - layout.reach, end)
            rows, footing = layout.rows(z[:, used], X[:, used], periods[:, first:end])
            y = self._outputs(state, rows, periods[:, first:end])
            if start == back and state["carry"].size:
                errors = layout.softened(given[:, first:start, 0] - footing[:, :season]) - y[:, :season]
                y[:, season:] += _latest(errors, season, 1)[:, 0] @ state["carry"].T
            z[:, start:end, 0] = (footing + layout.hardened(y))[:, -season:]
        z[lost] = np.nan
        values = form.back(z[:, back : back + horizon].reshape(len(own.Y), len(origins), horizon, -1))
        return unpooled(values, len(panel.targets))

    def memory(self, state: State) -> int:
        layout = Layout(**state["layout"])
        return layout.reach + layout.season

    def keeps_rows(self, state: State) -> bool:
        return any_keeps_rows(self, [state["shared"], *state["models"]])

    def views(self, state: State, panel: Panel) -> list[View]:
        back = max(2 * len(state["models"]), 24)
        return one_ahead_plots(panel, back, {self.title: lambda one, origins: self.forecasts(state, one, origins)})

    def _outputs(self, state: State, rows: Array, periods: Array) -> Array:
        phases, values = periods % len(state["models"]), predict_standardised(self, state["shared"], rows)
        for phase in np.unique(phases):
            values[phases == phase] += predict_standardised(self, state["models"][phase], rows[phases == phase])
        return np.clip(values, *state["limits"])

    def _check(self, panel: Panel, season: int) -> None:
        if season > MOST_PHASES:
            raise UserError(
                Text(
                    "A day has {count} periods here: too many for a model each. Use periods of 5 minutes or more.",
                    count=season,
                )
            )
        rounds = max([1, *self.options.rounds]) + 1
        if panel.periods < (fewest := season * max(rounds, WEEK * (WEEK * season in panel.clock.seasons))):
            message = Text(
                "A model for each hour needs {fewest} {periods} to learn from, and there are {count}. Add more.",
                fewest=fewest,
                periods=panel.clock.plural,
                count=panel.periods,
            )
            raise UserError(message)


def _periods(panel: Panel) -> Array:
    return panel.clock.periods(panel.times[:1]) + np.arange(panel.periods)


def _latest(errors: Array, season: int, count: int) -> Array:
    """(cases, count, 4): means of the errors (cases, periods) over four spans, up to each of the last periods."""
    spans = [[0, max(season // parts, 1)] for parts in (season, 8, 3, 1)]
    return np.concatenate(looked(np.nan_to_num(errors)[..., None], spans, count), axis=2)


def _carry(errors: Array, season: int) -> Array:
    """(season, 4): how much of the latest errors lasts to each step ahead. The models themselves see nothing so new."""
    padded = np.pad(errors, [(0, 0), (season, 0)])
    latest, shares = _latest(padded, season, errors.shape[1]), []
    for step in range(1, season + 1):
        known = ~np.isnan(errors[:, step:])
        X, y = latest[:, :-step][known], errors[:, step:][known]
        products = X.T @ X
        caution = season / max(len(y), 1) * np.diag(products) + 1e-12
        shares.append(np.linalg.solve(products + np.diag(caution), X.T @ y))
    return np.array(shares)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [EachPhase]
