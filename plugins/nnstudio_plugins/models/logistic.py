"""Logistic regression: a network with no hidden layer."""

from nnstudio import sdk
from nnstudio.sdk import Context, Dataset, Shape, State, Text, TrainerChoice, hookimpl, option
from nnstudio.sdk.neural import Limits, Network, NetworkModel, Trainer, network_state, train_network

NEWTON_EPOCH_SECONDS = 0.3


class Logistic(NetworkModel):
    id = "logistic"
    title = Text("Logistic regression")
    summary = Text("A straight-line boundary between classes: the yardstick that a network should beat.")
    order = 51
    tasks = ("classification",)

    class Options(sdk.Options):
        penalty: float = option(1.0, Text("Penalty"), Text("Shrinks the weights, for a more cautious model."), gt=0)

    def network(self, shape: Shape) -> Network:
        return Network.for_shape(shape, ())

    def fit(self, data: Dataset, ctx: Context) -> State:
        network, limits = self.network(data.shape), Limits(epochs=30, max_fail=0)
        weights = train_network(network, data, self._trainer(data.shape, ctx), limits, ctx, self.options.penalty)
        return network_state((network, weights))

    def seconds(self, shape: Shape, ctx: Context) -> float:
        return 15 * self._trainer(shape, ctx).epoch_seconds(self.network(shape), shape.rows)

    def _trainer(self, shape: Shape, ctx: Context) -> Trainer:
        """Newton's method, which is exact, unless there are very many classes and inputs."""
        network, newton = self.network(shape), ctx.create(TrainerChoice(id="lm", options={"min_gain": 1e-5}))
        if newton.epoch_seconds(network, shape.rows) < NEWTON_EPOCH_SECONDS:
            return newton
        batch_size = min(max(shape.rows // 100, 32), 4096)
        rate = min(0.02, 1 / len(shape.inputs))  # each step moves every weight, and their effects add up
        return ctx.create(TrainerChoice(id="adam", options={"rate": rate, "anneal": True, "batch_size": batch_size}))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Logistic]
