"""All that turns series into a regression problem, and a regression model's outputs back into forecasts."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from nnstudio.sdk import Array, Context, Panel, State, Text, UserError
from nnstudio.sdk.forecaster import Lagging
from nnstudio.sdk.forms import Form, known_places, mean_of
from nnstudio_plugins.models.narx.response import Response, trending
from nnstudio_plugins.models.narx.rows import Known, Layout
from nnstudio_plugins.models.narx.suggest import checked, stepwise, typed_lags

BLOCK_CELLS = 4_000_000
LONGEST_SUGGESTED = 400


@dataclass(frozen=True)
class Design:
    form: Form
    response: Response
    centre: Array  # (series, columns) of what the response leaves
    layout: Layout

    @classmethod
    def of(cls, panel: Panel, options: Lagging, ctx: Context) -> Self:
        """`options` say which form and strategy. Lags that the user typed make a plain NARX, with no response."""
        logs, typed = (
            options.form in ("log", "growth"),
            typed_lags(options.input_lags, (*panel.companions, *panel.inputs)),
        )
        form = Form.of(panel, logs, insist=True)
        z, plain = form.forward(panel.Y), bool(options.lags or typed)
        response = Response.none(panel) if plain else Response.of(panel, z, logs, ctx)
        steps = panel.horizon if options.strategy == "direct" else 1
        anchor = (
            0
            if options.form in ("level", "log")
            else 1
            if steps == 1 or plain
            else min([*panel.seasons, 7, panel.periods // 3 + 1])
        )
        layout = Layout([], [], _input_lags(panel, typed, response, anchor, steps, plain), anchor, steps, not plain)
        design = cls(form, response, mean_of(z - response(panel)), layout)
        lags, means = _own_lags(panel, design, checked(options.lags, 1), typed, ctx)
        return replace(design, layout=replace(layout, lags=lags, means=means))

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Form(**state["form"]), Response(**state["response"]), state["centre"], Layout(**state["layout"]))

    @property
    def memory(self) -> int:
        return (
            self.layout.length + max([0, *self.response.lag.tolist(), *(lag for _, lag, _ in self.layout.inputs)]) + 1
        )

    def known(self, panel: Panel) -> Known:
        response = self.response(panel)
        rest = self.form.on(panel).forward(panel.Y) - response[:, : panel.periods]
        places = known_places(self.form.keys, panel)
        first = mean_of(np.where(np.cumsum(~np.isnan(rest), axis=1) == 1, rest, np.nan))
        centre = np.where((places < 0)[:, None] | np.isnan(self.centre[places]), first, self.centre[places])[:, None]
        return Known(rest - centre, response + centre, panel.X)

    def examples(self, panel: Panel, most: int, ctx: Context) -> tuple[Array, Array]:
        """Inputs and outputs, in time order: every case, or `most` of them with the later ones likelier."""
        known, layout, count, rng = self.known(panel), self.layout, len(panel.targets), ctx.rng()
        present = ~np.isnan(known.rest[..., :count]).any(axis=2)
        age = np.cumsum(np.cumsum(present, axis=1) > 0, axis=1) - 1
        series, times = np.nonzero(present & (age >= max(min(layout.length, age.max() // 3), 1)))
        repeats = min(layout.steps, max(most // max(len(times), 1), 1))
        steps = (
            rng.integers(layout.steps, size=(len(times), 1)) + np.arange(repeats) * layout.steps // repeats
        ) % layout.steps + 1
        series, times, steps = series.repeat(repeats), times.repeat(repeats), steps.ravel()
        cases = np.flatnonzero(age[series, times] >= steps)
        if len(cases) > most:
            weights = 0.3 + times[cases] / panel.periods
            cases = rng.choice(cases, most, replace=False, p=weights / weights.sum())
        if len(cases) < 2:
            raise UserError(Text("The history has too few values in a row to learn from. Add more, or fill its gaps."))
        cases = cases[np.argsort(times[cases], kind="stable")]
        X, Y = [], []
        for block in np.array_split(cases, len(cases) * layout.length * known.rest.shape[2] // BLOCK_CELLS + 1):
            ctx.check()
            origins = times[block] - steps[block] + 1
            windows = known.windows(series[block], origins, layout.length)
            rows, anchors = layout.rows(known, windows, series[block], origins, steps[block], count)
            X.append(rows)
            Y.append(np.nan_to_num(known.rest[series[block], times[block]] - anchors))
        return np.concatenate(X), np.concatenate(Y)

    def forecasts(self, panel: Panel, origins: Array, predict: Callable[[Array], Array], ctx: Context | None) -> Array:
        """(series, origins, horizon, columns). A horizon beyond the model's steps is reached by feeding them back."""
        known, layout, count, form = self.known(panel), self.layout, len(panel.targets), self.form.on(panel)
        ahead = np.minimum(origins[:, None] + np.arange(panel.horizon), known.X.shape[1] - 1)
        response = known.response[:, ahead]
        rest: Array = np.full(response.shape, np.nan)
        if panel.plans is not None:
            planned = np.concatenate([np.full((*panel.plans.shape[:2], count), np.nan), panel.plans], axis=2)
            rest = form.forward(planned)[:, None] - response
        flat = rest.reshape(-1, *rest.shape[2:])
        size = len(flat) * (layout.length * layout.steps + panel.horizon) * rest.shape[3]
        for block in np.array_split(np.arange(len(flat)), min(size // BLOCK_CELLS + 1, len(flat))):
            series, starts = block // len(origins), origins[block % len(origins)]
            path = np.concatenate([known.windows(series, starts, layout.length), flat[block]], axis=1)
            for done in range(0, panel.horizon, layout.steps):
                if ctx:
                    ctx.check()
                steps, now = np.arange(1, min(layout.steps, panel.horizon - done) + 1), layout.length + done
                each = np.arange(len(block)).repeat(len(steps))
                windows = path[each, done:now]
                X, anchors = layout.rows(
                    known, windows, series[each], starts[each] + done, np.tile(steps, len(block)), count
                )
                values, given = (
                    (predict(X) + anchors).reshape(len(block), len(steps), -1),
                    path[:, now : now + len(steps)],
                )
                given[:] = np.where(np.isnan(given), values, given)
            flat[block] = path[:, layout.length :]
        return form.back(flat.reshape(rest.shape) + response)


def _input_lags(
    panel: Panel, typed: dict[str, list[int]], response: Response, anchor: int, steps: int, plain: bool
) -> list[list[int]]:
    drifts, rows, found = trending(panel), panel.shape.rows, []
    for index, name in enumerate(panel.inputs):
        suggested = {0, *response.lag[response.column == index].tolist()}
        if not plain and rows < 20 * len(panel.inputs):
            continue  # with so few rows, the response is all that can be learned of the inputs
        found += [[index, lag, int(bool(anchor and drifts[index]))] for lag in typed.get(name, sorted(suggested))]
        # From the origin, what the response missed has changed by as much as the input has.
        if not plain and not drifts[index] and index in response.column and max(suggested) < steps:
            found.append([index, 0, 1])
    return found


def _own_lags(
    panel: Panel, design: Design, lags: list[int], typed: dict[str, list[int]], ctx: Context
) -> tuple[list[list[int]], list[list[int]]]:
    count, names, seasons = len(panel.targets), (*panel.targets, *panel.companions), panel.seasons
    longest = min(panel.periods // 2, LONGEST_SUGGESTED)

    def entry(column: int, lag: int) -> list[int]:
        return [column, lag, max((m for m in seasons if lag % m == 0), default=0) * (design.layout.steps > 1)]

    if any(0 in typed.get(name, ()) and len(typed[name]) == 1 for name in panel.companions):
        raise UserError(Text("An input that is not known in advance cannot have lag 0. Give it lags from 1."))
    if max(lags, default=0) >= panel.periods - 2:
        message = Text(
            "A lag of {lag} needs a longer history than the {count} periods left to learn from.",
            lag=max(lags),
            count=panel.periods,
        )
        raise UserError(message)
    if lags:
        own = [lags if k < count else [lag for lag in typed.get(name, lags) if lag] for k, name in enumerate(names)]
        return [entry(column, lag) for column, each in enumerate(own) for lag in each], []
    tried = sorted({1, 2, 3, 4, 5, 6, *(lag for m in seasons for lag in (m - 1, m, m + 1, 2 * m))} - {0})
    given = [entry(k, lag) for k, name in enumerate(names) for lag in typed.get(name, [1] * (k < count)) if lag]
    others = [entry(k, lag) for k, name in enumerate(names) if name not in typed for lag in tried if lag <= longest]
    entries = given + [each for each in others if each not in given]
    spans = sorted({span for m in (*seasons[:2], 4) for span in (m, 4 * m) if span <= longest})
    means = [[column, span] for column in range(count) for span in spans]
    trial = replace(design, layout=replace(design.layout, lags=entries, means=means))
    X, Y = trial.examples(panel, 20_000, ctx)
    rest = range(len(entries) + len(means), X.shape[1]) if len(X) > 10 * X.shape[1] else ()
    chosen = set(stepwise(X, Y[:, :count], [*range(len(given)), *rest], ctx, most=12))
    return [e for k, e in enumerate(entries) if k in chosen], [
        m for k, m in enumerate(means, len(entries)) if k in chosen
    ]
