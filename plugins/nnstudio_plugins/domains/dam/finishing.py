"""Predictions for the rows as they were given, with the state of each reading that they carry."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Study, Text
from nnstudio.sdk.text import translate
from nnstudio_plugins.domains.dam import record
from nnstudio_plugins.domains.dam.jumps import shift
from nnstudio_plugins.domains.dam.readings import course_of, doubts_about, new_tables
from nnstudio_plugins.domains.dam.states import NO_LOADS, judge, margin_of, rule_of
from nnstudio_plugins.domains.dam.terms import day_numbers

if TYPE_CHECKING:
    from pandas import DataFrame


def finish(added: DataFrame, given: DataFrame, study: Study) -> DataFrame:
    """A long list gets columns named for its column of readings; other rows get them for each instrument.

    The engine knows only the calibration and these rows. So they are predicted again as the Monitor would, after all
    the loads that the project has come to know.
    """
    import pandas as pd

    time, named, rule = study.learned["time"], study.learned["labels"], rule_of(study)
    days, course = day_numbers(given[time].to_numpy()), course_of(study, [*new_tables(study), given])
    places = np.searchsorted(day_numbers(course.times), days)  # past the end for a row with no date
    unknown = np.append(record.without_loads(course.daily, study.setup), True)[places]
    long, columns = named in given, dict[str, Array]()
    flags = added["flags"].astype(object).set_axis(days[added.index]).reindex(days).fillna("").to_numpy(copy=True)
    unbroken = ~np.append(record.after_gap(course.daily, study.setup), True)[places]
    flags[unbroken], claimed = _without(Text("Earlier rows are missing"), flags[unbroken]), np.zeros(len(given), bool)
    held = record.rows_of(record.sources_of(study.learned), given, named if long else None)
    for k, (source, rows) in enumerate(held.items()):
        name, stem = source.name, source.column if long else source.name
        moved = shift(study.learned["jumps"], name, days[rows])
        predicted = np.append(course.predicted[:, k], np.nan)[places[rows]] - moved
        margin = margin_of(study, name)
        parts = {"predicted": predicted, "lower": predicted - margin, "upper": predicted + margin}
        if source.column in given and long == bool(named):
            judged = judge(name, given[source.column].to_numpy(float)[rows], predicted, margin, days[rows], rule)
            parts |= {"state": judged.states, "reason": judged.reasons}
        for part, values in parts.items():
            empty = np.full(len(given), "" if values.dtype == object else np.nan, values.dtype)
            columns.setdefault(f"{stem}_{part}", empty)[rows] = values
        # One instrument may have met fewer loads than the run as a whole, of which the flags already tell.
        doubts = np.append(doubts_about(course.daily, name, study), "")[places[rows]]
        flags[rows], claimed[rows] = np.where(flags[rows] == "", doubts, flags[rows]), True
    if long:
        flags[~claimed & given[named].notna().to_numpy()] = Text("The model does not know this instrument")
    flags[unknown] = NO_LOADS
    columns["flags"] = flags
    return pd.DataFrame({name: _said(v) if v.dtype == object else v for name, v in columns.items()}, given.index)


def _without(doubt: Text, flags: Array) -> list[str]:
    kept = {text: "; ".join(part for part in text.split("; ") if part != translate(doubt)) for text in set(flags)}
    return [kept[text] for text in flags]


def _said(texts: Array) -> list[str]:
    known = {text: str(translate(text)) for text in set(texts)}
    return [known[text] for text in texts]
