"""The committee's prediction, for the exporters."""

import numpy as np

from nnstudio.sdk import State
from nnstudio.sdk.formula import Formula, guarded
from nnstudio.sdk.neural import Network
from nnstudio.sdk.neural.model import network_formula
from nnstudio_plugins.models.auto.features import RAMP_HEIGHT, REACH, Features


def blend_formula(state: State, X: Formula) -> Formula:
    return sum(family["share"] * _family(family, X) for family in state["families"])


def _family(state: State, X: Formula) -> Formula:
    X = X[:, state["columns"] or slice(None)]
    X = _features(Features(**state["features"]), X) if state["features"] else X
    network = Network.from_state(state["network"])
    return sum(network_formula(network, weights, X) for weights in state["weights"]) / len(state["weights"])


def _features(features: Features, X: Formula) -> Formula:
    z = (X - features.centre) * (1 / features.spread)  # a hidden clock's spread is infinite, which Excel cannot hold
    z = guarded(z, np.clip(z, -1e6, 1e6))
    ramps = np.clip((X[:, features.column] - features.low) * (RAMP_HEIGHT / features.width), 0, RAMP_HEIGHT)
    return np.hstack([z / np.sqrt(1 + (z / REACH) ** 2), ramps]) - features.mean
