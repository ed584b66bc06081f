"""The kinds of column, and column names."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from nnstudio.sdk.media import MEDIA, Media

if TYPE_CHECKING:
    from pandas import DataFrame, Series

    from nnstudio.sdk.arrays import Array

Kind = Literal["number", "text", "date", "recording", "picture"]
# What loggers write for a blank, with either sign. The last are the ends of a 16-bit number, or next to them.
BLANK_CODES = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999, 32766, 32767, 32768, 65535)


def kind_of(column: Series[Any] | Array) -> Kind:
    if column.dtype == object:
        first = next((cell for cell in column if isinstance(cell, (Media, str))), None)
        return first.kind if isinstance(first, Media) else "text"
    code = column.dtype.kind
    return "number" if code in "fiu" else "date" if code == "M" else "text"


def names_of(frame: DataFrame, kind: Kind) -> list[str]:
    return [str(name) for name, column in frame.items() if kind_of(column) == kind]


def media_names(frame: DataFrame) -> list[str]:
    return [
        str(name)
        for name, dtype in frame.dtypes.items()
        if dtype.kind == "O" and dtype.name == "object" and kind_of(frame[str(name)]) in MEDIA
    ]


def label_key(text: str) -> str:
    """The same for labels and column names that differ only in spaces, capitals or full-width letters."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("\u200b", "").replace("\ufeff", "").split())


def fresh_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or `name (2)` and so on if it is taken."""
    used, fresh, count = set(taken), name, 1
    while fresh in used:
        count += 1
        fresh = f"{name} ({count})"
    return fresh
