"""A table with a row for each sample, laid on evenly spaced times and parted into days or unbroken stretches."""

from typing import Any

import numpy as np
import pandas as pd

from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.media import headings
from nnstudio.core.reading.media.parts import LEAST_SAMPLES, Parts
from nnstudio.core.reading.media.takes import DAY, RECORDING, Take, same_rate, trimmed
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Array, Text

LONG_GAP = 64  # samples; after a longer one, windows start afresh


def log_takes(
    name: str, frame: pd.DataFrame, parts: Parts, choices: ReadChoices, findings: Findings, whole: bool
) -> list[Take]:
    """`whole` is for a file that is one recording: it is not cut into days, and its rows get no dates."""
    if parts.time and (blank := frame[parts.time].isna()).any() and not blank.all():
        findings.note(Text("Rows with no time were left out: {count}.", count=blank.sum()))
        frame = frame[~blank]
    keys = _keys(frame, parts)
    logs = frame.groupby(keys, observed=True, sort=False, dropna=False) if keys else [((), frame)]
    return [
        take
        for key, rows in logs
        for take in _takes(" ".join(map(str, key)) or name, rows, parts, choices, findings, whole)
    ]


def _keys(frame: pd.DataFrame, parts: Parts) -> list[str]:
    """If times repeat, the columns that tell the logs of several stations or trials apart."""
    if not parts.time or not parts.labels or frame[parts.time].duplicated().mean() < 0.3:
        return []
    choices = [*([name] for name in parts.labels), parts.labels]
    return next((keys for keys in choices if frame.duplicated([parts.time, *keys]).mean() < 0.05), [])


def _takes(
    name: str, rows: pd.DataFrame, parts: Parts, choices: ReadChoices, findings: Findings, whole: bool
) -> list[Take]:
    values = rows[parts.samples].to_numpy(float)
    times = rows[parts.time].to_numpy() if parts.time and rows[parts.time].nunique() > 1 else None
    dated, places, rate = times is not None and times.dtype.kind == "M", np.arange(len(rows)), 0.0
    if times is not None:
        order = np.argsort(times, kind="stable")
        rows, values, times = rows.iloc[order], values[order], times[order]
        numbers = (times - times[0]) / np.timedelta64(1, "s") if dated else times - float(times[0])
        places, step = _places(numbers, values)
        rate = _rate(1 / step if dated else _per_second(str(parts.time), step))
        if (
            not dated
            and choices.rate
            and any(same_rate(rate * unit, choices.rate) for unit in (1e3, 1e6, 1 / 60, 1 / 3600))
        ):
            rate = choices.rate  # the times were not in seconds
        if doubled := len(places) - len(np.unique(places)):
            findings.note(Text("Readings that share a time with another were averaged: {count}.", count=doubled))
    if parts.rate and not rate:
        rate = max(float(np.nan_to_num(rows[parts.rate].max())), 0)
    clock = str(parts.time) if dated and not whole else ""
    titles = parts.samples if len(parts.samples) > 1 or not headings.unnamed(parts.samples[0]) else [RECORDING]
    labels = rows[[label for label in parts.labels if rows[label].nunique() <= max(len(rows) / 4, 1)]]  # not remarks
    if times is not None and clock and _by_day(rate, places[-1], choices, findings):
        return _days(name, times, dict(zip(titles, values.T, strict=True)), labels, rate, clock)
    # A label that is typed only where it changes holds until the next.
    sparse = [name for name, column in labels.items() if not (column.notna() & column.shift().notna()).any()]
    labels = labels.assign(**{str(name): labels[name].ffill() for name in sparse})
    codes = np.array([pd.factorize(column)[0] for _, column in labels.items()], int).reshape(-1, len(rows))
    changed = np.diff(codes, prepend=-2).any(axis=0) | (np.arange(len(rows)) == 0)
    firsts = np.flatnonzero(changed | (np.diff(places, prepend=0) > LONG_GAP))
    takes, episodes = list[Take](), np.cumsum(changed)
    for first, end in zip(firsts, [*firsts[1:], len(rows)], strict=True):
        at = places[first:end] - places[first]
        channels = {title: _laid(at, values[first:end, k], at[-1] + 1) for k, title in enumerate(titles)}
        others = _commonest(labels[first : first + 1])
        if times is not None and clock:
            others = {clock: times[first]} | others
        title = name if len(firsts) == 1 else f"{name} #{len(takes) + 1}"
        source = "" if len(firsts) == 1 else f"{name} ({episodes[first]})"
        channels = {key: trimmed(samples) for key, samples in channels.items()} if len(titles) == 1 else channels
        takes.append(Take(title, channels, rate, others, source, int(places[first]), clock))
    return [take for take in takes if take.length >= LEAST_SAMPLES]


def _places(times: Array, values: Array) -> tuple[Array, float]:
    """Each row's place among evenly spaced times, and their step."""
    gaps = np.diff(times)
    usual, tied = float(np.median(gaps[gaps > 0])), gaps == 0
    even = np.abs(times - np.linspace(0, times[-1], len(times))).max() <= 1.01 * usual
    if even and tied.mean() > 0.05 and np.diff(np.nan_to_num(values), axis=0)[tied].any():
        # The clock is coarser than the sampling.
        ticks = np.flatnonzero(~tied) + 1
        span = (times[ticks[-1]] - times[ticks[0]]) / (ticks[-1] - ticks[0]) if len(ticks) > 1 else usual / ticks[0]
        return np.arange(len(times)), float(span)
    steps = np.round(gaps / usual)
    step = float(gaps[steps == 1].mean()) if (steps == 1).any() else usual
    return np.concatenate([[0], np.cumsum(np.round(gaps / step))]).astype(np.int64), step


def even_rate(times: Array, heading: str) -> float | None:
    """The rate of times that rise with no gap or repeat, and None for any others."""
    if not (np.diff(times) > 0).all():
        return None
    places, step = _places(times - times[0], times)
    return _rate(_per_second(heading, step)) if np.array_equal(places, np.arange(len(times))) else None


def _per_second(heading: str, step: float) -> float:
    """Times with no unit are seconds, unless they only count the samples."""
    unit = match["unit"] if (match := headings.TIME.fullmatch(heading)) else None
    if not unit and (step % 1 == 0 or not (match or headings.unnamed(heading))):
        return 0.0
    return 1 / (step * headings.SECONDS.get((unit or "").lower(), 1))


def _rate(rate: float) -> float:
    """Instruments take a whole number of samples a second, or of seconds a sample; written times are rounded."""
    if 0 < rate < 1:
        return 1 / _rate(1 / rate)
    likely = ((round(rate), 1e-6), (float(f"{rate:.3g}"), 3e-4), (round(rate), 1e-3))
    return float(next((whole for whole, slack in likely if abs(whole - rate) <= slack * rate), rate))


def _by_day(rate: float, span: int, choices: ReadChoices, findings: Findings) -> bool:
    daily = round(DAY * (choices.like.rate if choices.like and choices.like.rate else rate))
    window = choices.window or (choices.like.length if choices.like else None)
    suits = daily >= LEAST_SAMPLES and (daily <= 2880 or span >= 10 * daily)
    by_day = window == daily if window or choices.window == 0 else suits
    if by_day and "window" not in findings.taken:
        findings.taken["window"] = daily
        findings.note(Text("The log was cut into days of {count} samples, a row for each.", count=daily))
    return by_day


def _days(
    name: str, times: Array, channels: dict[str, Array], labels: pd.DataFrame, rate: float, clock: str
) -> list[Take]:
    daily = round(DAY * rate)
    steps = times.astype(np.int64) / 1e6 * daily / DAY
    phase = np.angle(np.exp(2j * np.pi * steps).mean()) / (2 * np.pi)  # a logger may read at two minutes past
    days, places = np.divmod(np.round(steps - (phase if phase > -0.1 else phase + 1)).astype(np.int64), daily)
    firsts = np.flatnonzero(np.diff(days, prepend=days[0] - 1))
    takes: list[Take] = []
    for first, end in zip(firsts, [*firsts[1:], len(days)], strict=True):
        date, found = np.datetime64(int(days[first]), "D"), _commonest(labels[first:end])
        # Days in a row with one label are much alike, and so must stay on one side of a test.
        same = takes and all(takes[-1].others[key] == value for key, value in found.items())
        samples = {title: _laid(places[first:end], values[first:end], daily) for title, values in channels.items()}
        source, start = takes[-1].source if same else f"{name} {date}", int(days[first] - days[0]) * daily
        takes.append(Take(str(date), samples, rate, {clock: date.astype("M8[us]")} | found, source, start))
    return takes


def _laid(places: Array, values: Array, length: int) -> Array:
    """The mean of the values at each place, and NaN where there is none."""
    known = ~np.isnan(values)
    counts = np.bincount(places[known], minlength=length)
    return np.bincount(places[known], values[known], length) / np.where(counts, counts, np.nan)


def _commonest(labels: pd.DataFrame) -> dict[str, Any]:
    return {str(name): next(iter(column.dropna().mode().tolist()), None) for name, column in labels.items()}
