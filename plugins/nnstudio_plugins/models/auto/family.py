"""Training one family: a network for each fold, all stopped at the epoch that is best on the rows they left out."""

from collections.abc import Callable
from dataclasses import asdict, replace

import numpy as np

from nnstudio.sdk import Array, Context, Dataset, Shape, State
from nnstudio.sdk.neural import Epoch, Epochs, Limits, Network, Objective, Trainer
from nnstudio.sdk.neural.bag import Bag
from nnstudio.sdk.neural.descent import STALLED
from nnstudio.sdk.neural.training import fast_arithmetic, run_epochs
from nnstudio_plugins.models.auto.design import MOST_LM_ROWS, Family, narrowed
from nnstudio_plugins.models.auto.features import Features
from nnstudio_plugins.models.auto.monotone import SignedBag

KEPT_CELLS = 3e7  # beyond this, features are worked out anew for each stretch of rows


def layout(family: Family, shape: Shape, ramps: int) -> Network:
    deep = bool(family.rows_per_epoch)
    network = Network.for_shape(shape, family.hidden, "relu" if deep else "tansig", direct=not deep)
    return replace(network, inputs=network.inputs + ramps)


def fit_family(family: Family, data: Dataset, folds: list[Array], ctx: Context) -> State:
    if family.columns:
        data = replace(data, X=data.X[:, family.columns], inputs=narrowed(data.shape, family.columns).inputs)
    # For numbers the line sees the inputs as they are, so that a straight law is followed exactly, and beyond the rows.
    # So does the precise family, which would otherwise have to undo the features' bend.
    plain = (not family.hidden or family.id == "precise") and data.task == "regression"
    # Given the time itself, a network learns when each row happened, which says nothing of later rows.
    hide_clocks = data.ordered and bool(family.hidden) and len(data.inputs) > 1
    features = None if plain else Features.of(data.X, family.most_ramps, family.ramps_in_all, hide_clocks)
    network = layout(family, data.shape, len(features.column) if features else 0)
    rng, trainer, inputs = ctx.rng(), ctx.create(family.trainer), _inputs(features, data.X, network)
    members = [rng.permutation(np.delete(np.arange(len(data.X)), fold)) for fold in folds]
    validation = Bag(network, inputs, data.Y, folds, max(map(len, folds)), ctx.check)
    with fast_arithmetic() as threads:
        if family.rows_per_epoch:
            bag = (SignedBag if family.directions else Bag)(
                network, inputs, data.Y, members, family.rows_per_epoch, ctx.check
            )
            start = np.concatenate([_deep_start(network, data, rng) for _ in folds])
            if features and isinstance(bag, SignedBag):
                start = bag.confine(start, np.take(family.directions, features.sources))
            epochs = trainer.epochs(bag, start, family.epochs, rng)
        else:
            members = [rows[: min(*map(len, members), MOST_LM_ROWS)] for rows in members]
            bag = Bag(network, inputs, data.Y, members, len(members[0]), ctx.check)
            start = np.concatenate([trainer.start(network, rng) for _ in folds])
            parts = [(data.X[rows] if features is None else features(data.X[rows]), data.Y[rows]) for rows in members]
            objectives = [Objective(network, X, Y, 0, ctx.check, threads) for X, Y in parts]
            epochs = _in_step(trainer, objectives, start, family.epochs, rng)
        limits = Limits(family.epochs, max_fail=family.patience)
        weights = run_epochs(epochs, start, [bag, validation], trainer, limits, data, ctx)
    return {
        "id": family.id,
        "columns": list(family.columns),
        "features": features and asdict(features),
        "network": network.state(),
        "weights": weights.reshape(len(folds), -1),
    }


def _inputs(features: Features | None, X: Array, network: Network) -> Callable[[Array], Array]:
    def inputs(rows: Array) -> Array:
        given = X[rows].astype(np.float32)
        result = np.ones((*rows.shape, network.inputs + 1), np.float32)
        result[..., :-1] = features(given) if features else given
        return result

    if len(X) * network.inputs > KEPT_CELLS:
        return inputs
    kept = inputs(np.arange(len(X)))
    return lambda rows: kept.take(rows, axis=0)


def _deep_start(network: Network, data: Dataset, rng: np.random.Generator) -> Array:
    """Small weights, and nearly none on the ramps: it starts smooth, and gains only the detail that is needed."""
    weights, inputs = rng.normal(size=network.size), len(data.inputs)
    layers = network.layers(weights)
    for layer, feeds in zip(layers, (inputs, *network.hidden), strict=True):
        layer *= (0.3 if layer is layers[-1] else 0.5) / np.sqrt(feeds + 1)
    layers[0][:, inputs:-1] *= 0.1
    shares = np.log(data.Y[:10_000].mean(axis=0) + 1e-4) if network.classes else np.zeros(network.outputs)
    layers[-1][:, -1] = (shares - shares[0])[-network.outputs :]
    return weights


def _in_step(
    trainer: Trainer, objectives: list[Objective], start: Array, limit: int, rng: np.random.Generator
) -> Epochs:
    """One epoch of each member in turn, for a trainer that cannot take them together."""
    starts = np.split(start, len(objectives))
    latest = [Epoch(weights, each.total(weights)) for each, weights in zip(objectives, starts, strict=True)]
    runs = [trainer.epochs(each, weights, limit, rng) for each, weights in zip(objectives, starts, strict=True)]
    while True:
        before, latest = latest, [next(run, last) for run, last in zip(runs, latest, strict=True)]
        if all(new is old for new, old in zip(latest, before, strict=True)):
            return STALLED
        yield Epoch(
            np.concatenate([each.weights for each in latest]), sum(each.loss for each in latest), *latest[0][2:]
        )
