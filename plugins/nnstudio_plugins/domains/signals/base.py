"""What the cards for recordings share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Conclusion, Domain, Example, Label, Role, Setup, State, Study, Text, Tidied, kind_of, option
from nnstudio.sdk.text import joined, translate
from nnstudio_plugins.domains.signals import familiar
from nnstudio_plugins.domains.signals.combinations import Several, faults_in
from nnstudio_plugins.domains.signals.diagnosis import faults_of, with_diagnosis
from nnstudio_plugins.domains.signals.examples import CLASS, RECORDING
from nnstudio_plugins.domains.signals.tabs.diagnose import NEW_RECORDINGS

if TYPE_CHECKING:
    from pandas import DataFrame

LAYOUTS = Text(
    "Give a folder for each class (CSV, .mat or WAV), or a table with a recording in each row or column, or a log "
    "with times. Long recordings are cut into windows. Say the sampling rate if the files do not."
)
MEASURES: list[Any] = [
    "signal-statistics",
    {"id": "spectrum-bands", "options": {"bands": 24}},
    {"id": "spectrum-bands", "options": {"bands": 12, "spacing": "log"}},
    {"id": "spectrum-bands", "options": {"bands": 20, "spacing": "log", "envelope": True, "normalise": True}},
    {"id": "wavelet-bands", "options": {"log": True}},
    {"id": "short-time-fourier", "options": {"bands": 4}},
]
CLEANING = ["fill", "encode", "scale"]


class RecordingDomain(Domain):
    group = Text("Signals")
    reading: ClassVar[dict[str, Any]] = {"holds": "recordings"}
    roles = (
        Role(
            "target",
            Text("Class"),
            Text("The state that each recording shows. Write several faults at once as “R1+C2”."),
            headers=(
                "class",
                "label",
                "fault",
                "state",
                "condition",
                "类别",
                "标签",
                "故障",
                "故障类型",
                "状态",
                "脉象",
            ),
            kind=None,
            required=True,
        ),
    )
    headings = (
        Text("{name}_nearest"),
        Text("{name}_whole_recording"),
        Text("probability_of_fault_{name}"),
        Text("strangeness"),
    )
    # The Recordings tab lists the mistakes, and a grade would be given even to a recording that is Unknown.
    without_tabs = ("worst", "grades")
    measures: ClassVar[list[Any]] = MEASURES
    caution: ClassVar[Label] = ""  # said with every diagnosis
    classes: ClassVar[tuple[str, ...]]  # of the example
    each: ClassVar[int] = 40  # how many recordings it has of each
    to_diagnose: ClassVar[tuple[str, ...]]  # the classes of its new recordings
    points: ClassVar[int]  # of a row of the blank sheet

    class Options(sdk.Options):
        several: Several = option(
            "auto",
            Text("Several faults at once"),
            Text("Automatic allows them if a class is named like “R1+C2”. Commas, 、 and & join faults too."),
            labels={"auto": Text("Automatic"), "yes": Text("Yes"), "no": Text("No, one class at a time")},
        )

    @abstractmethod
    def simulate(self, classes: Sequence[str], rng: np.random.Generator) -> DataFrame:
        """A recording of each of these classes."""

    def example(self) -> Example:
        known = self.classes * self.each
        table = self.simulate(known + self.to_diagnose, np.random.default_rng(0))
        new = table[len(known) :].drop(columns=CLASS).reset_index(drop=True)
        name = Text("{title} (simulated)", title=self.title)
        settings = {"validation.method": "holdout"}
        return Example(name, table[: len(known)], (str(CLASS),), new, settings, {NEW_RECORDINGS.id: new}).translated(
            (RECORDING, CLASS, *self.classes)
        )

    def settings(self) -> dict[str, Any]:
        steps = [*self.measures, "calendar", *CLEANING]
        return {"task": "classification", "steps": steps, "model": "each-fault", "validation.test_share": 0.3}

    def blank_sheet(self) -> DataFrame:
        from pandas import DataFrame

        return DataFrame(columns=[translate(CLASS), *(str(point + 1) for point in range(self.points))])

    def tidy(self, frame: DataFrame, setup: Setup, learned: State | None) -> Tidied:
        """“C2, R1” and “R1+C2” become one class, spelled as most rows have it."""
        if learned is not None or len(setup.targets) != 1 or kind_of(column := frame[setup.targets[0]]) != "text":
            return Tidied(frame)
        counts = column.value_counts()
        faults = faults_in([str(name) for name in counts.index[counts > 0]], self.options.several)
        if faults is None:
            return Tidied(frame)
        spellings = {
            name: faults.spelling(present) for name, present in zip(faults.classes, faults.present, strict=True)
        }
        notes: list[Label] = [
            Text("“{other}” is taken as “{name}”.", other=other, name=name)
            for other, name in spellings.items()
            if other != name
        ]
        if faults_in(list(dict.fromkeys(spellings.values())), self.options.several):
            notes.append(Text("These faults can be reported together: {names}.", names=joined(faults.names)))
        classes = column.astype(object).map(spellings).astype("category")
        return Tidied(frame.assign(**{setup.targets[0]: classes}), notes=tuple(notes))

    def conclude(self, study: Study) -> Conclusion:
        if not (study.classes and familiar.channels(study)):
            return Conclusion(sentence=self.verdict(study))
        rows, labels = familiar.labelled(study)
        learned = familiar.learn(study, rows, study.features(rows), labels, bool(faults_of(study)))
        return Conclusion({"familiar": learned, "caution": self.caution}, self.verdict(study))

    def verdict(self, study: Study) -> Label:
        """In place of the usual sentence, if anything."""
        return ""

    def finish(self, added: DataFrame, given: DataFrame, study: Study) -> DataFrame:
        return with_diagnosis(added, given, study) if study.concluded else added
