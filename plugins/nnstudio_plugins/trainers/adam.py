"""Adam (Kingma and Ba, 2015) on mini-batches, in float32 and in place."""

from itertools import count
from math import sqrt

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Text, hookimpl, option
from nnstudio.sdk.neural import Epoch, Epochs, Objective
from nnstudio.sdk.neural.batches import FLUSH_STEPS, BatchTrainer, anneal_option, batch_size_option, rate_option

MEAN_MEMORY = 0.9


class Adam(BatchTrainer):
    id = "adam"
    title = Text("Adam")
    summary = Text("Learns from small batches of rows. For large tables and large networks.")
    order = 3

    class Options(sdk.Options):
        rate: float = rate_option(0.003)
        batch_size: int = batch_size_option(200)
        anneal: bool = anneal_option(False)
        memory: float = option(
            0.999,
            Text("Memory (beta 2)"),
            Text("How slowly each weight's step size adapts."),
            gt=0,
            lt=1,
            advanced=True,
        )
        shrink: float = option(
            0,
            Text("Shrinking (AdamW)"),
            Text("Each step takes this times the rate off every weight, as a share."),
            ge=0,
            advanced=True,
        )
        sparsity: float = option(
            0,
            Text("Sparsity"),
            Text("Pulls the input weights to exactly zero unless the rows keep them up."),
            ge=0,
            lt=1,
            advanced=True,
        )

    def epochs(self, objective: Objective, weights: Array, limit: int, rng: np.random.Generator) -> Epochs:
        options, weights = self.options, weights.astype(np.float32)
        size, memory = min(options.batch_size, objective.rows), options.memory
        slope, mean, square = np.zeros((3, len(weights)), np.float32)
        from_inputs = objective.layers(weights)[0][..., :-1]
        # Arrays, because NumPy converts a Python number anew on every call.
        constants = (MEAN_MEMORY, memory, 1e-8 * size / sqrt(1 - memory), objective.decay * size / objective.rows)
        mean_memory, square_memory, epsilon, decay = (np.array(value, np.float32) for value in constants)
        steps, last_step = count(1), limit * objective.steps(size)
        while True:
            loss = 0.0
            for batch_loss, step in zip(objective.batches(weights, slope, size, rng), steps, strict=False):
                loss += batch_loss
                done = step / last_step
                rate = self.rate_at(done)
                if objective.decay:
                    slope += decay * weights
                mean *= mean_memory
                mean += slope
                slope *= slope
                square *= square_memory
                square += slope
                np.sqrt(square, slope)
                slope += epsilon
                np.divide(mean, slope, slope)
                # Both averages are kept without their (1 - memory) factors, which are made up for here.
                slope *= rate * (1 - MEAN_MEMORY) / (1 - MEAN_MEMORY**step) * sqrt((1 - memory**step) / (1 - memory))
                weights -= slope
                if options.shrink:
                    weights *= 1 - rate * options.shrink
                if options.sparsity:
                    # Brought in slowly: at the start no weight has a steady gradient, and all would be lost.
                    pull = rate * options.sparsity * min(1, 5 * done)
                    from_inputs -= from_inputs.clip(-pull, pull)
                if step % FLUSH_STEPS == 0:
                    mean[np.abs(mean) < 1e-20] = 0
                    np.maximum(square, 1e-30, out=square)
            typical = sqrt(float(square.sum()) * (1 - memory) / (1 - memory**step))  # of the recent batches' gradients
            yield Epoch(weights.copy(), loss, 2 * typical / (size * objective.network.outputs))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Adam]
