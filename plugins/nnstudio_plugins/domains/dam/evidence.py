"""Bayesian ridge regression on readings whose errors last for months."""

import numpy as np

from nnstudio.sdk import Array
from nnstudio.sdk.neural.curvature import InWeights

LASTING_SHARE, LASTING_DAYS = 0.7, 150.0  # of an error's variance, and how long that part takes to fade to 1/e
ROUNDS = 7
FREE = 1e-6  # the decay of the first group, which is not to be shrunk


def whitened(columns: Array, days: Array) -> Array:
    """(readings, columns), less what the earlier rows foretell of each row, by a Kalman filter.

    Least squares on these is generalised least squares: ten readings in one month count for less than ten in a year.
    """
    from scipy.linalg.lapack import dtbtrs

    fades, variances, variance = np.exp(-np.diff(days) / LASTING_DAYS), [LASTING_SHARE], LASTING_SHARE
    for fade in (fades**2).tolist():
        left = variance * (1 - LASTING_SHARE) / (variance + 1 - LASTING_SHARE)
        variances.append(variance := fade * left + (1 - fade) * LASTING_SHARE)
    totals = np.array(variances) + 1 - LASTING_SHARE
    gains = (variances / totals)[:-1]
    # foretold[i + 1] = fade * ((1 - gain) * foretold[i] + gain * columns[i]), solved as a bidiagonal system
    columns, pushes = np.asfortranarray(columns), np.zeros(columns.shape, order="F")
    np.multiply((fades * gains)[:, None], columns[:-1], out=pushes[1:])
    bands = np.vstack([np.ones(len(days)), np.append(-fades * (1 - gains), 0)])
    foretold = dtbtrs(bands, pushes, uplo="L", diag="U", overwrite_b=True)[0]
    return (columns - foretold) / np.sqrt(totals)[:, None]


def evidence_weights(products: Array, groups: Array, rows: int) -> Array:
    """From [B y]ᵀ[B y], the weights of B, with a decay for each group that the readings choose (MacKay, 1992).

    y has about unit variance. Group 0 is left free.
    """
    system, decays = InWeights(products), np.ones(groups.max() + 1)
    weights = origin = np.zeros(len(groups))
    for _ in range(ROUNDS):
        decays[0] = FREE
        step, determined = system.step(origin, decays[groups], 0), system.determined(decays[groups])
        if step is None or determined is None:
            break
        weights = -step
        squares = products[-1, -1] - 2 * weights @ system.slope + weights @ system.normal @ weights
        noise = max(squares, 1e-9) / max(rows - determined.sum(), 1)
        wanted = noise * (np.bincount(groups, determined) + 1e-3) / (np.bincount(groups, weights**2) + 1e-9)
        decays = np.clip(wanted, 1e-4, 1e6)
    return weights
