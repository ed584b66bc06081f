"""Two stages: each driver is forecast from its own latest values, and the outcome from the drivers."""

from dataclasses import asdict, replace
from typing import Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, ModelChoice, Panel, Shape, State, Text, View, hookimpl, option
from nnstudio.sdk.forecaster import bridged
from nnstudio.sdk.forms import Form, mean_of
from nnstudio.sdk.standardised import any_keeps_rows, fit_standardised, predict_standardised
from nnstudio.sdk.stretches import ManyOrigins, inputs_around, one_ahead_plots, values_around

PACE_PERIODS, PACE_FADING = 16, 0.7
MOST_COLUMNS, MOST_ROWS = 100, 5000
# Cross-validation on a dozen years picks a penalty mostly by chance. A fixed one fades as the rows grow.
CAUTIOUS = {"id": "ridge", "options": {"penalty": 10}}


class DriversFirst(ManyOrigins):
    id = "drivers-first"
    title = Text("Drivers first")
    summary = Text(
        "Forecasts each driver that you do not supply, then the outcome from them. It is tested that way too."
    )
    order = 69

    class Options(sdk.Options):
        driver_model: ModelChoice = option(
            CAUTIOUS, Text("Model of each driver"), Text("It forecasts an input that is not known in advance.")
        )
        model: ModelChoice = option(
            CAUTIOUS, Text("Model of the outcome"), Text("It goes from the drivers of a period to its target.")
        )
        lags: int = option(
            3, Text("Latest values used"), Text("How many of its own values a driver is forecast from."), ge=1, le=12
        )
        form: Literal["growth", "level"] = option(
            "growth",
            Text("Predict the"),
            Text("Growth is measured from the recent pace, so a trend goes on past the range that was seen."),
            labels={"growth": Text("Growth rate"), "level": Text("Value itself")},
        )

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        if len(shape.inputs) + len(shape.outputs) <= MOST_COLUMNS:
            return None
        return Text("Drivers first takes at most {most} inputs and targets. Leave some out.", most=MOST_COLUMNS)

    def fit(self, panel: Panel, ctx: Context) -> State:
        # Growth is taken over any season, which leaves nothing for the calendar's columns to say.
        known = [k for k, name in enumerate(panel.inputs) if not name.startswith(f"{ctx.setup.time} (")]
        whole = _with_inputs(panel, known)
        form, targets = Form.of(whole, self.options.form == "growth"), len(panel.targets)
        span = _span(form.forward(whole.Y)[..., :targets], panel.seasons)
        origins = np.arange(span + 1, panel.periods)[-max(MOST_ROWS // len(panel.Y), 1) :]
        changes = self._changes(form.forward(whole.Y), span)
        past = values_around(replace(whole, Y=changes), origins, PACE_PERIODS)
        pace, models = self._pace(past), []
        latest, now = past - pace[:, :, None], changes[:, origins] - pace
        for column in range(targets + len(panel.companions)):
            ctx.check()
            rows = self._rows(latest, now, column, targets)
            time, series = np.nonzero(~np.isnan(now[..., column]).T)
            X, y = rows[series, time], now[series, time, column]
            X = np.where(np.isnan(X), np.nan_to_num(mean_of(X, axis=0)), X)
            choice = self.options.model if column < targets else self.options.driver_model
            part = ctx.part(column, targets + len(panel.companions))
            models.append(fit_standardised(choice, X, y, part if column < targets else part.keeping([])))
        # Fed its own forecasts, a model can run away. No step may go far beyond those that were seen.
        low, high = (np.nan_to_num(end.reduce(now, axis=(0, 1))) for end in (np.fmin, np.fmax))
        limits = np.array([2 * low - high, 2 * high - low])
        return {"form": asdict(form), "span": span, "known": known, "models": models, "limits": limits}

    def forecasts(self, state: State, panel: Panel, origins: Array) -> Array:
        span, back, targets, width = state["span"], self.memory(state), len(panel.targets), panel.Y.shape[2]
        form = Form(**state["form"]).on(_with_inputs(panel, state["known"]))
        inputs = inputs_around(panel, origins, back, panel.horizon)[..., state["known"]]
        values = np.concatenate([values_around(panel, origins, back, panel.horizon), inputs], axis=3)
        z = form.forward(values.reshape(len(values), -1, values.shape[3])).reshape(-1, *values.shape[2:])
        pace = self._pace(self._changes(z[:, :back], span)[:, span:])
        begun = np.logical_or.accumulate(~np.isnan(z[:, :back]), axis=1)
        held = bridged(z[:, :back])
        for period in range(back, back + panel.horizon):
            past = np.concatenate([np.where(begun, held, np.nan), z[:, back:period]], axis=1)
            latest = self._changes(past, span)[:, -self.options.lags :] - pace[:, None]
            before = held[:, period - span] if period - span < back else z[:, period - span]
            base = pace + before * (self.options.form == "growth")
            planned = ~np.isnan(z[:, period, targets:width]).all(axis=1)  # a plan may well break with the past
            for column in reversed(range(width)):  # the targets come last
                rows = self._rows(latest, z[:, period] - base, column, targets)
                made = predict_standardised(self, state["models"][column], rows)
                made = base[:, column] + np.where(
                    planned & (column < targets), made, np.clip(made, *state["limits"][:, column])
                )
                z[:, period, column] = np.where(np.isnan(z[:, period, column]), made, z[:, period, column])
        return form.back(z[:, back:].reshape(len(values), len(origins), panel.horizon, -1))[..., :width]

    def memory(self, state: State) -> int:
        return PACE_PERIODS + int(state["span"])

    def keeps_rows(self, state: State) -> bool:
        return any_keeps_rows(self, state["models"])

    def views(self, state: State, panel: Panel) -> list[View]:
        return one_ahead_plots(panel, 40, {self.title: lambda one, origins: self.forecasts(state, one, origins)})

    def _changes(self, z: Array, span: int) -> Array:
        """Like `z` (cases, periods, columns): what the models learn."""
        if self.options.form == "level":
            return z
        return np.concatenate([np.full_like(z[:, :span], np.nan), z[:, span:] - z[:, :-span]], axis=1)

    def _pace(self, past: Array) -> Array:
        """(..., columns) from (..., periods, columns): the mean growth, of which the latest counts for most."""
        weights = ~np.isnan(past) * PACE_FADING ** np.arange(past.shape[-2])[::-1, None]
        pace = np.nansum(past * weights, axis=-2) / np.maximum(weights.sum(axis=-2), 1e-300)
        return np.asarray(pace * (self.options.form == "growth"))

    def _rows(self, latest: Array, now: Array, column: int, targets: int) -> Array:
        own = latest[..., -self.options.lags :, column]
        if column >= targets or now.shape[-1] == targets:
            return own
        return now[..., targets:] if self.options.form == "level" else np.concatenate([own, now[..., targets:]], -1)


def _span(z: Array, seasons: tuple[int, ...]) -> int:
    """The shortest season if it explains much of a target's changes, and else 1: many statistics come adjusted."""
    if not seasons or (rounds := (z.shape[1] - 1) // seasons[0]) < 2:
        return 1
    changes = np.diff(z, axis=1)[:, -rounds * seasons[0] :]
    changes = np.nan_to_num(changes - mean_of(changes)[:, None]).reshape(len(z), rounds, seasons[0], -1)
    pattern, whole = (changes.mean(axis=1) ** 2).mean(axis=(0, 1)), (changes**2).mean(axis=(0, 1, 2))
    return seasons[0] if (pattern > (0.3 + 0.7 / rounds) * whole).any() else 1


def _with_inputs(panel: Panel, known: list[int]) -> Panel:
    return replace(panel, Y=np.concatenate([panel.Y, panel.X[:, : panel.periods, known]], axis=2))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [DriversFirst]
