"""From recordings as they were read to the rows of a table: one rate, the same channels, and windows."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nnstudio.core.reading.findings import Findings, listed
from nnstudio.core.reading.media.cells import media_frame
from nnstudio.core.reading.media.channels import on_the_same_channels
from nnstudio.core.reading.media.takes import Take, mended, resampled, same_rate
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Array, Context, Recording, Text, UserError
from nnstudio.sdk.formats import MAX_CELLS

SHORT, LONG = 4096, 65_536  # samples
LEAST_WINDOW = 16


def recordings_frame(takes: list[Take], choices: ReadChoices, findings: Findings, ctx: Context) -> pd.DataFrame:
    takes = _at_one_rate(on_the_same_channels(takes, choices, findings), choices, findings, ctx)
    window = findings.taken["window"] = _window(takes, choices, findings)
    rows: list[dict[str, Any]] = []
    lost, filled, cut = list[str](), 0, 0
    for take in takes:
        ctx.check()
        pieces = _pieces(take, window)
        cut += len(pieces) > 1
        for piece in pieces:
            whole = {name: mended(samples) for name, samples in piece.channels.items()}
            if whole and all(samples is not None for samples in whole.values()):
                filled += any(whole[name] is not samples for name, samples in piece.channels.items())
                rows.append({name: _cell(piece, samples) for name, samples in whole.items()} | piece.others)
                continue
            lost += [piece.name] * bool(whole)
            if choices.as_written or findings.taken.get("layout") == "rows":
                rows.append(dict.fromkeys(whole) | piece.others)
    if not any(isinstance(cell, Recording) for row in rows for cell in row.values()):
        raise UserError(
            Text("No recording is complete enough to use. Check these for gaps: {names}.", names=listed(lost))
        )
    if cut:
        findings.note(Text("Long recordings were cut into windows of {count} samples, a row for each.", count=window))
    if short := [take.name for take in takes if 0 < take.length < 0.99 * window and not take.source]:
        findings.note(Text("These are shorter than a window, and were kept whole: {names}.", names=listed(short)))
    if filled:
        findings.note(Text("Rows in which short gaps were filled along a straight line: {count}.", count=filled))
    if lost:
        message = Text(
            "Recordings with too many samples missing to be used: {count} ({names}).",
            count=len(lost),
            names=listed(lost),
        )
        findings.note(message)
    return media_frame(rows, choices)


def _cell(take: Take, samples: Array | None) -> Recording:
    assert samples is not None
    return Recording(take.name, samples, take.rate, take.source, take.start)


def _pieces(take: Take, window: int) -> list[Take]:
    if not window or take.length <= window:
        return [take]
    pieces = []
    for first in range(0, take.length - window + 1, window):
        others = take.others
        if take.clock:
            others = others | {take.clock: others[take.clock] + np.timedelta64(round(1e6 * first / take.rate), "us")}
        channels = {name: samples[first : first + window] for name, samples in take.channels.items()}
        name = f"{take.name} [{first + 1}–{first + window}]"
        pieces.append(Take(name, channels, take.rate, others, take.source or take.name, take.start + first))
    return pieces


def _window(takes: list[Take], choices: ReadChoices, findings: Findings) -> int:
    """Windows are there to give each class enough rows, so recordings that are short, or many, stay whole."""
    lengths = [take.length for take in takes if take.length]
    if choices.window and choices.window < LEAST_WINDOW:
        raise UserError(Text("A window needs at least {count} samples. Use 0 for no windows.", count=LEAST_WINDOW))
    if choices.like and not choices.window and max(lengths, default=0) >= 2 * choices.like.length:
        return choices.like.length
    if choices.window is not None or not lengths or "window" in findings.taken:
        return int(findings.taken.get("window", choices.window or 0))
    classes = len({tuple(v for v in take.others.values() if isinstance(v, str | int)) for take in takes})
    usual, each, samples = np.median(lengths), len(lengths) / classes, sum(lengths) / classes
    many = each >= 10 or findings.taken.get("layout") == "rows"
    if usual < (LONG if many else SHORT if each >= 3 else 1024):
        return 0
    wanted = min(np.clip(samples / 50, 1024, 8192), max(samples / 16, 128), usual / 2)
    return 1 << int(np.log2(wanted))


def _at_one_rate(takes: list[Take], choices: ReadChoices, findings: Findings, ctx: Context) -> list[Take]:
    trained = choices.like.rate if choices.like else 0.0
    stated = Counter(take.rate for take in takes if take.rate)
    assumed = choices.rate or trained or max(stated, key=stated.__getitem__, default=0.0)
    rates = Counter(take.rate or assumed for take in takes if take.channels)
    rate = trained or max(rates, key=rates.__getitem__, default=0.0)
    if choices.like and not trained:  # the model knows frequencies only per sample
        return [replace(take, rate=0.0, clock="") for take in takes]
    if rate and sum(t.length * len(t.channels) * rate / (t.rate or assumed) for t in takes) > 2.5 * MAX_CELLS:
        raise UserError(
            Text("At {rate} samples a second, these recordings are too long. Read fewer at once.", rate=rate)
        )
    if others := sorted(each for each in rates if not same_rate(each, rate)):
        message = Text(
            "Recordings at {others} samples a second were resampled to {rate}.",
            others=listed([f"{each:.6g}" for each in others]),
            rate=f"{rate:.6g}",
        )
        findings.note(message)
    if not rate:
        findings.note(Text("No sampling rate was found. Give it under Reading options to see frequencies in hertz."))
    elif choices.rate and stated and not any(same_rate(each, choices.rate) for each in stated):
        findings.note(Text("The data give their own rate, {rate} samples a second.", rate=f"{min(stated):.6g}"))
    changed = []
    for take in takes:
        ctx.check()
        own = take.rate or assumed
        if same_rate(own, rate):
            changed.append(take if take.rate == rate else replace(take, rate=rate))
        else:
            changed.append(resampled(replace(take, rate=own), rate))
    return changed
