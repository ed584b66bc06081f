"""A network's loss on a set of rows, and its derivatives, in blocks whose memory does not grow with the rows."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.neural.curvature import Curvature, InResiduals, InWeights
from nnstudio.sdk.neural.jacobian import Jacobian, jacobian_for, product_cost
from nnstudio.sdk.neural.losses import loss_for
from nnstudio.sdk.neural.network import Network
from nnstudio.sdk.neural.propagation import Pass, with_bias
from nnstudio.sdk.threads import in_parallel

BLOCK_CELLS = 3 * 2**18
KEPT_CELLS = 2**23
THREAD_WORK = 1.5e7  # multiplications below which handing work to a thread costs more than it saves
Work = Callable[[int, Pass, Array, Array], Any]
Blocks = list[tuple[Array, Array]]  # inputs as `Pass` takes them, and targets as a `Loss` does


class Objective:
    """X is (rows, inputs) and Y is as in Dataset. `decay` times the sum of squared weights is for trainers to add."""

    stack: tuple[int, ...] = ()  # see Bag
    pass_kind: type[Pass] = Pass

    def __init__(
        self,
        network: Network,
        X: Array,
        Y: Array,
        decay: float = 0.0,
        check: Callable[[], None] = lambda: None,
        threads: int = 1,
    ) -> None:
        self.network, self.X, self.Y, self.decay, self.check, self.threads = network, X, Y, decay, check, threads
        self.loss = loss_for(network)
        self.rows = len(X)
        self.count = self.rows * network.outputs  # of residuals
        self.dtype: type[np.floating[Any]] = np.float32
        self._passes: dict[tuple[int, int], Pass] = {}
        self._jacobians: dict[tuple[int, int], Jacobian] = {}
        self._forward_cost = network.size + 100 * sum(network.hidden)  # one tanh takes as long as 100 multiplications

    def sharpen(self) -> bool:
        """Go over from float32 to float64. False if that was done already."""
        if self.dtype is np.float64:
            return False
        self.dtype = np.float64
        self._passes.clear()
        self._jacobians.clear()
        vars(self).pop("_blocks", None)
        return True

    def total(self, weights: Array) -> float:
        """The loss. `weights` must not be changed in place afterwards, since work on them is remembered."""
        layers = self.layers(weights)

        def work(lane: int, run: Pass, X: Array, Y: Array) -> float:
            return self.loss.total(run.forward(layers, X, weights), Y)

        return float(self._sum(work, self._forward_cost, self._blocks))

    def gradient(self, weights: Array) -> tuple[float, Array]:
        """The loss and half its gradient."""
        return self._gradient(weights, self._blocks)

    def _gradient(self, weights: Array, blocks: Blocks) -> tuple[float, Array]:
        layers = self.layers(weights)

        def work(lane: int, run: Pass, X: Array, Y: Array) -> Array:
            both = np.empty(self.network.size + 1, self.dtype)
            both[-1] = self.loss.total(run.forward(layers, X, weights), Y)
            run.gradient(layers, run.output, self.network.layers(both))
            return both

        both = self._sum(work, 2 * self._forward_cost, blocks)
        return float(both[-1]), both[:-1]

    def curvature(self, weights: Array) -> Curvature:
        layers, few = self.layers(weights), self.count < self.network.size

        def work(lane: int, run: Pass, X: Array, Y: Array) -> Array:
            if (lane, run.rows) not in self._jacobians:
                self._jacobians[lane, run.rows] = (Jacobian if few else jacobian_for)(
                    self.network, run.rows, self.dtype
                )
            jacobian, factors = self._jacobians[lane, run.rows], self.loss.factors(run.forward(layers, X, weights), Y)
            if not few:
                return jacobian.product(run, layers, *factors)
            jacobian.fill(run, layers, *factors)
            return jacobian.columns

        if few:
            return InResiduals(work(0, self._pass(0, self.rows), *self._blocks[0]))
        total = self._sum(work, product_cost(self.network), self._blocks)
        return InWeights(next(iter(self._jacobians.values())).unpack(total.astype(self.dtype)))

    def batches(self, weights: Array, slope: Array, size: int, rng: np.random.Generator) -> Iterator[float]:
        """One shuffled sweep. For each batch, fills `slope` with half the gradient and yields the loss.

        Both arrays are float32, and the caller changes `weights` in place between batches.
        """
        layers, slopes, total = self.layers(weights), self.layers(slope), self.loss.total
        for X, Y in self.shuffled(size * max(1, min(64, 2**24 // (size * len(weights)))), rng):
            self.check()
            for start in range(0, X.shape[-1], size):
                run = self._pass(0, min(size, X.shape[-1] - start))
                output = run.forward(layers, X[..., start : start + size])
                loss = total(output.swapaxes(0, -2), Y[..., start : start + size])
                run.gradient(layers, output, slopes)
                yield loss

    def shuffled(self, most: int, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
        """The rows of one epoch, in stretches: inputs as `Pass` takes them, and targets as a `Loss` does."""
        order = rng.permutation(self.rows)
        for first in range(0, self.rows, most):
            rows = order[first : first + most]
            yield self._by_row.take(rows, axis=0).T, self.Y.take(rows, axis=0).T.astype(np.float32, order="C")

    def steps(self, size: int) -> int:
        """How many batches an epoch has."""
        return -(-self.rows // size)

    def layers(self, weights: Array) -> list[Array]:
        return self.network.layers(weights.astype(self.dtype, copy=False))

    @cached_property
    def _by_row(self) -> Array:
        rows = np.ones((self.rows, self.network.inputs + 1), np.float32)
        rows[:, :-1] = self.X
        return rows

    @cached_property
    def _blocks(self) -> Blocks:
        """Small enough to stay in the cache and to let Stop be quick, and in an even number for two threads."""
        most = np.clip(BLOCK_CELLS // (self.network.size * self.network.outputs), 256, 8192)
        count = -(-self.rows // most)
        if count > 1 or product_cost(self.network) * self.rows > THREAD_WORK:
            count += count % 2
        size = self.rows if self.count < self.network.size else -(-self.rows // count)
        return [
            (with_bias(self.X[at : at + size], self.dtype), self.Y[at : at + size].T.astype(self.dtype, order="C"))
            for at in range(0, self.rows, size)
        ]

    def _pass(self, key: int, rows: int) -> Pass:
        if (key, rows) not in self._passes:
            self._passes[key, rows] = self.pass_kind(self.network, rows, self.dtype, self.stack)
        return self._passes[key, rows]

    def _kept(self, rows: int) -> int:
        """How many blocks keep their own hidden units, which the next call will often want again."""
        return KEPT_CELLS // (rows * (sum(self.network.hidden) + self.network.inputs))

    def _sum(self, work: Work, cost_per_row: float, blocks: Blocks) -> Any:
        """`work` on every block, added up in float64."""
        rows = blocks[0][0].shape[1]
        lanes = min(self.threads, len(blocks)) if cost_per_row * rows * len(blocks) > THREAD_WORK else 1
        kept = self._kept(rows)

        def lane_sum(lane: int) -> Any:
            total: Any = np.float64(0)
            for index in range(lane, len(blocks), lanes):
                self.check()
                X, Y = blocks[index]
                run = self._pass(index if index < kept else -1 - lane, X.shape[1])
                if index >= kept:
                    run.holds = None
                total += work(lane, run, X, Y)
            return total

        return sum(in_parallel(lane_sum, lanes))
