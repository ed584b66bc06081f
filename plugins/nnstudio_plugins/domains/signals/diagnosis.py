"""From a model's probabilities to what is reported: the faults, Unknown, and the verdict on a whole recording."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Array, Recording, Study, Text, fresh_name
from nnstudio.sdk.text import translate
from nnstudio_plugins.domains.signals.combinations import Faults, faults_in
from nnstudio_plugins.domains.signals.each_fault import EachFault, log_likelihoods
from nnstudio_plugins.domains.signals.familiar import channels, strangeness

if TYPE_CHECKING:
    from pandas import DataFrame

UNKNOWN_TAB = "unknown-recordings"
NEARLY_A_DAY = 23 * 3600
NEW_ODDS = 3.0  # a combination that training never had must be this many times as likely as any that it had


@dataclass(frozen=True)
class Diagnosis:
    """Each array has a line for each row."""

    probabilities: Array  # of each class
    faults: Faults | None
    chances: Array  # of each fault, if they can come together
    nearest: list[Any]  # a class as the user wrote it, or a new combination
    strangeness: Array
    reasons: list[str]  # why it is unknown, if it is
    verdicts: list[Any]
    whole: list[Any]  # for a window, the verdict on its recording; else None


def faults_of(study: Study) -> Faults | None:
    return faults_in(study.result.outputs, study.setup.domain["several"])


def unknown_word(study: Study) -> str:
    return fresh_name(translate(Text("Unknown")), study.result.outputs)


def diagnose(study: Study, rows: DataFrame, probabilities: Array) -> Diagnosis:
    faults, features, model = faults_of(study), study.features(rows), study.model
    if faults and isinstance(model.plugin, EachFault):
        chances = model.plugin.chances(model.state, features.to_numpy(float))
    else:
        chances = probabilities @ faults.present if faults else probabilities[:, :0]
    nearest, combined = _likeliest(study, faults, probabilities, chances)
    strange = strangeness(study, study.concluded["familiar"], rows, features, combined)
    reasons, word = strange.first_over(study.analysis(UNKNOWN_TAB).limit), unknown_word(study)
    verdicts = [word if reason else name for name, reason in zip(nearest, reasons, strict=True)]
    whole: list[Any] = [None] * len(rows)
    for windows in windows_by_source(rows[channels(study)[0]]).values():
        known, verdict = [row for row in windows if not reasons[row]], word
        if 2 * len(known) > len(windows):
            means = (each[known].mean(axis=0, keepdims=True) for each in (probabilities, chances))
            verdict = _likeliest(study, faults, *means)[0][0]
        for row in windows:
            whole[row] = verdict
    return Diagnosis(probabilities, faults, chances, nearest, strange.most, reasons, verdicts, whole)


def windows_by_source(cells: Any) -> dict[str, list[int]]:
    """The days of a log are not among them: a machine's state changes from day to day, so each stands alone."""
    found: dict[str, list[int]] = {}
    for row, cell in enumerate(cells):
        if isinstance(cell, Recording) and cell.source and not 0 < NEARLY_A_DAY * cell.rate <= len(cell.samples):
            found.setdefault(cell.source, []).append(row)
    return found


def with_diagnosis(added: DataFrame, given: DataFrame, study: Study) -> DataFrame:
    from pandas import Series

    target, classes = study.result.targets[0], [f"probability_{name}" for name in study.result.outputs]
    found = diagnose(study, given, added[classes].to_numpy())
    first: dict[str, Any] = {
        f"{target}_predicted": Series(found.verdicts, added.index),
        f"{target}_nearest": found.nearest,
    }
    if any(verdict is not None for verdict in found.whole):
        first[f"{target}_whole_recording"] = Series(found.whole, added.index, object)
    if found.faults:
        first |= {f"probability_of_fault_{name}": found.chances[:, k] for k, name in enumerate(found.faults.names)}
    flags = [
        "; ".join(filter(None, [translate(ours), theirs]))
        for ours, theirs in zip(found.reasons, added["flags"], strict=True)
    ]
    result = added.assign(**first, strangeness=found.strangeness, flags=Series(flags, added.index, "category"))
    return result[[*first, *(name for name in result if name not in (*first, "flags")), "flags"]]


def _likeliest(study: Study, faults: Faults | None, probabilities: Array, chances: Array) -> tuple[list[Any], Array]:
    """Each row's class or new combination, and which rows have the latter."""
    names: list[Any] = [study.classes[k] for k in probabilities.argmax(axis=1)]
    combined = np.zeros(len(names), bool)
    if faults:
        for row in np.flatnonzero((chances > 0.5).sum(axis=1) > 1):
            present = chances[row] > 0.5
            if log_likelihoods(chances[[row]], np.vstack([present, faults.present]))[0, 1:].max() < -np.log(NEW_ODDS):
                names[row], combined[row] = faults.spelling(present), True
    return names, combined
