"""The three kinds of column, and column names."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pandas import DataFrame, Series

    from nnstudio.sdk.arrays import Array

Kind = Literal["number", "text", "date"]


def kind_of(column: Series[Any] | Array) -> Kind:
    code = column.dtype.kind
    return "number" if code in "fiu" else "date" if code == "M" else "text"


def names_of(frame: DataFrame, kind: Kind) -> list[str]:
    return [str(name) for name, column in frame.items() if kind_of(column) == kind]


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
