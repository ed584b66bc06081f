"""Transfer functions under their MATLAB names. All work in place, on reused buffers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nnstudio.sdk.arrays import Array

ActivationName = Literal["tansig", "logsig", "relu", "silu", "purelin"]


@dataclass(frozen=True)
class Activation:
    apply: Callable[[Array, Array], object]  # (sums, spare): the sums become outputs
    slope: Callable[[Array, Array], object]  # (outputs, spare as `apply` left it): spare becomes the derivative


def tanh(values: Array, out: Array) -> Array:
    """NumPy's own is the quicker in float32, but takes twice as long as `exp` in float64."""
    if values.dtype != np.float64 or values.size < 4096:
        return np.tanh(values, out)
    with np.errstate(over="ignore"):
        np.exp(np.multiply(values, 2, out), out)
    out += 1
    np.divide(-2, out, out)
    out += 1
    return out


def sigmoid(values: Array, out: Array) -> Array:
    # By way of tanh, which cannot overflow and is the quicker in NumPy.
    np.multiply(values, 0.5, out)
    np.tanh(out, out)
    out *= 0.5
    out += 0.5
    return out


def _silu_slope(outputs: Array, gate: Array) -> None:
    gate *= 1 - outputs
    gate += outputs


ACTIVATIONS: dict[ActivationName, Activation] = {
    "tansig": Activation(lambda z, _: tanh(z, z), lambda a, out: np.subtract(1, np.square(a, out), out)),
    "logsig": Activation(lambda z, _: sigmoid(z, z), lambda a, out: np.subtract(a, np.square(a, out), out)),
    "relu": Activation(lambda z, out: np.multiply(z, np.greater(z, 0, out), z), lambda a, out: None),
    "silu": Activation(lambda z, gate: np.multiply(z, sigmoid(z, gate), z), _silu_slope),
    "purelin": Activation(lambda z, _: None, lambda a, out: out.fill(1)),
}
