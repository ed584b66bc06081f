"""The cards: each has its example and its published set-up."""

from __future__ import annotations

from typing import Any, ClassVar

from nnstudio.sdk import Preset, Study, Text, percent
from nnstudio.sdk.application import classic_bp
from nnstudio_plugins.domains.signals import cards, examples
from nnstudio_plugins.domains.signals.base import CLEANING, LAYOUTS, MEASURES, RecordingDomain
from nnstudio_plugins.domains.signals.examples import BLOCKED, DIRTY, NORMAL
from nnstudio_plugins.domains.signals.simulators import bearing, circuit, regulator, wrist

LIMITS = Text(
    "It knows only the classes that it was shown. A recording unlike them all is called Unknown, but a new fault "
    "that resembles an old one will be taken for it."
)
BP = {"id": "bp", "options": {"hidden": [12]}}
PACKETS = classic_bp(
    "classic",
    Text("Classic wavelet-packet BP"),
    Text("Eight normalised band energies (db4, 3 levels) go into a BP network with an adaptive rate."),
    12,
    {"steps": ["packet-energies", *CLEANING], "model.trainer": "gdx", "model.max_fail": 0},
)


class GasRegulatorFault(RecordingDomain):
    id = cards.REGULATOR
    title = Text("Gas regulator faults")
    summary = Text("Tell a sound regulator from one with a dirty or blocked valve, by a day's outlet pressure.")
    order = 50
    guide = (
        Text("A dirty valve will not seal, so the pressure creeps up at night. A blocked one sags at the peaks."),
        Text("It needs some 20 or more days of each state, such as 288 readings a day, and the state of each day."),
        LAYOUTS,
        LIMITS,
    )
    presets = (PACKETS,)
    comparison = ("classic",)
    classes, each, points = (NORMAL, DIRTY, BLOCKED), 80, regulator.POINTS
    to_diagnose = (DIRTY, NORMAL, BLOCKED, NORMAL)
    simulate = staticmethod(examples.regulator_days)


class CircuitFault(RecordingDomain):
    id = cards.CIRCUIT
    title = Text("Circuit faults")
    summary = Text("Find which parts of an analogue circuit have drifted, one or several, from its response.")
    order = 51
    guide = (
        Text("Record or simulate the response to one test signal, for sound boards and for each fault."),
        Text(
            "Name a class such as “R1+C2” for several faults at once. Each part then gets its own probability, and "
            "a combination that training never had can be reported. The Sensitivity tab picks the parts to watch."
        ),
        LAYOUTS,
        LIMITS,
    )
    presets = (
        Preset(
            "classic",
            Text("Classic wavelet BP"),
            {
                "steps": ["wavelet-bands", *CLEANING],
                "steps.scale.method": "minmax",
                "model.model": BP,
                "model.per_fault": BP,
            },
            Text("The wavelet bands' absolute sums, joined with their energies, go into a BP network for each part."),
        ),
    )
    comparison = ("classic",)
    # The parts are those that the sensitivity analysis picks. Two of their six pairs are kept for diagnosing.
    classes = (NORMAL, "C1", "C2", "R3", "R4", "C1+C2", "C1+R3", "C2+R4", "R3+R4")
    to_diagnose, points = ("C2+R3", "C1+R4", NORMAL, "R4"), circuit.POINTS
    simulate = staticmethod(examples.filter_boards)


class PulseAnalysis(RecordingDomain):
    id = cards.PULSE
    title = Text("Pulse analysis")
    summary = Text("Sort wrist-pulse recordings by their shape and rhythm. For research: it is not a medical device.")
    order = 52
    caution = Text("For research only. This is not a medical device: do not use it to diagnose or treat anyone.")
    guide = (
        caution,
        Text(
            "Each recording should hold six or more beats. If a person gave several, add a column that names them "
            "and test on whole groups, or the score will be too good."
        ),
        LAYOUTS,
        LIMITS,
    )
    measures: ClassVar[list[Any]] = [*MEASURES, "peaks"]
    presets = (
        classic_bp(
            "classic",
            Text("Classic BP"),
            Text("The peaks, the notch, their timing and the energy below over that above 10 Hz go into a BP network."),
            12,
            {
                "steps": [
                    "peaks",
                    {"id": "spectrum-bands", "options": {"edges": [0, 5, 10, 20], "split": 10}},
                    *CLEANING,
                ]
            },
        ),
        Preset(
            "classic-fuzzy",
            Text("Classic AR, PCA and fuzzy clusters"),
            {"steps": ["autoregression", "fill", "encode", "pca"], "model": "fuzzy-classes"},
            Text(
                "AR coefficients are reduced by PCA and grouped by fuzzy c-means. Each group takes its rows' classes."
            ),
        ),
    )
    comparison = ("classic", "classic-fuzzy")
    classes, points = tuple(examples.PULSES), wrist.POINTS
    to_diagnose = classes[::-1]
    simulate = staticmethod(examples.wrist_pulses)

    def verdict(self, study: Study) -> str:
        if not study.classes:
            return self.caution
        return Text(
            "Right on {share} of recordings it has not seen. For research only: this is not a medical device.",
            share=percent(study.result.scores[study.result.targets[0]]["accuracy"]),
        )


class RecordingClasses(RecordingDomain):
    id = cards.GENERAL
    title = Text("Recording classes")
    summary = Text("Sort any recordings into classes: vibration, sound, current or pressure.")
    order = 49
    default_for = "recording"
    guide = (
        Text("It measures each recording in many ways, and learns which measures tell your classes apart."),
        LAYOUTS,
        LIMITS,
    )
    presets = (PACKETS,)
    comparison = ("classic",)
    classes, points = tuple(examples.BEARINGS), bearing.POINTS
    to_diagnose = classes[::-1]
    simulate = staticmethod(examples.bearings)
