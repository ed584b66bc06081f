"""Each card's simulated recordings, as a table of them and their classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Recording, Text, media_column
from nnstudio.sdk.text import translate
from nnstudio_plugins.domains.signals.simulators import bearing, circuit, regulator, wrist
from nnstudio_plugins.domains.signals.simulators.wrist import Pulse

if TYPE_CHECKING:
    from pandas import DataFrame

RECORDING, CLASS, NORMAL = Text("Recording"), Text("Class"), Text("Normal")
DIRTY, BLOCKED = Text("Dirty valve"), Text("Blocked valve")
PULSES: dict[str, Pulse] = {
    NORMAL: Pulse(),
    Text("Slippery pulse"): Pulse(beats=80, height=1.15, width=0.043, tidal=0.3, dicrotic=0.42),
    Text("Wiry pulse"): Pulse(height=1.1, width=0.056, tidal=0.8, delay=0.11, dicrotic=0.27),
    Text("Thready pulse"): Pulse(beats=76, height=0.5, dicrotic=0.26),
    Text("Knotted pulse"): Pulse(beats=62, missed=0.3),
}
# Knocks, and passes through the load, in a turn of the shaft: those of a nine-ball 6205 bearing.
BEARINGS: dict[str, tuple[float, float]] = {
    NORMAL: (0, 0),
    Text("Outer race fault"): (3.585, 0),
    Text("Inner race fault"): (5.415, 1),
    Text("Ball fault"): (4.713, 0.398),
}


def bearings(classes: Sequence[str], rng: np.random.Generator) -> DataFrame:
    return _table(
        Text("Bearing"), np.array([bearing.vibration(*BEARINGS[name], rng) for name in classes]), bearing.RATE, classes
    )


def regulator_days(classes: Sequence[str], rng: np.random.Generator) -> DataFrame:
    dirty, blocked = (rng.uniform(0.35, 1, len(classes)) * _named(fault, classes) for fault in (DIRTY, BLOCKED))
    return _table(Text("Day"), regulator.outlet_pressure(dirty, blocked, rng), regulator.RATE, classes)


def filter_boards(classes: Sequence[str], rng: np.random.Generator) -> DataFrame:
    drifted = np.column_stack([_named(part.name, classes) for part in circuit.passive(circuit.FILTER)])
    return _table(Text("Board"), circuit.pulse_response(drifted, rng), circuit.RATE, classes)


def wrist_pulses(classes: Sequence[str], rng: np.random.Generator) -> DataFrame:
    return _table(
        Text("Pulse"), np.array([wrist.wrist_pressure(PULSES[name], rng) for name in classes]), wrist.RATE, classes
    )


def _named(fault: str, classes: Sequence[str]) -> Array:
    return np.array([fault in name.split("+") for name in classes])


def _table(what: str, samples: Array, rate: float, classes: Sequence[str]) -> DataFrame:
    from pandas import DataFrame

    cells = (Recording(f"{translate(what)} {number + 1}", each, rate) for number, each in enumerate(samples))
    return DataFrame({str(RECORDING): media_column(cells), str(CLASS): [*map(str, classes)]})
