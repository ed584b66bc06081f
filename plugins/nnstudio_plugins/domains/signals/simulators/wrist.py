"""Pressure at the wrist: each beat is a percussion wave, its reflection (the tidal wave) and the dicrotic wave."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array

RATE, POINTS = 125.0, 1000


@dataclass(frozen=True)
class Pulse:
    beats: float = 72  # a minute
    height: float = 1
    width: float = 0.05  # seconds, of the percussion wave
    tidal: float = 0.5  # its height, as a share of the percussion wave's
    delay: float = 0.125  # seconds from the one to the other; stiff arteries shorten it
    dicrotic: float = 0.33
    missed: float = 0  # the chance that a beat comes late


def wrist_pressure(kind: Pulse, rng: np.random.Generator) -> Array:
    """(POINTS,) from one person of this kind, with breathing, drift and the sensor's noise."""
    times = np.arange(POINTS) / RATE
    period, breath = 60 / rng.normal(kind.beats, 6), rng.uniform(0.2, 0.33)
    gaps = period * (1 + rng.normal(0, 0.025, 30) + rng.uniform(0.4, 0.9, 30) * (rng.random(30) < kind.missed))
    since = times[:, None] - (gaps.cumsum() - 2 - period * rng.random())
    width, tidal, delay, dicrotic = np.array([kind.width, kind.tidal, kind.delay, kind.dicrotic]) * rng.lognormal(
        0, [0.08, 0.15, 0.08, 0.15]
    )
    waves = ((1, 0, width), (tidal, delay, 0.055), (dicrotic, rng.normal(0.3, 0.015), 0.06), (0.15, 0.42, 0.14))
    beats = sum(height * np.exp(-(((since - at) / spread) ** 2) / 2) for height, at, spread in waves)
    breathing = np.sin(2 * np.pi * (breath * times + rng.random()))
    pressure = kind.height * rng.lognormal(0, 0.18) * np.sum(beats, axis=1) * (1 + 0.05 * breathing)
    drift = 0.04 * breathing + rng.normal(0, 0.008) * times
    return np.round(pressure + drift + rng.normal(0, 0.012, POINTS), 4)
