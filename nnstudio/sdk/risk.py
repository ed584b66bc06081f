"""What a domain about a bad outcome shares with its steps, its models and the general analyses."""

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.plugin import State
from nnstudio.sdk.setup import Setup

RISING, FALLING = "raises_risk", "lowers_risk"  # the ids of two roles
BAD_POSITION = "bad_position"  # the domain's `tidy` adds it to the options
CALIBRATION = "calibration"  # in the domain's conclusion: the slope and shift that correct the second class's log odds
SUREST = 1e-9


def required_directions(setup: Setup) -> dict[str, int]:
    """1 for each input with which the risk may only rise, and -1 for each with which it may only fall."""
    return {name: side for role, side in ((RISING, 1), (FALLING, -1)) for name in setup.roles.get(role, ())}


def bad_position(setup: Setup) -> int:
    """That of the bad one among the two classes."""
    return int(setup.domain.get(BAD_POSITION, 1))


def log_odds(probability: Array) -> Array:
    probability = np.clip(probability, SUREST, 1 - SUREST)
    return np.log(probability / (1 - probability))


def chance(odds: Array | float) -> Array:
    """From log odds."""
    return 1 / (1 + np.exp(-np.maximum(odds, -700)))


def calibrated(Y: Array, concluded: State) -> Array:
    """A model's outputs, with the domain's correction if it has one. `Study.outputs` has it; held-out rows do not."""
    if CALIBRATION not in concluded:
        return Y
    slope, shift = concluded[CALIBRATION]
    odds = slope * log_odds(Y[:, 1:]) + shift
    return np.hstack([chance(-odds), chance(odds)])
