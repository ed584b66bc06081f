"""Turning class scores into probabilities."""

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.formula import softmax
from nnstudio.sdk.plugin import State


def calibrate(scores: Array, Y: Array, shifted: bool = True) -> State:
    """Platt scaling of (rows, classes) left-out scores: the probabilities are softmax(slope × score + offset).

    Unless `shifted`, the offsets are 0, so that the class with the top score stays the most probable.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    rows, classes = Y.shape
    # As if each class had one more row, of any class: a perfect separation then stops short of certainty.
    doubt = 1 / (Y @ Y.sum(axis=0) + 2)[:, None]
    targets = (1 - doubt) * Y + doubt * (Y.mean(axis=0) + 1 / classes) / 2
    size = max(float(np.median(np.abs(scores - scores.mean(axis=1, keepdims=True)))), 1e-3)

    def loss(point: Array) -> tuple[float, Array]:
        logs = log_softmax(point[0] * scores / size + point[1:], axis=1)
        misfit = np.exp(logs) - targets
        slope = np.r_[np.sum(misfit * scores) / size, misfit.sum(axis=0)]
        return (0.05 * point @ point - np.sum(targets * logs)) / rows, (slope + 0.1 * point) / rows

    bounds = [(1e-6, None)] + [(None, None) if shifted else (0, 0)] * classes
    point = minimize(loss, np.r_[1.0, np.zeros(classes)], jac=True, method="L-BFGS-B", bounds=bounds).x
    return {"slope": float(point[0] / size), "offsets": point[1:], "floor": 0.1 / rows}


def calibrated(scores: Array, calibration: State | None) -> Array:
    """Class probabilities or, with no calibration, the scores themselves."""
    if calibration is None:
        return scores
    floor = calibration["floor"]
    return (1 - floor) * softmax(calibration["slope"] * scores + calibration["offsets"]) + floor / scores.shape[1]
