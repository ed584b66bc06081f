"""Giving the user's rows back with the cells that reading took for blanks, such as / and --."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from pandas import Series, to_numeric

from nnstudio.core.table import Table
from nnstudio.sdk import kind_of


def own_columns(table: Table, used: Collection[str]) -> dict[str, Series[Any]]:
    """Those that differ from the table's. Numbers and dates that the model `used` stay as it read them."""
    return {
        name: _with_words(table.frame[name], words)
        for name, words in table.blanked.items()
        if name not in used or kind_of(table.frame[name]) == "text"
    }


def _with_words(column: Series[Any], words: Series[str]) -> Series[Any]:
    if kind_of(column) != "number":
        return column.astype(str).fillna(words).astype("category")
    column = column.fillna(to_numeric(words, errors="coerce"))  # codes such as -999
    words = words[column[words.index].isna()]
    # Mixed, so that a spreadsheet can still add the numbers up.
    return column.astype(object).fillna(words) if len(words) else column
