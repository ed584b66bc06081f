"""The Elman (1990) network, whose hidden units remember earlier periods."""

from dataclasses import asdict, replace
from functools import partial

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Array,
    Context,
    Dataset,
    Diagram,
    Panel,
    Shape,
    Span,
    State,
    Text,
    TrainerChoice,
    UserError,
    View,
    hookimpl,
    option,
)  # fmt: skip
from nnstudio.sdk.forms import Form, pooled, unpooled
from nnstudio.sdk.neural import Limits, Network
from nnstudio.sdk.neural.record import max_fail_option
from nnstudio.sdk.neural.training import fast_arithmetic, run_epochs
from nnstudio.sdk.stretches import ManyOrigins, inputs_around, one_ahead_plots, values_around
from nnstudio_plugins.models.elman.recurrent import ThroughTime, step
from nnstudio_plugins.models.elman.signals import Signals, noise_share

FEWEST_PERIODS, MOST_ROWS, SHOWN_PERIODS = 12, 6000, 120


class Elman(ManyOrigins):
    id = "elman"
    title = Text("Elman network")
    summary = Text("A recurrent network: its hidden units are fed back, and so remember the periods before.")
    order = 75
    block = 2000

    class Options(sdk.Options):
        hidden: int = option(
            5, Text("Hidden units"), Text("Each has a context unit too."), ge=1, le=200, tune=[2, 3, 5, 8, 12]
        )
        context: int = option(
            8,
            Text("Periods remembered"),
            Text("The network runs through this many periods before it forecasts, and learns that far back."),
            ge=1,
            le=200,
            tune=[4, 8, 16],
        )
        trainer: TrainerChoice = option("lm", Text("Trainer"), Text("The rule that adjusts the weights."))
        epochs: int = option(30, Text("Epochs"), Text("The most passes over the training rows."), ge=1, le=10**6)
        max_fail: int = max_fail_option(0)
        decay: float = option(
            25,
            Text("Weight decay"),
            Text(
                "Pulls weights toward zero, the more so the noisier the series. Without it, the noise is learned too."
            ),
            ge=0,
            advanced=True,
            tune=Span(0.01, 100),
        )

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        if shape.periods < FEWEST_PERIODS:
            return Text(
                "The Elman network needs {fewest} periods to learn from, and there are {count}. "
                "For so short a series, use GM(1,1) or the Kalman filter.",
                fewest=FEWEST_PERIODS,
                count=shape.periods,
            )
        network = self._network(self._planned(shape))
        return ctx.create(self.options.trainer).unsuitable(network, max(min(shape.rows, MOST_ROWS), network.size))

    def seconds(self, shape: Shape, ctx: Context) -> float:
        network, rows = self._network(self._planned(shape)), min(shape.rows * len(shape.outputs), MOST_ROWS)
        each = 5 * ctx.create(self.options.trainer).epoch_seconds(network, rows) + 2e-4 * self.options.context
        return float(self.options.epochs * each)

    def fit(self, panel: Panel, ctx: Context) -> State:
        """Several targets are series that share the network."""
        mixed = panel.Y.shape[2] > 1  # the error is then a sum over columns in different units
        options, trainer, panel = self.options, ctx.create(self.options.trainer), pooled(panel)
        form = Form.of(panel, logs=True)
        signals = Signals.of(z := form.forward(panel.Y), panel)
        X, Y, periods = self._stretches(signals, z, panel)
        shape = self._shape(signals.names(panel), (*panel.targets, *panel.companions))
        network, rng = self._network(shape), ctx.rng()
        limits = Limits(options.epochs, max_fail=options.max_fail * trainer.validates)
        counted = np.sort(periods[~np.isnan(Y[..., 0])])
        later = periods >= counted[-max(round(limits.validation_share * len(counted)), 1)]
        parts = [~later, later] if limits.max_fail and counted[0] < periods[later].min() else [periods >= 0]
        objectives, decay = [], options.decay * noise_share(X, Y)
        for part in parts:
            own = np.where(part[..., None], Y, np.nan)
            used = ~np.isnan(own).all(axis=(0, 2))
            objectives.append(ThroughTime(network, X[:, used], own[:, used], decay, ctx.check))
        weights = network.glorot(rng) / 2  # with larger ones, the context echoes for too long to learn from
        named = Dataset(np.empty(0), np.empty(0), "regression", shape.inputs, shape.outputs, own_units=mixed)
        if not mixed:
            named = replace(named, error_scale=_error_scale(form, signals, z))
        with fast_arithmetic():
            epochs = trainer.epochs(objectives[0], weights, limits.epochs, rng)
            weights = run_epochs(epochs, weights, objectives, trainer, limits, named, ctx)
        return {
            "form": asdict(form), "signals": asdict(signals), "network": network.state(), "weights": weights,
            "inputs": signals.names(panel), "outputs": list(shape.outputs),
        }  # fmt: skip

    def _stretches(self, signals: Signals, z: Array, panel: Panel) -> tuple[Array, Array, Array]:
        """X, Y and the periods, each (periods, stretches, ...). A stretch's first half only fills the context."""
        half, changes = self.options.context, np.diff(z, axis=1, prepend=np.nan)
        periods = np.arange(panel.periods, 1, -half)[:, None] + np.arange(-2 * half, 0)
        scored = (periods > 0) & (np.arange(2 * half) >= half)
        periods = np.maximum(periods, 0)
        stretch, series = np.nonzero((~np.isnan(changes[:, periods, 0]) & scored).any(axis=2).T)
        if not len(series):
            raise UserError(Text("The Elman network needs values in consecutive periods. Use the Kalman filter."))
        some = slice(None, None, len(series) * half // MOST_ROWS + 1)
        stretch, series = stretch[some], series[some]
        pairs = zip(series, periods[stretch], strict=True)
        X = np.concatenate([signals.inputs(z[k, None], panel.X[k, None], own) for k, own in pairs])
        Y = np.where(scored[stretch, :, None], signals.outputs(changes[series[:, None], periods[stretch]]), np.nan)
        return X.swapaxes(0, 1), Y.swapaxes(0, 1), periods[stretch].T

    def forecasts(self, state: State, panel: Panel, origins: Array) -> Array:
        """In a gap, as after the origin, the network is fed its own forecast."""
        own, signals, back = pooled(panel), Signals(**state["signals"]), self.memory(state)
        form, layers = Form(**state["form"]).on(own), Network.from_state(state["network"]).layers(state["weights"])
        values, X = (around(own, origins, back, own.horizon) for around in (values_around, inputs_around))
        rows = len(own.Y) * len(origins)
        z = form.forward(values.reshape(len(own.Y), -1, values.shape[3])).reshape(rows, *values.shape[2:])
        X, context = X.reshape(rows, *X.shape[2:]), np.zeros((rows, len(layers[0])))
        for t in range(back - self.options.context, back + own.horizon):
            _, context, outputs = step(layers, signals.inputs(z, X, np.array([t]))[:, 0], context)
            np.copyto(z[:, t], z[:, t - 1] + signals.changes(outputs), where=np.isnan(z[:, t]))
        values = form.back(z.reshape(values.shape)[:, :, back:])
        return values if own is panel else unpooled(values, len(panel.targets))

    def memory(self, state: State) -> int:
        return int(self.options.context + max(state["signals"]["spans"]) + 1)

    def diagram(self, shape: Shape, state: State | None) -> Diagram:
        shape = self._shape(state["inputs"], tuple(state["outputs"])) if state else self._planned(shape)
        network = self._network(shape)
        caption = Text(
            "{count} weights. The context units are the hidden units of the period before.", count=network.size
        )
        return network.diagram(shape, state["weights"] if state else None, caption)

    def views(self, state: State, panel: Panel) -> list[View]:
        return one_ahead_plots(panel, SHOWN_PERIODS, {Text("Network"): partial(self.forecasts, state)})

    def _network(self, shape: Shape) -> Network:
        return Network.for_shape(shape, (self.options.hidden,), direct=True)

    def _shape(self, inputs: list[str], outputs: tuple[str, ...]) -> Shape:
        context = (Text("Context {number}", number=k + 1) for k in range(self.options.hidden))
        return Shape("regression", 0, (*inputs, *context), outputs)

    def _planned(self, shape: Shape) -> Shape:
        target = shape.outputs[0] if len(shape.outputs) == 1 else Text("Target")
        changes = [Text("{name}, change", name=name) for name in (target, *shape.inputs)]
        return self._shape([*changes, *shape.inputs], (target,))


def _error_scale(form: Form, signals: Signals, z: Array) -> float:
    """Turns the network's squared error into the user's units: for logarithms, to first order, at the usual level."""
    slopes = (form.back(z + 1e-6) - form.back(z)) / 1e-6
    return float(np.nanmean((slopes * signals.spread) ** 2))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Elman]
