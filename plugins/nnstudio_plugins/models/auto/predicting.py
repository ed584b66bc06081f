"""The committee's predictions: a family's members in one pass, and blocks of rows over the cores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array, State
from nnstudio.sdk.neural import Network
from nnstudio.sdk.neural.losses import loss_for
from nnstudio.sdk.risk import chance
from nnstudio.sdk.threads import in_parallel, own_threads
from nnstudio_plugins.models.auto.features import Features

BLOCK_ROWS = 1024
MANY_ROWS = 2048  # from here on networks work in float32, as they did when they learned


def predict_blend(families: list[State], X: Array) -> Array:
    stacks = [(family["share"], _Stack.of(family, slice(None), len(X))) for family in families]
    return _by_blocks(lambda block: np.sum([share * stack(block) for share, stack in stacks], axis=0), X)


def predict_family(family: State, X: Array, member: int) -> Array:
    return _by_blocks(_Stack.of(family, slice(member, member + 1), len(X)), X)


@dataclass(frozen=True)
class _Stack:
    columns: list[int] | slice
    features: Features | None
    network: Network
    layers: list[Array]  # each (members, units, feeds)

    @classmethod
    def of(cls, family: State, members: slice, rows: int) -> "_Stack":
        network = Network.from_state(family["network"])
        # Small networks can follow a smooth law closely by large weights that cancel, so for numbers they need float64.
        coarse = network.classes or (network.hidden and network.activation == "relu")
        dtype = np.float32 if coarse else float
        layers = [layer.transpose(2, 0, 1) for layer in network.layers(np.asarray(family["weights"][members], float).T)]
        features = Features(**family["features"]) if family["features"] else None
        if rows >= MANY_ROWS:  # for a few, copying the weights would take longer than using them
            layers = [layer.astype(dtype, order="C") for layer in layers]
        return cls(family["columns"] or slice(None), features, network, layers)

    def __call__(self, X: Array) -> Array:
        """(rows, outputs), the average of the members."""
        X, (first, *later) = X[:, self.columns], self.layers
        inputs = self.features.across(X, first.dtype) if self.features else X.T
        # The members share their inputs, so their first layers can make one matrix product.
        together = first.reshape(-1, first.shape[-1]) if first.flags.c_contiguous else first
        sums = (together[..., :-1] @ inputs).reshape(*first.shape[:2], -1)
        sums += first[..., -1:]
        for layer in later:
            units = np.maximum(sums, 0, out=sums) if self.network.activation == "relu" else np.tanh(sums, sums)
            sums = layer[..., : units.shape[1]] @ units
            sums += layer[..., -1:]
        if self.network.direct:
            sums += later[-1][..., self.network.hidden[-1] : -1] @ inputs
        if self.network.classes and self.network.outputs == 1:
            second = chance(sums[:, 0].astype(float)).mean(axis=0)
            return np.column_stack([1 - second, second])
        values = loss_for(self.network).predict(sums.swapaxes(0, 1).astype(float))
        return values.mean(axis=1).T


def _by_blocks(work: Callable[[Array], Array], X: Array) -> Array:
    if len(X) < MANY_ROWS:
        return work(X)
    starts = range(0, len(X), BLOCK_ROWS)

    def whole_block(start: int) -> Array:
        # The last is filled up, since a product of another shape may round differently.
        block = X[start : start + BLOCK_ROWS]
        return work(np.pad(block, ((0, BLOCK_ROWS - len(block)), (0, 0))) if len(block) < BLOCK_ROWS else block)

    with own_threads() as threads:
        lanes = np.array_split(starts, min(threads, len(starts)))
        parts = in_parallel(lambda lane: np.concatenate([whole_block(start) for start in lanes[lane]]), len(lanes))
    return np.concatenate(parts)[: len(X)]
