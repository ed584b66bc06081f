"""A first look at the top of a sheet: which columns hold values, and so which rows look like data."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nnstudio.core.reading.blanks import NO_NUMBER
from nnstudio.core.reading.date_words import is_date, read_clock
from nnstudio.core.reading.grid import Grid
from nnstudio.core.reading.numbers import in_degrees, is_number
from nnstudio.sdk import Array

ROWS, COLUMNS = 200, 60
EMPTY, BLANK, TEXT, NUMBER, DATE = range(5)


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a sheet, cut to its first columns."""

    texts: list[list[str]]
    sorts: Array  # (rows, columns): EMPTY, BLANK, TEXT, NUMBER or DATE
    usual: Array  # (columns,): the sort of each column's data

    @classmethod
    def top_of(cls, grid: Grid, from_row: int = 0) -> Rows:
        start = min(int(np.searchsorted(grid.rows, from_row)), len(grid.rows) - 1)
        texts = grid.texts(range(start, min(len(grid.rows), start + ROWS)), COLUMNS)
        sorts = _sorts(texts)
        several = sorts[(sorts != EMPTY).sum(axis=1) >= 2]
        body = several if len(several) * 10 > len(sorts) or len(several) > 1 else sorts
        # Titles and headers come first, so the later half tells what the data are like.
        body = body[len(body) // 2 :]
        text, numbers, dates = ((body == sort).sum(axis=0) for sort in (TEXT, NUMBER, DATE))
        usual = np.where(text > numbers + dates, TEXT, np.where(dates > numbers, DATE, NUMBER))
        return cls(texts, sorts, np.where(text + numbers + dates > 0, usual, EMPTY))

    def others(self, grid: Grid, rows: Array) -> Rows:
        """Other rows of the same sheet."""
        texts = grid.texts(rows, COLUMNS)
        return Rows(texts, _sorts(texts), self.usual)

    @property
    def valued(self) -> Array:
        """The columns of numbers or dates."""
        return self.usual >= NUMBER

    @property
    def filled(self) -> Array:
        return (self.sorts != EMPTY).sum(axis=1)

    @property
    def strangers(self) -> Array:
        """For each row, how many cells do not belong in their column of numbers or dates."""
        odd = (self.sorts == TEXT) | ((self.sorts == DATE) & (self.usual == NUMBER))
        return (odd & self.valued).sum(axis=1)

    @property
    def values(self) -> Array:
        """For each row, how many numbers and dates are in their place."""
        return ((self.sorts >= TEXT) & self.valued).sum(axis=1) - self.strangers

    def first_text(self, row: int) -> str:
        return next(filter(None, self.texts[row]), "")


def _sorts(texts: list[list[str]]) -> Array:
    return np.array([[sort_of(text[:100]) for text in row] for row in texts], int)


@lru_cache(maxsize=10_000)
def sort_of(text: str) -> int:
    if not text:
        return EMPTY
    if text in NO_NUMBER:
        return BLANK
    if is_number(text):
        return TEXT if in_degrees(text) else NUMBER  # 20℃ and 30℃ may head columns of results
    return DATE if is_date(text) or not np.isnan(read_clock(text)[0]) else TEXT
