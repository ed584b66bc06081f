"""The readings that the tabs show, old and new, each with its prediction and state."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Slot, Study, Text, UserError
from nnstudio_plugins.domains.dam import record
from nnstudio_plugins.domains.dam.checks import some
from nnstudio_plugins.domains.dam.jumps import shift
from nnstudio_plugins.domains.dam.states import Judged, judge, margin_of, outside_range, rule_of
from nnstudio_plugins.domains.dam.terms import day_numbers
from nnstudio_plugins.domains.dam.tidying import tidy_later

if TYPE_CHECKING:
    from pandas import DataFrame

NEW_READINGS = Slot(
    "dam-readings",
    Text("New readings"),
    Text("Readings since the calibration, laid out like the first table."),
    grows=True,
)
NEW_LOADS = Slot(
    "dam-loads",
    Text("New loads"),
    Text("Water level and weather of those days, if they are in a file of their own."),
    grows=True,
)


@dataclass(frozen=True)
class Readings:
    """One instrument's, in time order."""

    name: str
    times: Array
    measured: Array
    predicted: Array
    margin: float
    judged: Judged
    doubts: Array  # about each one's loads, in words


@dataclass(frozen=True)
class Course:
    """Every day that is known, with each instrument's prediction."""

    daily: DataFrame
    times: Array
    predicted: Array  # (days, instruments); NaN where the loads are unknown


def with_history(study: Study, parts: Sequence[DataFrame]) -> DataFrame:
    """One row a day: what the project knows, and over it these rows, which are laid out as the user's table is."""
    time, known = study.learned["time"], []
    with suppress(UserError):  # a copy without data has no history
        known.append(study.history())
    known += [tidy_later(part, study.learned) for part in parts]
    if not known:
        raise UserError(Text("This copy was saved without data. Load new readings, with the loads of the last year."))
    daily = known[0].set_index(time)
    for later in known[1:]:
        daily = later.set_index(time).combine_first(daily)
    absent = [seen.name for seen in study.inputs if seen.used and seen.name not in (time, *daily.columns)]
    return daily.reindex(columns=[*daily.columns, *absent]).reset_index()


def new_tables(study: Study) -> list[DataFrame]:
    tables = {slot: table for slot in (NEW_LOADS, NEW_READINGS) if (table := study.attached(slot)) is not None}
    for slot, table in tables.items():
        if (time := study.learned["time"]) not in table:
            raise UserError(Text("“{table}” needs the column “{name}”.", table=slot.title, name=time))
    return list(tables.values())


def course_of(study: Study, parts: Sequence[DataFrame] = ()) -> Course:
    daily = with_history(study, parts)
    predicted = np.where(record.without_loads(daily, study.setup)[:, None], np.nan, study.outputs(daily))
    return Course(daily, daily[study.learned["time"]].to_numpy(), predicted)


def doubts_about(daily: DataFrame, name: str, study: Study) -> Array:
    """(days,) in words: why this instrument's band may not hold."""
    doubts = outside_range(daily, name, study)
    doubts[record.after_gap(daily, study.setup) & (doubts == "")] = Text("The loads of earlier weeks are missing")
    return doubts


def new_readings(study: Study) -> tuple[Course, list[Readings]]:
    """Those after each instrument's calibration, whether loaded for monitoring or added to the table since."""
    import pandas as pd

    tables, time, named = new_tables(study), study.learned["time"], study.learned["labels"]
    course, sources, rule = course_of(study, tables), record.sources_of(study.learned), rule_of(study)
    given = pd.concat([course.daily[[time]][:0], *tables], ignore_index=True)
    days, given_days = day_numbers(course.times), day_numbers(given[time].to_numpy())
    held, found = record.rows_of(sources, given, named), []
    for k, (source, rows) in enumerate(held.items()):
        name, last = source.name, study.concluded["instruments"][source.name]["last"]
        values = given[source.column].to_numpy(float) if source.column in given else np.full(len(given), np.nan)
        rows = rows[~np.isnan(values[rows]) & (given_days[rows] > last)]
        added = course.daily[name].notna().to_numpy() & (days > last) & ~np.isin(days, given_days[rows])
        times = np.concatenate([course.times[added], given[time].to_numpy()[rows]])
        loaded = values[rows] + shift(study.learned["jumps"], name, given_days[rows])
        if len(order := np.argsort(times, kind="stable")):
            times, measured = times[order], np.append(course.daily[name][added], loaded)[order]
            places, margin = np.searchsorted(days, day_numbers(times)), margin_of(study, name)
            predicted, doubts = course.predicted[places, k], doubts_about(course.daily, name, study)[places]
            judged = judge(name, measured, predicted, margin, days[places], rule)
            found.append(Readings(name, times, measured, predicted, margin, judged, doubts))
    _note_unjudged(study, given, held)
    return course, found


def _note_unjudged(study: Study, given: DataFrame, held: dict[record.Source, Array]) -> None:
    """Silence must not be taken for normal."""
    time, named = study.learned["time"], study.learned["labels"]
    columns = [name for name in dict.fromkeys(source.column for source in held) if name in given]
    read = given[columns].notna().any(axis=1).to_numpy(copy=True)
    if undated := int((read & given[time].isna()).sum()):
        study.notes.append(Text("New readings with no date are not judged: {count}.", count=undated))
    if named and named not in given and read.any():
        raise UserError(Text("“{table}” needs the column “{name}”.", table=NEW_READINGS.title, name=named))
    known = {time, named, *columns, *(seen.name for seen in study.inputs)}.union(*study.setup.roles.values())
    strangers = [str(name) for name in given.columns if name not in known and given[name].dtype.kind in "fi"]
    if named in given:
        read[np.concatenate(list(held.values()))] = False
        strangers = [label or "–" for label in dict.fromkeys(record.labels(given, named)[read])]
    if strangers:
        study.notes.append(Text("Not judged, because this run has no model of them: {names}.", names=some(strangers)))
