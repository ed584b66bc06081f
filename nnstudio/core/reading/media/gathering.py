"""Turns a table of numbers into one of recordings or pictures, if that is what it is said to hold."""

from dataclasses import replace

import pandas as pd

from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.media import headings
from nnstudio.core.reading.media.cells import note_likeness, records
from nnstudio.core.reading.media.layouts import takes_of
from nnstudio.core.reading.media.parts import LEAST_SAMPLES
from nnstudio.core.reading.media.pixels import pictures_frame, pixel_columns
from nnstudio.core.reading.media.takes import Take, same_rate
from nnstudio.core.reading.media.windows import recordings_frame
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Context, Recording, Text, UserError, media_names, names_of

RATE_COLUMN = "Sampling rate (Hz)"  # of a saved table of recordings, which is known by it


def gathered(
    name: str, frame: pd.DataFrame, choices: ReadChoices, findings: Findings, ctx: Context, rate: float = 0.0
) -> pd.DataFrame:
    """`rate` is what the file says beside its table."""
    if media_names(frame):
        frame = _like_training(frame, choices, findings, ctx)
    elif choices.holds == "recordings" or (choices.holds is None and _was_saved(frame)):
        takes = [replace(take, rate=rate) if rate else take for take in takes_of(name, frame, choices, findings)]
        frame = recordings_frame(takes, choices, findings, ctx) if takes else frame
    elif choices.holds == "pictures" and (names := pixel_columns(frame, choices)):
        frame = pictures_frame(frame, names, choices, findings)
    elif choices.holds is None and frame.shape[1] >= 256 and pixel_columns(frame, choices):
        findings.offer(Text("Each row may be a picture."), Text("Read the rows as pictures"), holds="pictures")
    if choices.holds in ("recordings", "pictures") and not media_names(frame):
        if choices.like:
            raise UserError(_not_found(name, choices))
        findings.note(_not_found(name, choices))
        findings.taken["holds"] = "values"
    note_likeness(frame, choices, findings)
    return frame


def _not_found(name: str, choices: ReadChoices) -> Text:
    if choices.holds == "pictures":
        return Text(
            "“{name}” is an ordinary table: pictures need a column for each pixel of a square, or a folder of files.",
            name=name,
        )
    return Text(
        "“{name}” is an ordinary table: recordings need at least {count} samples, along a row or down a column.",
        name=name,
        count=LEAST_SAMPLES,
    )


def _was_saved(frame: pd.DataFrame) -> bool:
    return RATE_COLUMN in frame and any(stem in frame for stem in headings.families(frame.columns))


def _like_training(frame: pd.DataFrame, choices: ReadChoices, findings: Findings, ctx: Context) -> pd.DataFrame:
    """Cells that were made elsewhere stay as they are, unless they are too long or at another rate than the model's."""
    names, like = names_of(frame, "recording"), choices.like
    longest = choices.window or (2 * like.length - 1 if like else 0)

    def fits(cell: Recording) -> bool:
        other_rate = like and like.rate and not same_rate(cell.rate, like.rate)
        return not other_rate and not 0 < longest < len(cell.samples) and bool(like or cell.rate or not choices.rate)

    if all(fits(cell) for name in names for cell in frame[name] if isinstance(cell, Recording)):
        return frame
    takes = []
    for row in records(frame):
        cells = {name: cell for name in names if isinstance(cell := row.pop(name), Recording)}
        first = next(iter(cells.values()), None)
        channels = {name: cell.samples for name, cell in cells.items()} if len(cells) == len(names) else {}
        takes.append(
            Take(first.name, channels, first.rate, row, first.source, first.start) if first else Take("", {}, 0, row)
        )
    return recordings_frame(takes, choices.changed(as_written=True, window=choices.window or 0), findings, ctx)
