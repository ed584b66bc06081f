"""Each card's simulated recordings, as a table of them and their classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Recording, media_column
from nnstudio_plugins.domains.signals.simulators import bearing, circuit, regulator, wrist
from nnstudio_plugins.domains.signals.simulators.wrist import Pulse

if TYPE_CHECKING:
    from pandas import DataFrame

RECORDING, CLASS, NORMAL = "Recording", "Class", "Normal"
DIRTY, BLOCKED = "Dirty valve", "Blocked valve"
PULSES = {
    NORMAL: Pulse(),
    "Slippery": Pulse(beats=80, height=1.15, width=0.043, tidal=0.3, dicrotic=0.42),
    "Wiry": Pulse(height=1.1, width=0.056, tidal=0.8, delay=0.11, dicrotic=0.27),
    "Thready": Pulse(beats=76, height=0.5, dicrotic=0.26),
    "Knotted": Pulse(beats=62, missed=0.3),
}
BEARINGS = {NORMAL: (0, 0), "Outer race": (3.585, 0), "Inner race": (5.415, 1), "Ball": (4.713, 0.398)}


def bearings(classes: Sequence[str], rng: np.random.Generator) -> DataFrame:
    return _table(
        "Bearing", np.array([bearing.vibration(*BEARINGS[name], rng) for name in classes]), bearing.RATE, classes
    )


def regulator_days(classes: Sequence[str], rng: np.random.Generator) -> DataFrame:
    dirty, blocked = (rng.uniform(0.35, 1, len(classes)) * _named(fault, classes) for fault in (DIRTY, BLOCKED))
    return _table("Day", regulator.outlet_pressure(dirty, blocked, rng), regulator.RATE, classes)


def filter_boards(classes: Sequence[str], rng: np.random.Generator) -> DataFrame:
    drifted = np.column_stack([_named(part.name, classes) for part in circuit.passive(circuit.FILTER)])
    return _table("Board", circuit.pulse_response(drifted, rng), circuit.RATE, classes)


def wrist_pulses(classes: Sequence[str], rng: np.random.Generator) -> DataFrame:
    return _table("Pulse", np.array([wrist.wrist_pressure(PULSES[name], rng) for name in classes]), wrist.RATE, classes)


def _named(fault: str, classes: Sequence[str]) -> Array:
    return np.array([fault in name.split("+") for name in classes])


def _table(what: str, samples: Array, rate: float, classes: Sequence[str]) -> DataFrame:
    from pandas import DataFrame

    cells = (Recording(f"{what} {number + 1}", each, rate) for number, each in enumerate(samples))
    return DataFrame({RECORDING: media_column(cells), CLASS: list(classes)})
