"""The user's data, as read and edited."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from nnstudio.core.source import Source
from nnstudio.sdk import Kind, kind_of, media_names

if TYPE_CHECKING:
    from pandas import DataFrame, Series


@dataclass(frozen=True, eq=False)
class Table:
    """Never changed in place, so undo and worker threads can share it.

    `frame` has a RangeIndex and unique str names. Each column is a number (finite float64 or int64), text (a
    category of str), a date (datetime64[us], no time zone), or recordings or pictures (see sdk/media.py).
    """

    frame: DataFrame
    source: Source
    edits: tuple[dict[str, Any], ...] = ()  # what was done since reading, as JSON, so that Reload can do it again
    excluded: tuple[int, ...] = ()  # rows of `frame` that do not train, in order
    pasted: str = ""  # the text of rows that came from the clipboard
    revision: str = field(default_factory=lambda: uuid4().hex)  # new with each reading and edit
    # Of rows to be written back, and never of a project's: by column and row, the cells that were read as blanks.
    blanked: dict[str, Series[str]] = field(default_factory=dict)

    @property
    def media(self) -> set[Kind]:
        """Which of "recording" and "picture" it holds."""
        return {kind_of(self.frame[name]) for name in media_names(self.frame)}
