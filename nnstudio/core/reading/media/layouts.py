"""Works out how a table of numbers holds its recordings: one in each row, one in each column, or as a log."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.labels import match_names
from nnstudio.core.reading.media import headings
from nnstudio.core.reading.media.cells import records
from nnstudio.core.reading.media.logs import log_takes
from nnstudio.core.reading.media.parts import LEAST_SAMPLES, Parts, parts_of, runs_across, with_times
from nnstudio.core.reading.media.takes import CLASS, RECORDING, Take, trimmed
from nnstudio.core.source import LAYOUTS, Ambiguous, Layout, ReadChoices
from nnstudio.sdk import Array, Text, UserError

CUT_FROM, FIRST_SAMPLE = "Cut from", "First sample"  # columns of a saved table of windows
LONG_RUN = 256  # rows of one class; fewer, with no times, are taken for a sorted table of cases
_SAID = {
    "rows": Text("Each row was read as one recording."),
    "columns": Text("Each column was read as one recording."),
    "log": Text("The table was read as a log, with a channel in each column of numbers."),
}


def takes_of(
    name: str, frame: pd.DataFrame, choices: ReadChoices, findings: Findings, in_folder: bool = False
) -> list[Take]:
    """None at all if the table is an ordinary one."""
    frame = with_times(frame)
    parts = parts_of(frame, choices)
    layout = choices.layout or _layout(name, frame, parts, choices, in_folder)
    if layout is None:
        return []
    if not parts.samples or (layout == "rows" and len(parts.samples) < 4):
        raise UserError(Text("“{name}” has too few columns of numbers for that layout. Choose another.", name=name))
    if layout == "rows":
        takes = _rows(frame, parts, choices)
    elif layout == "log":
        takes = log_takes(name, frame, parts, choices, findings, in_folder)
    else:
        takes = _columns(name, frame, parts, choices, findings)
    if takes:
        findings.taken["layout"] = layout
        findings.notes.insert(0, _SAID[layout])
    if layout == "columns" and not (choices.layout or choices.like) and 1 < len(parts.samples) < LEAST_SAMPLES:
        message = Text("The columns could also be channels that were recorded together.")
        findings.offer(message, Text("Read them as channels"), layout="log")
    return takes


def _layout(name: str, frame: pd.DataFrame, parts: Parts, choices: ReadChoices, in_folder: bool) -> Layout | None:
    like, height, width = choices.like, len(frame), len(parts.samples)
    if like and len(match_names(like.columns, parts.samples)) == len(like.columns):
        return "log"
    if width >= LEAST_SAMPLES and runs_across(frame, parts, choices):
        return _across_or_down(name, frame, parts, choices)
    if not width or height < LEAST_SAMPLES:
        return None
    if in_folder:
        return "log" if width < LEAST_SAMPLES else "columns"
    if labels := [name for name in parts.labels if frame[name].nunique() > 1 or headings.LABEL.fullmatch(name)]:
        changes = frame[labels].astype(str).pipe(lambda cells: cells.ne(cells.shift()).any(axis=1).sum())
        return "log" if parts.time or height >= LONG_RUN * changes else None
    dated = parts.time and frame[parts.time].dtype.kind == "M"
    if width == 1 or (len(like.columns) > 1 if like else dated):
        return "log"
    return "columns"


def _across_or_down(name: str, frame: pd.DataFrame, parts: Parts, choices: ReadChoices) -> Layout:
    """For a block of numbered columns."""
    like, runs = choices.like, runs_across(frame, parts, choices)
    height, width = len(frame), max(map(len, runs.values()))
    dated = parts.time and frame[parts.time].dtype.kind == "M"
    if parts.labels or parts.rate or height < LEAST_SAMPLES or sum(map(len, runs.values())) < len(parts.samples):
        return "rows"
    if parts.time:
        return "rows" if dated and frame[parts.time].diff().abs().median() >= pd.Timedelta(hours=1) else "columns"
    if like and like.length in (width, height) and width != height:
        return "rows" if like.length == width else "columns"
    block = frame[max(runs.values(), key=len)[:2000]].iloc[:2000].to_numpy(float)
    across, down = _coherence(block), _coherence(block.T)
    if abs(across - down) > 0.15:
        return "rows" if across > down else "columns"
    if like and like.layout in ("rows", "columns"):
        return like.layout
    if width >= 4 * height or height >= 50 * width:
        return "rows" if width > height else "columns"
    message = Text("“{name}” could hold a recording in each row or in each column. Which is it?", name=name)
    raise Ambiguous(message, "layout", (("rows", LAYOUTS["rows"]), ("columns", LAYOUTS["columns"])))


def _coherence(block: Array) -> float:
    """How much a value says about the next few along a row. Samples do; separate recordings do not."""
    cells = pd.DataFrame(block)
    centred = cells.sub(cells.mean(axis=1), axis=0).fillna(0).to_numpy()
    power = (centred**2).sum(axis=1) + 1e-300
    alike = [np.abs((centred[:, lag:] * centred[:, :-lag]).sum(axis=1)) / power for lag in (1, 2, 3)]
    return float(np.max(alike, axis=0).mean() - 1.3 / np.sqrt(block.shape[1]))  # less what chance alone gives


def _rows(frame: pd.DataFrame, parts: Parts, choices: ReadChoices) -> list[Take]:
    runs = runs_across(frame, parts, choices) or {RECORDING: parts.samples}
    if len(runs) == 1 and next(iter(runs)) not in parts.labels:
        runs = {RECORDING: next(iter(runs.values()))}
    blocks = {channel: np.ascontiguousarray(frame[names].to_numpy(float)) for channel, names in runs.items()}
    rest = frame.drop(columns=[name for names in runs.values() for name in names])
    rest = rest[[name for name in rest.columns if not headings.unnamed(name) or rest[name].count()]]
    takes = []
    for row, cells in enumerate(records(rest)):
        names = [cells.pop(channel, None) for channel in runs]
        rate, source, start = (cells.pop(name, None) for name in (parts.rate or "", CUT_FROM, FIRST_SAMPLE))
        channels = {channel: trimmed(block[row]) for channel, block in blocks.items()}
        name = f"Row {row + 1}" if names[0] is None else str(names[0])
        first = int(start) - 1 if isinstance(start, int | float) else 0
        takes.append(Take(name, channels, max(float(rate or 0), 0), cells, str(source or ""), first))
    return takes


def _columns(name: str, frame: pd.DataFrame, parts: Parts, choices: ReadChoices, findings: Findings) -> list[Take]:
    together = log_takes(name, frame, parts._replace(labels=[]), choices, findings, False)
    classes = headings.classes_of_headings(parts.samples)
    if classes and len(set(classes)) < len(classes):
        findings.note(Text("Headings that differ only in their last number were taken for one class."))
    takes = []
    for at, heading in enumerate(parts.samples):
        for piece in together:
            column = piece.channels[heading if heading in piece.channels else RECORDING]
            others = piece.others | ({CLASS: classes[at]} if classes else {})
            if piece.source:  # a day, or a stretch between gaps
                take = replace(piece, name=f"{heading} {piece.name}", channels={RECORDING: column}, source=heading)
            else:
                take = replace(piece, name=heading, channels={RECORDING: trimmed(column)})
            takes += [replace(take, others=others)] * bool(take.length)
    return takes
