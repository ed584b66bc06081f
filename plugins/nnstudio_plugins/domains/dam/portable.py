"""What `tidy_later` and `finish` do to a prediction, for the Python export."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from nnstudio.sdk import Setup, Study, UserError
from nnstudio.sdk.columns import label_key
from nnstudio.sdk.portable import Arrays, Portable, arrays_of
from nnstudio.sdk.text import key_text
from nnstudio_plugins.domains.dam import record
from nnstudio_plugins.domains.dam.jumps import shift
from nnstudio_plugins.domains.dam.readings import new_tables, with_history
from nnstudio_plugins.domains.dam.terms import day_numbers


def portable_readings(study: Study) -> Portable:
    learned = {key: study.learned[key] for key in ("labels", "jumps", "usual")}
    names, past = dict.fromkeys([study.learned["time"], *(seen.name for seen in study.inputs if seen.used)]), {}
    with suppress(UserError):  # a copy without data has no history
        past = arrays_of(with_history(study, new_tables(study))[list(names)])
    sources = record.sources_of(study.learned)
    return Portable(predict_readings, setup=study.setup, sources=sources, past=past, **learned)


def predict_readings(
    rows: Arrays,
    predict: Callable[[Arrays], Arrays],
    setup: Setup,
    labels: str | None,
    sources: list[record.Source],
    jumps: list[dict[str, Any]],
    usual: record.Usual,
    past: Arrays,
) -> Arrays:
    """Each instrument on each row's day; for a long list, also its column of readings. Blank where the loads are."""
    time = str(setup.time)
    dated = ~np.isnat(rows[time])
    rows = rows | {name: record.sound(rows[name], usual[name]) for name in usual if name in rows}
    dates, firsts, which = np.unique(rows[time][dated].astype("datetime64[D]"), return_index=True, return_inverse=True)
    daily = {
        name: record.day_means(values[dated], which, len(dates)) if values.dtype.kind == "f" else values[dated][firsts]
        for name, values in rows.items()
    }
    if past:
        daily = _laid_over(past, daily | {time: dates}, time)
        which = np.searchsorted(daily[time], dates)[which]
    predicted, unknown, days = predict(daily), record.without_loads(daily, setup), day_numbers(daily[time])
    written = (
        np.array([label_key(key_text(cell)) for cell in rows[labels].tolist()]) if labels and labels in rows else None
    )
    results: Arrays = {}
    for source in sources:
        for end in ("", "_lower", "_upper"):
            values = np.where(unknown, np.nan, predicted[source.name + end] - shift(jumps, source.name, days))
            own = results[source.name + end] = np.full(len(dated), np.nan)
            own[dated] = values[which]
            if written is not None and source.label:
                others = results.get(source.column + end, np.nan)
                results[source.column + end] = np.where(written == label_key(source.label), own, others)
    return results


def _laid_over(past: Arrays, later: Arrays, time: str) -> Arrays:
    """The days of both. A later value takes the place of a past one, but a blank does not."""
    dates, daily = np.union1d(past[time], later[time]), {}
    for name, values in past.items():
        given = np.array([cell is not None and cell == cell for cell in later[name].tolist()], bool)
        daily[name] = np.array([None] * len(dates), values.dtype)
        daily[name][np.searchsorted(dates, past[time])] = values
        daily[name][np.searchsorted(dates, later[time][given])] = later[name][given]
    return daily
