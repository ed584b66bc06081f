"""A ball bearing's vibration: a pit makes a knock each time that a ball meets it, and the housing rings."""

import numpy as np

from nnstudio.sdk import Array

RATE, POINTS = 12_000.0, 1024
TIMES = np.arange(POINTS) / RATE


def vibration(knocks: float, swaying: float, rng: np.random.Generator) -> Array:
    """(POINTS,) in g. The pit knocks `knocks` times, and passes through the load `swaying` times, in a shaft's turn."""
    turns = rng.uniform(28, 31) * TIMES + rng.uniform(0, 100)
    hum = sum(rng.uniform(0.02, 0.08) / k * np.sin(2 * np.pi * (k * turns + rng.random())) for k in (1, 2, 3))
    load = 1 + 0.8 * np.sin(2 * np.pi * swaying * turns)
    hits = (
        np.diff(np.floor(knocks * turns), append=np.floor(knocks * turns[-1])) * load * rng.lognormal(0, 0.15, POINTS)
    )
    ringing = np.exp(-700 * TIMES[:96]) * np.sin(2 * np.pi * rng.normal(3000, 80) * TIMES[:96])
    force = rng.uniform(0.25, 0.9) * hits + rng.normal(0, 0.008, POINTS)
    return np.round(hum + np.convolve(force, ringing)[:POINTS] + rng.normal(0, 0.03, POINTS), 4)
