"""Whether a recording is like those that were learned."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Recording, State, Study, Text
from nnstudio.sdk.signals.batches import usual_of
from nnstudio_plugins.domains.signals import clouds, vitals

if TYPE_CHECKING:
    from pandas import DataFrame

STRANGEST = 99.0


@dataclass(frozen=True)
class Strangeness:
    """How far rows are from the familiar, by each reason. The usual limit is 1."""

    reasons: tuple[str, ...]
    values: Array  # (rows, reasons)

    @property
    def most(self) -> Array:
        return np.asarray(self.values.max(axis=1).clip(0, STRANGEST))

    def first_over(self, limit: float) -> list[str]:
        """Each row's plainest reason, or an empty one."""
        return [self.reasons[over.argmax()] if over.any() else "" for over in self.values > limit]


def channels(study: Study) -> list[str]:
    return [name for name, kind in study.media.items() if kind == "recording"]


def labelled(study: Study) -> tuple[DataFrame, Array]:
    """The rows of the training table that have a class and a recording, and those classes from 0."""
    table = study.table()
    column = table[study.result.targets[0]].astype(object)
    labels = column.map({key: k for keys in (study.result.outputs, study.classes) for k, key in enumerate(keys)})
    kept = labels.notna() & table[channels(study)].notna().any(axis=1)
    return table[kept], labels[kept].to_numpy(int)


def folds_of(study: Study, rows: DataFrame, labels: Array) -> Array:
    from pandas import Series

    cells = rows[channels(study)[0]]
    sources = [cell.source if isinstance(cell, Recording) and cell.source else row for row, cell in enumerate(cells)]
    return clouds.folds_of(labels, Series(sources).factorize()[0])


def learn(study: Study, rows: DataFrame, features: DataFrame, labels: Array, combines: bool) -> State:
    """Ranges, centres and spreads, but no row."""
    folds, X = folds_of(study, rows, labels), measures(study, features)
    rates = {name: usual_of(rows[name]).rate for name in channels(study)}
    return {
        "rates": rates,
        "ranges": {
            name: vitals.ranges_of(vitals.vital_signs(rows[name], rate), labels) for name, rate in rates.items()
        },
        "classes": clouds.fit_clouds(X, labels, folds, study.ctx.check),
        # A new combination of faults is like no one class, but it does lie along the ways in which the classes differ.
        "all": clouds.fit_clouds(X, 0 * labels, folds, study.ctx.check) if combines and np.ptp(folds) else None,
    }


def strangeness(study: Study, state: State, rows: DataFrame, features: DataFrame, combined: Array) -> Strangeness:
    """`combined` marks the rows in which the model has found a new combination of faults."""
    found: dict[str, Array] = {
        Text("There is no recording"): np.where(rows[channels(study)].isna().all(axis=1), np.inf, 0)
    }
    for name, ranges in state["ranges"].items():
        found |= vitals.doubts(name, vitals.vital_signs(rows[name], state["rates"][name]), ranges)
    if state["classes"]:
        X = measures(study, features)
        apart = clouds.beyond(state["classes"], X).min(axis=1)
        if state["all"]:
            apart = np.where(combined, np.minimum(apart, clouds.beyond(state["all"], X)[:, 0]), apart)
        found[Text("The recording is unlike every class that was learned")] = apart
    return Strangeness(tuple(found), np.column_stack([*found.values()]))


def measures(study: Study, features: DataFrame) -> Array:
    """Those of the recordings. Other inputs, such as a date, have flags of their own when they are new."""
    others = [seen.name for seen in study.inputs if seen.kind != "recording"]
    own = tuple(f"{name} (" for name in channels(study))
    kept = [str(name).startswith(own) or not str(name).startswith(tuple(others)) for name in features]
    return np.clip(features.loc[:, kept].to_numpy(float), -1e12, 1e12)
