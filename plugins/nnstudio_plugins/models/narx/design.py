"""All that turns series into a regression problem, and a regression model's outputs back into forecasts."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array, Context, Panel, State, Text, UserError
from nnstudio.sdk.forms import Form, known_places, mean_of
from nnstudio_plugins.models.narx.response import Response
from nnstudio_plugins.models.narx.rows import Known, Layout

BLOCK_CELLS, FEWEST_CASES = 4_000_000, 1000


@dataclass(frozen=True)
class Design:
    form: Form
    response: Response
    centre: Array  # (series, columns) of what the response leaves
    layout: Layout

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
        # A direct model meets each value from a few origins. More would take longer and teach it little.
        most = min(most, max(3 * len(times), FEWEST_CASES))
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
