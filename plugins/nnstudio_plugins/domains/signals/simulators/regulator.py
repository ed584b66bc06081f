"""A district regulator's outlet pressure over a day."""

import numpy as np

from nnstudio.sdk import Array

POINTS = 288
RATE = POINTS / 86_400
HOURS = np.arange(POINTS) * 24 / POINTS
MEALS = ((7.0, 0.55, 0.8), (11.8, 0.7, 0.8), (18.2, 0.9, 1.2))  # the hour, height and width of each peak of demand


def outlet_pressure(dirty: Array, blocked: Array, rng: np.random.Generator) -> Array:
    """(days, POINTS) in kPa, for each day's severity of either fault: 0 for none, up to 1.

    Flows are shares of the rated flow. The pressure droops with the flow, and rises a little as the valve locks up.
    Dirt on the seat lets gas by, which packs the pipes whenever less is burnt, until the relief valve lifts.
    A blockage narrows the way, so the valve is fully open before the peaks are met.
    """
    days = len(dirty)
    flow = _demand(days, rng)
    setting, droop = rng.normal(2.6, 0.06, (days, 1)), rng.uniform(0.05, 0.1, (days, 1))
    lock_up = rng.uniform(0.02, 0.06, (days, 1)) * np.exp(-flow / 0.05)
    capacity = (rng.uniform(1.3, 1.6, days) * (1 - 0.6 * blocked))[:, None]
    sag = 0.3 * np.tanh(np.logaddexp(0, 12 * (flow / capacity - 0.9)) / 12 / 0.4)
    leak, packed = rng.uniform(0, 0.02, days) + 0.09 * dirty, np.zeros((days, POINTS))
    for point in range(-48, POINTS):  # from the evening before
        packed[:, point] = np.clip(0.92 * packed[:, point - 1] + 0.25 * (leak - flow[:, point]), 0, 0.25)
    sticking = 0.004 * dirty[:, None] * _wandering(days, 0.6, rng)
    pressure = setting * (1 - droop * flow + lock_up - sag + packed + sticking + 0.004 * _wandering(days, 0.97, rng))
    return np.round(pressure + rng.normal(0, 0.008, pressure.shape), 3)


def _demand(days: int, rng: np.random.Generator) -> Array:
    awake = 1 / (1 + np.exp(2 * (np.abs(HOURS - 14) - 8.3)))
    flow = rng.uniform(0.02, 0.05, (days, 1)) + 0.15 * awake
    for hour, height, width in MEALS:
        apart = (HOURS - rng.normal(hour, 0.35, (days, 1))) / width
        flow = flow + height * rng.normal(1, 0.1, (days, 1)) * np.exp(-(apart**2) / 2)
    return np.asarray(flow * rng.uniform(0.7, 1.05, (days, 1)) * np.exp(0.07 * _wandering(days, 0.7, rng)))


def _wandering(days: int, memory: float, rng: np.random.Generator) -> Array:
    """Noise of unit spread, in which each point keeps this share of the one before."""
    noise = rng.normal(size=(days, POINTS))
    for point in range(1, POINTS):
        noise[:, point] = memory * noise[:, point - 1] + np.sqrt(1 - memory**2) * noise[:, point]
    return noise
