"""GM(1,N): x + a z = the sum of b times each driver's running total."""

import numpy as np

from nnstudio.sdk import Array, Context, Grid, Note, Panel, State, Text, UserError, View, option
from nnstudio.sdk.forms import mean_of
from nnstudio.sdk.stretches import MOST_LISTED, inputs_around, named_series
from nnstudio_plugins.models.grey.curve import Stretch
from nnstudio_plugins.models.grey.report import report
from nnstudio_plugins.models.grey.single import WINDOWS, Grey

SPARE_VALUES = 3  # beyond the number of coefficients
LOWEST_DEVELOPMENT = -0.3  # below it, the equation multiplies its own errors by more than a third each period
UNFIT = Text(
    "A series with too few values for these drivers, or whose equation would run away (a below -0.3), "
    "is forecast by GM(1,1) instead. It has no coefficients here."
)


class GreyDriven(Grey):
    id = "gm1n"
    title = Text("Grey model GM(1,N)")
    summary = Text("Forecasts a short series from the few inputs that move most like it.")
    order = 71
    uses_inputs = True

    class Options(Grey.Options):
        drivers: int = option(
            2,
            Text("Most drivers"),
            Text("This many inputs are used: those with the highest grey relational grade."),
            ge=1,
            le=20,
        )

    def fit(self, panel: Panel, ctx: Context) -> State:
        ctx.check()
        grades = relational_grades(panel, self.options.window or WINDOWS[0])
        usable = np.count_nonzero(~np.isnan(grades[0]))
        if not usable:
            message = Text(
                "GM(1,N) needs an input that changes and stays above zero, such as a population. "
                "Add one, raise one with zeros or negative values by a constant, or use GM(1,1)."
            )
            raise UserError(message)
        room = max(min(self.options.window or WINDOWS[0], panel.periods) - SPARE_VALUES - 1, 1)
        drivers = np.argsort(-grades, axis=1, kind="stable")[:, : min(self.options.drivers, usable, room)]
        return self.with_window({"drivers": drivers, "grades": grades}, panel, ctx)

    def paths(self, state: State, panel: Panel, origins: Array) -> Array:
        return self._solved(state, panel, origins)[1]

    def _solved(self, state: State, panel: Panel, origins: Array) -> tuple[Stretch, Array, Array]:
        """The stretches, the paths, and each target's (a, b, b, ...), which is NaN where GM(1,1) stands in."""
        (stretch, paths), count = self.curves(state, panel, origins), len(panel.targets)
        drivers = driver_paths(stretch, paths, panel, origins)[:, :, state["drivers"]]
        own = Stretch(*(each[:, :, :count] for each in (stretch.values, stretch.inside, stretch.shift)))
        totals = (drivers * (np.arange(drivers.shape[-1]) >= own.start)[..., None, :]).cumsum(axis=-1)
        law = coefficients(own, np.nan_to_num(totals))
        sound = (own.count > law.shape[-1] + SPARE_VALUES - 1) & (law[..., :1] > LOWEST_DEVELOPMENT)
        law = np.where(sound & ~np.isnan(totals[..., -1]).any(axis=-1, keepdims=True), law, np.nan)
        paths[:, :, :count] = np.where(np.isnan(law[..., :1]), paths[:, :, :count], response(own, totals, law))
        return stretch, paths, law

    def views(self, state: State, panel: Panel) -> list[View]:
        names, rows = (*panel.companions, *panel.inputs), []
        with np.errstate(all="ignore"):
            stretch, paths, laws = self._solved(state, panel, np.array([panel.periods]))
            views = report(panel, stretch, paths[:, 0, :, : state["window"]], with_law=False)
        for series, target, name in named_series(panel)[:MOST_LISTED]:
            a, *bs = laws[series, 0, target].tolist()
            for driver, b in zip(state["drivers"][target], bs, strict=True):
                rows.append((name, names[driver], float(state["grades"][target, driver]), b, a))
        header = (
            Text("Series"),
            Text("Driver"),
            Text("Relational grade"),
            Text("Coefficient b"),
            Text("Development a"),
        )
        unfit = [Note(UNFIT, "warning")] * any(np.isnan(row[-1]) for row in rows)
        return [*unfit, *views, Grid(Text("Drivers"), header, tuple(rows))]


def driver_paths(stretch: Stretch, curves: Array, panel: Panel, origins: Array) -> Array:
    """(series, origins, companions + inputs, window + horizon). Where a companion is not known, its curve serves."""
    count, window = len(panel.targets), stretch.values.shape[-1]
    companions = curves[:, :, count:].copy()
    np.copyto(companions[..., :window], stretch.actual[:, :, count:], where=stretch.inside[:, :, count:])
    return np.concatenate([companions, inputs_around(panel, origins, window, panel.horizon).swapaxes(2, 3)], axis=2)


def relational_grades(panel: Panel, window: int) -> Array:
    """(targets, companions + inputs) Deng's grades, of series over their means; NaN for what cannot be a driver."""
    count = len(panel.targets)
    values = np.concatenate([panel.Y, panel.X], axis=2)[:, -window:]
    values = np.where(np.isnan(values[..., :count]).all(axis=2, keepdims=True), np.nan, values)
    usable = ~(values <= 0).any(axis=(0, 1)) & (np.fmax.reduce(values, 1) > np.fmin.reduce(values, 1)).any(axis=0)
    relative = (values / (mean_of(np.abs(values))[:, None] + 1e-300)).reshape(-1, values.shape[2])
    drivers, grades = np.where(usable, relative, np.nan)[:, count:], []
    for target in relative.T[:count]:
        gaps = np.abs(drivers - target[:, None])
        least, half = np.fmin.reduce(gaps, None, initial=np.inf), np.fmax.reduce(gaps, None, initial=1e-300) / 2
        grades.append(np.nan_to_num(mean_of((least + half) / (gaps + half), axis=0)))
    return np.where(usable[count:], grades, np.nan)


def coefficients(stretch: Stretch, totals: Array) -> Array:
    """(..., 1 + drivers) by least squares, from the drivers' running totals (..., drivers, periods or more)."""
    columns = np.concatenate([-stretch.background[..., None, :], totals[..., : stretch.values.shape[-1]]], axis=-2)
    columns = columns * stretch.later[..., None, :]
    sizes = np.abs(columns).max(axis=-1, keepdims=True) + 1e-300  # their units may differ by many powers of ten
    return (np.linalg.pinv((columns / sizes).mT, 1e-10) @ stretch.values[..., None] / sizes)[..., 0]


def response(stretch: Stretch, totals: Array, law: Array) -> Array:
    """The equation solved period by period from the first value, in the user's units.

    The closed form that textbooks print treats the drivers' totals as constants, and is far off for a growing series.
    """
    a, push = law[..., 0], np.einsum("...d,...dk->k...", law[..., 1:], totals)
    start, first = stretch.start[..., 0], np.take_along_axis(stretch.values, stretch.start, axis=-1)[..., 0]
    total, values = first, []
    for k in range(len(push)):
        values.append(np.where(k > start, (push[k] - a * total) / (1 + a / 2), first))
        total = total + values[-1] * (k > start)
    return np.stack(values, axis=-1) - stretch.shift
