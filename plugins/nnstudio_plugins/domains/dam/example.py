"""The example: a simulated arch dam, with one slow drift and one sudden movement for the monitoring to find."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Example, State, Text
from nnstudio.sdk.text import tr, translate
from nnstudio_plugins.domains.dam import simulation
from nnstudio_plugins.domains.dam.readings import NEW_READINGS
from nnstudio_plugins.domains.dam.simulation import AIR, DATE, LEVEL, RAIN, Instrument

if TYPE_CHECKING:
    from pandas import DataFrame

INSTRUMENTS = {
    "Crest pendulum (mm)": Instrument(water=38, warmth=-9, thickness=25, noise=0.3, creep=5),
    "Mid pendulum (mm)": Instrument(water=22, warmth=-5, thickness=60, noise=0.2, trend=0.25),
    "Left pendulum (mm)": Instrument(water=15, warmth=-4, thickness=35, noise=0.15, swelling=-0.06),
    "Base pendulum (mm)": Instrument(water=6, warmth=-1, thickness=120, noise=0.07),
    "Joint opening (mm)": Instrument(water=4, warmth=-1.2, thickness=30, noise=0.04, closes=True),
}
RESET: State = {"instrument": "Base pendulum (mm)", "date": "2018-06-01", "size": -1.5}
WORDS = (
    Text("Date"), Text("Water level (m)"), Text("Air temperature (°C)"), Text("Rainfall (mm)"),
    Text("Crest pendulum (mm)"), Text("Mid pendulum (mm)"), Text("Left pendulum (mm)"), Text("Base pendulum (mm)"),
    Text("Joint opening (mm)"),
)  # fmt: skip


def example() -> Example:
    table = simulation.dam(INSTRUMENTS, years=11, every=7, seed=3)
    days = (table[DATE] - np.datetime64("2023-01-01")).dt.days
    table["Base pendulum (mm)"] += np.where(table[DATE] >= RESET["date"], RESET["size"], 0)
    table["Mid pendulum (mm)"] += (days - 180).clip(lower=0) * 0.008
    table["Joint opening (mm)"] += (days >= 320) * 0.6
    table[list(INSTRUMENTS)] = table[list(INSTRUMENTS)].round(2)
    later = table[days >= 0].reset_index(drop=True)
    settings = {
        "domain.dam_type": "arch",
        "domain.base_elevation": simulation.BASE,
        "domain.positive": "downstream",
        "domain.jumps": [RESET],
    }
    name, loads = Text("Arch dam (simulated)"), later.drop(columns=list(INSTRUMENTS))
    return Example(name, table[days < 0], tuple(INSTRUMENTS), loads, settings, {NEW_READINGS.id: later}).translated(
        WORDS
    )


def blank_sheet() -> DataFrame:
    import pandas as pd

    loads = [translate(word) for word in WORDS if word in (DATE, LEVEL, AIR, RAIN)]
    return pd.DataFrame(columns=[*loads, *(tr("Displacement {number} (mm)", number=number) for number in (1, 2, 3))])
