"""Grey-BP: GM(1,1) gives the trend, and a network that is fed its fit learns by how much it misses."""

from functools import partial

import numpy as np

from nnstudio.sdk import (
    Array,
    Context,
    Dataset,
    Diagram,
    ModelChoice,
    Note,
    Panel,
    Shape,
    State,
    Text,
    View,
    option,
)  # fmt: skip
from nnstudio.sdk.forms import mean_of
from nnstudio.sdk.members import fit_member, member_model, member_unsuitable, predict_member
from nnstudio.sdk.stretches import one_ahead_plots
from nnstudio_plugins.models.grey.curve import FEWEST_VALUES
from nnstudio_plugins.models.grey.driven import driver_paths
from nnstudio_plugins.models.grey.single import Grey

MOST_ROWS, FEWEST_ROWS, ORIGINS_PER_DRIVER = 2000, 3, 5
OWN_INPUTS = (Text("Grey forecast"), Text("Latest error of the fit"), Text("Error before that"), Text("Periods ahead"))
OUTPUTS = (Text("Correction"),)
UNTRAINED = Text("The history is too short to train the network, so these are the forecasts of GM(1,1) alone.")


class GreyNetwork(Grey):
    id = "grey-bp"
    title = Text("Grey-BP network")
    summary = Text("GM(1,1) gives the trend of a short series, and a small network corrects it from the inputs.")
    order = 72
    uses_inputs = True

    class Options(Grey.Options):
        network: ModelChoice = option(
            {"id": "bp", "options": {"hidden": [3], "trainer": "br", "epochs": 60, "direct": True}},
            Text("Network"),
            Text("The model that learns the grey forecasts' errors."),
        )
        drivers: int = option(
            4,
            Text("Most drivers"),
            Text("The network also gets up to this many inputs: those whose changes go best with the errors."),
            ge=0,
            le=20,
        )

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        return super().unsuitable(shape, ctx) or member_unsuitable(self.options.network, self._planned(shape), ctx)

    def seconds(self, shape: Shape, ctx: Context) -> float:
        return 0.1 + float(ctx.create(self.options.network).seconds(self._planned(shape), ctx) or 0)

    def fit(self, panel: Panel, ctx: Context) -> State:
        """It learns from real forecasts, made from earlier origins: a curve's errors on its own values are smaller."""
        state = Grey(window=self.options.window, shift=self.options.shift).fit(panel, ctx)
        most = max(MOST_ROWS // (len(panel.Y) * len(panel.targets) * panel.horizon), 8)
        origins = panel.origins(min(FEWEST_VALUES, panel.periods - 1), most)
        with np.errstate(all="ignore"):
            paths, size, X = self._rows(state, panel, origins)
            y = (panel.outcomes(origins).swapaxes(2, 3) - paths[:, :, : len(panel.targets), state["window"] :]) / size
        usable = np.isfinite(y)
        if usable.sum() < FEWEST_ROWS:
            return state | {"member": None}
        X, y = (each.swapaxes(0, 1)[usable.swapaxes(0, 1)] for each in (X, y))  # in time order
        X, y = (each[:: len(y) // (2 * MOST_ROWS) + 1] for each in (X, y))
        y = np.clip(y, -1, 1)  # one wild curve must not set the scale for all
        units = np.array([X.mean(axis=0), X.std(axis=0) + 1e-12])
        X, own = (X - units[0]) / units[1], len(OWN_INPUTS)
        count = min(self.options.drivers, np.count_nonzero(usable.any(axis=3)) // ORIGINS_PER_DRIVER)
        kept = np.r_[:own, own + np.argsort(-np.abs(y @ X[:, own:]), kind="stable")[:count]]
        names = tuple((*OWN_INPUTS, *panel.companions, *panel.inputs)[k] for k in kept)
        X, spread = X[:, kept], float(np.sqrt(np.mean(y**2))) + 1e-12
        data = Dataset(X, y[:, None] / spread, "regression", names, OUTPUTS, ordered=True)
        return state | {
            "kept": kept, "units": units[:, kept], "range": np.array([X.min(axis=0), X.max(axis=0)]), "spread": spread,
            "member": fit_member(self.options.network, data, ctx), "drivers": list(names[own:]),
        }  # fmt: skip

    def paths(self, state: State, panel: Panel, origins: Array) -> Array:
        paths, size, X = self._rows(state, panel, origins)
        if state["member"]:
            X = np.clip((X[..., state["kept"]] - state["units"][0]) / state["units"][1], *state["range"])
            corrections = predict_member(self, state["member"], X.reshape(-1, X.shape[-1])).reshape(X.shape[:-1])
            paths[:, :, : len(panel.targets), state["window"] :] += corrections * state["spread"] * size
        return paths

    def _rows(self, state: State, panel: Panel, origins: Array) -> tuple[Array, Array, Array]:
        """The grey paths, each target's size, and the inputs (series, origins, targets, horizon, inputs).

        All are relative to their series' size, so that they stay in range as it grows.
        """
        (stretch, paths), count, now = self.curves(state, panel, origins), len(panel.targets), state["window"]
        own, actual = paths[:, :, :count], stretch.actual[:, :, :count]
        size = mean_of(np.abs(actual[..., -FEWEST_VALUES:]), axis=3)[..., None]
        size = np.nan_to_num(size) + stretch.shift[:, :, :count]
        errors, drivers = (actual - own[..., :now]) / size, driver_paths(stretch, paths, panel, origins)
        latest = drivers[..., now - 1 : now]
        changes = (drivers[..., now:] - latest) / (np.abs(drivers[..., :now]).mean(axis=3, keepdims=True) + 1e-300)
        columns = [
            (own[..., now:] - own[..., now - 1 : now]) / size, errors[..., -1:], errors[..., -2:-1],
            np.arange(1, panel.horizon + 1), *np.moveaxis(np.clip(changes, -5, 5), 2, 0)[:, :, :, None],
        ]  # fmt: skip
        return paths, size, np.nan_to_num(np.stack(np.broadcast_arrays(*columns), axis=-1), posinf=0, neginf=0)

    def diagram(self, shape: Shape, state: State | None) -> Diagram | None:
        if state is None or not state["member"]:
            return self.create(self.options.network).diagram(self._planned(shape), None)
        shape = Shape("regression", shape.rows, (*OWN_INPUTS, *state["drivers"]), OUTPUTS)
        return member_model(self, state["member"]).diagram(shape, state["member"]["state"])

    def keeps_rows(self, state: State) -> bool:
        return bool(state["member"]) and member_model(self, state["member"]).keeps_rows(state["member"]["state"])

    def views(self, state: State, panel: Panel) -> list[View]:
        rivals = {Text("Grey model alone"): state | {"member": None}, Text("Corrected"): state}
        plots = one_ahead_plots(panel, 40, {title: partial(self.forecasts, own) for title, own in rivals.items()})
        untrained = [Note(UNTRAINED, "warning")] * (not state["member"])
        return [*untrained, *plots, *super().views(state, panel)]

    def _planned(self, shape: Shape) -> Shape:
        inputs = (*OWN_INPUTS, *shape.inputs[: self.options.drivers])
        return Shape("regression", min(shape.rows * max(shape.horizon, 1), 2 * MOST_ROWS), inputs, OUTPUTS)
