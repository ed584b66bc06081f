"""What `tidy_later` and `finish` do to a prediction, for the Python export."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nnstudio.sdk import Setup, Study
from nnstudio.sdk.columns import label_key
from nnstudio.sdk.portable import Arrays, Portable
from nnstudio.sdk.text import key_text
from nnstudio_plugins.domains.dam import record
from nnstudio_plugins.domains.dam.jumps import shift
from nnstudio_plugins.domains.dam.terms import day_numbers


def portable_readings(tidy: Portable, study: Study) -> Portable:
    """`tidy` gives each row the loads of its day."""
    learned, sources = study.learned, record.sources_of(study.learned)
    return Portable(
        predict_readings, tidy=tidy, setup=study.setup, named=learned["labels"], sources=sources, jumps=learned["jumps"]
    )


def predict_readings(
    rows: Arrays,
    predict: Callable[[Arrays], Arrays],
    tidy: Portable,
    setup: Setup,
    named: str | None,
    sources: list[record.Source],
    jumps: list[dict[str, Any]],
) -> Arrays:
    """Each instrument on each row's day; for a long list, also its column of readings. Blank where the loads are."""
    time = str(setup.time)
    dated = ~np.isnat(rows[time])
    means = tidy({name: values[dated] for name, values in rows.items()})
    _, firsts, which = np.unique(means[time], return_index=True, return_inverse=True)
    daily: Any = {name: values[firsts] for name, values in means.items()}
    predicted, unknown, days = predict(daily), record.without_loads(daily, setup), day_numbers(daily[time])
    written = (
        np.array([label_key(key_text(cell)) for cell in rows[named].tolist()]) if named and named in rows else None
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
