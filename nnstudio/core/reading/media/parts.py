"""Which columns of a table are samples, and which give a time, a rate or a label."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from nnstudio.core.reading.labels import match_names
from nnstudio.core.reading.media import headings
from nnstudio.core.reading.media.takes import DAY
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Array, kind_of, names_of
from nnstudio.sdk.formats import RATE

LEAST_SAMPLES = 16
_EXCEL_1970 = 25_569


class Parts(NamedTuple):
    samples: list[str]
    labels: list[str]  # text, and numbers that are known not to be samples
    time: str | None
    rate: str | None


def with_times(frame: pd.DataFrame) -> pd.DataFrame:
    """A log's times of day as seconds, and Excel's or Unix's numbers as dates, which a table would leave alone."""
    name = next((name for name in frame.columns if headings.TIME.fullmatch(name)), None)
    if name is None or len(frame) < LEAST_SAMPLES or frame.shape[1] > LEAST_SAMPLES or names_of(frame, "date"):
        return frame
    column = frame[name]
    if kind_of(column) == "text":
        texts = column.astype(str).str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
        seconds = pd.to_timedelta(texts, errors="coerce").dt.total_seconds()
        seconds += DAY * (seconds.diff() < -0.9 * DAY).cumsum()  # past midnight
        return frame.assign(**{name: seconds}).rename(columns={name: "Time (s)"}) if seconds.count() else frame
    daily = 1 / max(column.sort_values().diff().median(), 1e-9)
    if column.between(25_000, 60_000).all() and np.isclose(daily, (24, 48, 96, 144, 288, 720, 1440), 0.02).any():
        column = ((column - _EXCEL_1970) * DAY).round()
    unix = column.dropna().between(5e8, 4e9).all() and column.count()
    return frame.assign(**{name: pd.to_datetime(column, unit="s").astype("M8[us]")}) if unix else frame


def parts_of(frame: pd.DataFrame, choices: ReadChoices) -> Parts:
    kinds = {str(name): dtype.kind for name, dtype in frame.dtypes.items()}
    numbers = [name for name, kind in kinds.items() if kind in "fiu"]
    # Columns with no names are numbered afresh in each file, so training's numbers say nothing about new rows.
    known = [name for name in (choices.like.others if choices.like else ()) if not headings.unnamed(name)]
    kept = set(match_names([*choices.keep, *known], kinds).values())
    kept |= {name for name in numbers if headings.LABEL.fullmatch(name) or headings.ID.fullmatch(name)} - {"Recording"}
    rate = next((name for name in numbers if RATE.fullmatch(name) and frame[name].nunique() <= 10), None)
    dates = [name for name, kind in kinds.items() if kind == "M"]
    time = next(iter(dates or (name for name in numbers if headings.TIME.fullmatch(name))), None)
    free = [name for name in numbers if name not in kept and name not in (rate, time)]
    numbered = {name for run in headings.families(free).values() if len(run) >= LEAST_SAMPLES - 1 for name in run}
    free = [name for name in free if name in numbered or frame[name].count()]
    if (
        len(free) > 1
        and (free[0] not in numbered or free[0] == "Column 1")
        and _counts_up(frame[free[0]].to_numpy(float), free[0])
    ):
        time, free = time or free[0], free[1:]
    labels = [
        n for n, kind in kinds.items() if (kind == "O" or n in kept) and n not in (time, rate) and frame[n].count()
    ]
    return Parts(free, labels, time, rate)


def runs_across(frame: pd.DataFrame, parts: Parts, choices: ReadChoices) -> dict[str, list[str]]:
    """For each channel, the numbered columns that hold its samples if each row is a recording."""
    runs = {stem: names for stem, names in headings.families(parts.samples).items() if len(names) >= LEAST_SAMPLES - 1}
    if len(runs) > 1 and not (parts.labels or parts.rate or (choices.like and len(choices.like.columns) > 1)):
        return {}  # Normal_1 to Normal_20, then Worn_1 to Worn_20
    for stem, names in runs.items():
        if headings.unnamed(names[0]) and not parts.labels and not (choices.like and choices.like.length == len(names)):
            middle = frame[names[1:-1][:200]].to_numpy(float)
            ends = [name for name in (names[0], names[-1]) if is_code(frame[name], middle)]
            runs[stem] = [name for name in names if name not in ends]
    return runs


def is_code(column: "pd.Series[float]", samples: Array) -> bool:
    """Whether a column with no name holds a few whole numbers, where the samples beside it have many values."""
    values = column.to_numpy(float)
    if np.isnan(values).mean() > 0.5 or np.nanmax(values % 1):
        return False
    distinct = column.nunique()
    if np.nanmax(samples % 1, initial=0):
        return 1 < distinct <= max(len(values) / 2, 10) or (len(values) >= 5 and distinct == 1 and bool(values.all()))
    return 1 < distinct <= 100 and distinct * 4 <= pd.DataFrame(samples).nunique().min()


def _counts_up(values: Array, name: str) -> bool:
    """A first column of times or sample numbers, whatever its name."""
    steps = np.diff(values)
    if len(steps) < LEAST_SAMPLES - 1:
        return bool(headings.COUNTER.fullmatch(name))
    usual = np.median(steps)
    return bool(usual > 0 and np.mean(np.abs(steps - usual) <= 0.3 * usual) > 0.95)
