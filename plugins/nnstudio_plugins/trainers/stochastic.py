"""Gradient descent with momentum on mini-batches, by the update rule of Krizhevsky et al. (2012)."""

from itertools import count

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Text, hookimpl, option
from nnstudio.sdk.neural import Epoch, Epochs, Objective
from nnstudio.sdk.neural.batches import FLUSH_STEPS, BatchTrainer, anneal_option, batch_size_option, rate_option
from nnstudio.sdk.neural.descent import Momentum


class StochasticMomentum(BatchTrainer):
    id = "sgdm"
    title = Text("Momentum on batches (sgdm)")
    summary = Text("Learns from small batches of rows, with smoothed steps. The usual rule in papers on CNNs.")
    order = 8

    class Options(Momentum):
        rate: float = rate_option(0.01)
        batch_size: int = batch_size_option(32)
        anneal: bool = anneal_option(True)
        decay: float = option(
            0.0005,
            Text("Decay per step"),
            Text("This share of every weight is added to its slope, which pulls it toward zero."),
            ge=0,
            advanced=True,
        )

    def epochs(self, objective: Objective, weights: Array, limit: int, rng: np.random.Generator) -> Epochs:
        options, weights = self.options, weights.astype(np.float32)
        size, decay = min(options.batch_size, objective.rows), options.decay + objective.decay / objective.rows
        slope, velocity = np.zeros((2, len(weights)), np.float32)
        steps, last_step = count(1), limit * objective.steps(size)
        while True:
            loss = 0.0
            for batch_loss, step in zip(objective.batches(weights, slope, size, rng), steps, strict=False):
                loss += batch_loss
                slope += decay * size * weights
                slope *= self.rate_at(step / last_step) / size
                velocity *= options.momentum
                velocity -= slope
                weights += velocity
                if step % FLUSH_STEPS == 0:
                    velocity[np.abs(velocity) < 1e-20] = 0
            yield Epoch(weights.copy(), loss)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [StochasticMomentum]
