"""Keeping a few wild periods, such as strikes and unmarked holidays, from bending a fit."""

import numpy as np

from nnstudio.sdk import Array, Context, kernels

ROUNDS = 3
FULL_WEIGHT, LEAST_WEIGHT = 0.7, 0.05  # the share of rows that count fully, and what the wildest still count for
UNTAMED = 0.9
REGULAR = 0.8  # for pure noise it would be 1.4


def robust_fit(H: Array, Y: Array, weights: Array, ctx: Context) -> Array:
    """(columns of H + 1, outputs) with the bias last: ridge regression under Huber's loss, by reweighting the rows."""
    spread = np.where(H.std(axis=0) > 1e-9, H.std(axis=0), np.inf)
    if np.isinf(spread).all():
        return np.vstack([np.zeros((H.shape[1], Y.shape[1])), np.median(Y, axis=0)])
    H, shares = H / spread, weights
    for _ in range(ROUNDS):
        h_mean, y_mean = (shares @ each / shares.sum() for each in (H, Y))
        centred, roots = H - h_mean, np.sqrt(shares)[:, None]
        ridge = kernels.Ridge.of(lambda rows: rows, centred * roots, (Y - y_mean) * roots, ctx)
        slopes = ridge.weights(ridge.automatic_penalty())[:-1]
        errors = np.abs(Y - y_mean - centred @ slopes)
        sizes = (errors / np.maximum(np.quantile(errors, FULL_WEIGHT, axis=0), 1e-100)).mean(axis=1)
        shares = weights / np.clip(sizes, 1, 1 / LEAST_WEIGHT)
    return np.vstack([slopes / spread[:, None], y_mean - h_mean @ slopes])


def tamed(X: Array, Y: Array, ctx: Context) -> Array:
    """Y with the values farthest from a linear fit drawn in, so that any model's squared error acts like Huber's."""
    weights = robust_fit(X, Y, np.ones(len(X)), ctx)
    fitted = X @ weights[:-1] + weights[-1]
    reach = np.quantile(np.abs(Y - fitted), UNTAMED, axis=0)
    return np.where(_regular(X, Y - fitted), Y, np.clip(Y, fitted - reach, fitted + reach))


def _regular(X: Array, errors: Array) -> Array:
    """(outputs,) whether like rows at other times have like errors. Then those are a curve to learn, not accidents."""
    from scipy.spatial.distance import cdist

    X = X / np.maximum(X.std(axis=0), 1e-100)
    some, others = (np.arange(0, len(X), len(X) // most + 1) for most in (200, 2000))
    distances = np.where(np.abs(some[:, None] - others) > len(X) // 50, cdist(X[some], X[others]), np.inf)
    own, near = errors[some], errors[others[distances.argmin(axis=1)]]
    return np.asarray(np.abs(own - near).sum(axis=0) < REGULAR * np.abs(own).sum(axis=0))
