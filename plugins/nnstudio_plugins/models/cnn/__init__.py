"""A small convolutional network for sorting pictures."""

from dataclasses import replace
from math import sqrt

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, Diagram, Model, Shape, State, Text, View, hookimpl
from nnstudio.sdk.dataset import spread_order
from nnstudio.sdk.neural import Limits, Network, predict_network
from nnstudio.sdk.neural.training import fast_arithmetic, train_on
from nnstudio.sdk.pictures.sizing import find_pixels
from nnstudio_plugins.models.cnn.filters import filter_views
from nnstudio_plugins.models.cnn.network import ConvNetwork
from nnstudio_plugins.models.cnn.objective import OnPictures, Variation
from nnstudio_plugins.models.cnn.options import ConvOptions
from nnstudio_plugins.models.cnn.propagation import ConvPass

MOST_WEIGHTS, MOST_MULTIPLICATIONS = 5_000_000, 2 * 10**8
LONGEST_EPOCH_SECONDS = 60


class Convolutional(Model):
    id = "cnn"
    title = Text("Convolutional network (CNN)")
    summary = Text("Learns small patterns wherever they lie in a picture. For up to some 50,000 small pictures.")
    order = 11
    tasks = ("classification",)
    needs = "picture"

    class Options(ConvOptions):
        pass

    def network(self, shape: Shape) -> ConvNetwork:
        options, [(_, picture)] = self.options, find_pixels(shape.inputs)
        plain = Network.for_shape(shape, tuple(options.hidden), "relu")
        stages = {"picture": picture, "filters": options.filters, "kernel": options.kernel, "pool": options.pool}
        return ConvNetwork.from_state(plain.state() | stages)

    def epochs(self, rows: int) -> int:
        return self.options.epochs or min(max(round(700 / sqrt(rows)), 10), 100)

    def fit(self, data: Dataset, ctx: Context) -> State:
        options, network = self.options, self.network(data.shape)
        [(place, _)], variation = find_pixels(data.inputs), Variation(options.shift, options.mirror)
        # The fewer the pictures, the sooner it learns them by heart, and is then sure even when it is wrong.
        doubt = min(2 / sqrt(len(data.X)), 0.25) if options.smoothing is None else options.smoothing
        data = replace(data, Y=(1 - doubt) * data.Y + doubt / len(data.outputs))
        limits = Limits(self.epochs(len(data.X)), max_fail=options.max_fail, seconds=options.time_limit)

        def objective(part: Dataset, threads: int) -> OnPictures:
            return OnPictures(network, _pixels_first(part.X, place.start), part.Y, variation, ctx.check, threads)

        weights = train_on(objective, network, data, ctx.create(options.trainer), limits, ctx)
        return {"network": network.state(), "weights": weights, "first_pixel": place.start}

    def predict(self, state: State, X: Array) -> Array:
        network, X = ConvNetwork.from_state(state["network"]), _pixels_first(X, state["first_pixel"])
        with fast_arithmetic():
            return predict_network(network, state["weights"], X, ConvPass, network.block_rows)

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        pictures, trainer = find_pixels(shape.inputs), ctx.create(self.options.trainer)
        if not pictures:
            return Text(
                "A CNN needs pictures, such as a folder with one folder for each class, "
                "and the step “Pixels as inputs” with no later step that removes pixels."
            )
        if len(pictures) > 1:
            return Text("A CNN reads one picture in each row. Ignore the other columns of pictures.")
        if trainer.needs_curvature:
            return Text(
                "{trainer} needs the curvature between all pairs of weights, which is too much work for a CNN. "
                "Use Adam, or momentum on batches.",
                trainer=trainer.title,
            )
        network = self.network(shape)
        if network.size > MOST_WEIGHTS or network.multiplications > MOST_MULTIPLICATIONS:
            return Text("This CNN is too large. Resize the pictures to a shorter side, or use fewer filters or units.")
        if (seconds := _epoch_seconds(network, shape.rows)) > LONGEST_EPOCH_SECONDS:
            return Text(
                "One pass over these pictures would take some {seconds} seconds, and this CNN is made for up to "
                "{most}. Resize them to a shorter side, or use fewer pictures or filters.",
                seconds=round(seconds),
                most=LONGEST_EPOCH_SECONDS,
            )
        return trainer.unsuitable(network, shape.rows)

    def seconds(self, shape: Shape, ctx: Context) -> float | None:
        if self.unsuitable(shape, ctx):
            return None
        seconds = self.epochs(shape.rows) * _epoch_seconds(self.network(shape), shape.rows)
        return min(seconds, self.options.time_limit or seconds)

    def diagram(self, shape: Shape, state: State | None) -> Diagram | None:
        return self.network(shape).diagram(shape) if len(find_pixels(shape.inputs)) == 1 else None

    def views(self, state: State, data: Dataset) -> list[View]:
        network = ConvNetwork.from_state(state["network"])
        some = data.X[spread_order(len(data.X), data.labels, np.random.default_rng(0))[:100]]
        return filter_views(network, state["weights"], _pixels_first(some, state["first_pixel"]))


def _epoch_seconds(network: ConvNetwork, rows: int) -> float:
    """Roughly, on one ordinary core."""
    return rows * (3e-5 + 1.1e-10 * network.multiplications)


def _pixels_first(X: Array, start: int) -> Array:
    return np.roll(X, -start, axis=1) if start else X


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Convolutional]
