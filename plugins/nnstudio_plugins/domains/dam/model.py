"""The recommended model: a network of the loads, blended with their regression, plus a drift that is linear in time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, Diagram, Grid, Note, Shape, State, Text, View, option, percent
from nnstudio.sdk.neural import Network, NetworkModel, network_state
from nnstudio_plugins.domains.dam.basis import UNITS, LoadBasis
from nnstudio_plugins.domains.dam.calibration import calibrate
from nnstudio_plugins.domains.dam.terms import AGE, DOMAIN

if TYPE_CHECKING:
    from nnstudio.sdk.formula import Formula

FEWEST_READINGS = 4


class DamModel(NetworkModel):
    id = "dam"
    title = Text("Dam network")
    summary = Text("Learns each instrument's delayed response to water and temperature, with its drift kept apart.")
    domains = (DOMAIN,)
    tasks = ("regression",)
    takes_blanks = True
    order = 0

    class Options(sdk.Options):
        network_share: float | None = option(
            None,
            Text("Share of the network"),
            Text("0 is the regression alone and 1 the network alone. Left empty, later readings choose it."),
            ge=0,
            le=1,
        )
        members: int = option(
            3, Text("Committee size"), Text("How many networks are averaged."), ge=1, le=12, advanced=True
        )

    def network(self, shape: Shape) -> Network:
        return Network.for_shape(shape, (UNITS * self.options.members,), direct=True)

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        if AGE not in shape.inputs:
            return Text("The dam network needs the step “Water, temperature and time terms”, with its columns intact.")
        return None

    def seconds(self, shape: Shape, ctx: Context) -> float:
        return len(shape.outputs) * self.options.members * (0.01 + 2e-6 * shape.rows)

    def fit(self, data: Dataset, ctx: Context) -> State:
        basis = LoadBasis.drawn(data.X, data.inputs, self.options.members, ctx.rng())
        age = data.inputs.index(AGE)
        origin, unit = 100 * data.user_x(0.0, age), 100 * (data.user_x(1.0, age) - data.user_x(0.0, age))
        loads, days = basis(data.X), origin + unit * data.X[:, age]
        weights, instruments = np.zeros((len(data.outputs), loads.shape[1])), list[State]()
        for k, y in enumerate(data.Y.T):
            ctx.check()
            ctx.report(k / len(data.outputs))
            read = np.flatnonzero(~np.isnan(y))
            if len(read) < FEWEST_READINGS:  # it was installed after these rows
                instruments.append({"knots": np.arange(2.0), "drift": np.zeros(2)})
                continue
            found = calibrate(loads[read], basis.groups, days[read], y[read], self.options.network_share)
            weights[k] = found.weights
            instruments.append(
                {
                    "knots": (found.knots - origin) / unit,
                    "drift": found.drift,
                    "network_share": found.network_share,
                    "trend_share": found.trend_share,
                    "spikes": found.spikes,
                    "margin": found.margin and float(data.user_y(found.margin, k) - data.user_y(0.0, k)),
                }
            )
        return network_state(basis.network(weights)) | {"age": age, "instruments": instruments}

    def predict(self, state: State, X: Array) -> Array:
        return super().predict(state, X) + _drifts(state, X)

    def formula(self, state: State, X: Formula) -> Formula:
        return super().formula(state, X) + _drifts(state, X)

    def diagram(self, shape: Shape, state: State | None) -> Diagram:
        caption = Text("{count} networks side by side, with direct links. Drift is added.", count=self.options.members)
        return self.network(shape).diagram(shape, caption=caption)

    def views(self, state: State, data: Dataset) -> list[View]:
        rows = tuple(
            (name, percent(each["network_share"], 0), percent(each["trend_share"], 0), each["spikes"])
            for name, each in zip(data.outputs, state["instruments"], strict=True)
            if "spikes" in each
        )
        header = Text("Instrument"), Text("Share of the network"), Text("Drift carried on"), Text("Spikes set aside")
        note = Text(
            "Each prediction blends the network with a regression, and carries on part of the drift's latest rate. "
            "Both shares were chosen by predicting later readings from earlier ones. A spike is a lone, wild reading."
        )
        return [Note(note), Grid(Text("What each instrument's readings chose"), header, rows)]


def _drifts(state: State, X: Any) -> Any:
    age = X[:, state["age"]]
    return np.column_stack([np.interp(age, each["knots"], each["drift"]) for each in state["instruments"]])
