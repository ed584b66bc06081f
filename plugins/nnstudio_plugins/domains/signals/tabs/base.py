"""What the tabs share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Label, Plot, Series, Study, Text, option
from nnstudio.sdk.signals.browsing import WAYS
from nnstudio_plugins.domains.signals.cards import CARDS
from nnstudio_plugins.domains.signals.familiar import channels, labelled

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_BARS = 8


class RecordingTab(sdk.Analysis):
    domains: ClassVar[tuple[str, ...]] = CARDS
    tasks = ("classification",)
    needs = "recording"


class TrainingRowsTab(RecordingTab):
    """It shows the training rows, which a copy without data does not have."""

    def applies(self, study: Study) -> bool:
        return super().applies(study) and study.result.held_out is not None


def channel_option() -> Any:
    return option("", Text("Channel"), Text("Which column of recordings to draw."))


def way_option() -> Any:
    return option("waveform", Text("Plot"), Text("How to draw the recordings."), labels=WAYS)


def drawing_choices(study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
    return {"channel": channel_choices(study)}


def channel_choices(study: Study) -> list[tuple[Any, Label]]:
    return [(name, name) for name in channels(study)] if len(channels(study)) > 1 else []


def channel(study: Study, wanted: str) -> str:
    return wanted if wanted in channels(study) else channels(study)[0]


def measured_rows(study: Study) -> tuple[DataFrame, DataFrame, Array]:
    """The training rows, what the model sees of them, and their classes from 0."""
    rows, labels = labelled(study)
    return rows, study.remembered("measured recordings", lambda: study.features(rows)), labels


def chance_bars(title: Label, axis: Label, names: Sequence[str], chances: Array) -> Plot:
    best = np.argsort(-chances, kind="stable")[:MOST_BARS]
    bars = Series("bars", "", np.arange(len(best)), 100 * chances[best])
    return Plot(title, axis, Text("Probability (%)"), (bars,), categories=tuple(names[k] for k in best), sideways=True)
