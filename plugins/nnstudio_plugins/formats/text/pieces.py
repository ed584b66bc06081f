"""Parses a stretch of tidy rows with pandas, without letting it change what the cells say."""

from __future__ import annotations

import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

_PLAIN = re.compile(r"\s*(?:[-+]?[\d.,]+(?:[eE][-+]?\d+)?)?\s*")
# A number whose decimal mark cannot be a thousands separator.
_DECIMAL = re.compile(r"-?(?:0([.,])\d+|\d+([.,])(?:\d\d?|\d{4,}))")
# The commonest blanks, so that they do not turn a whole stretch of numbers into slow strings.
_BLANKS = ["", "NA", "N/A", "NaN", "nan", "NULL", "null", "?", "-", "--", "/", "#N/A", "#DIV/0!"]
_ZERO = "\x01"  # stands in for a leading zero, which pandas would drop
_WINDOW = 1 << 18  # bytes that stay in the processor's cache


@dataclass(frozen=True)
class Pattern:
    """What the first rows lead one to expect of the rest."""

    mark: str
    width: int
    even: bool  # every row has `width` cells
    decimal: str
    worded: frozenset[int]  # columns that do not hold plain numbers

    @classmethod
    def of(cls, head: list[list[str]], mark: str) -> Pattern:
        late = [row for row in head[len(head) // 2 :] if row]
        lengths = set(map(len, late))
        cells = [cell.strip() for row in late[-20:] for cell in row] if mark != "," else []
        marks = Counter(found[1] or found[2] for found in map(_DECIMAL.fullmatch, cells) if found)
        # Among words, NA is North America, which pandas must not take for a blank.
        columns = ([cell for cell in column if cell not in _BLANKS][-5:] for column in zip_longest(*late, fillvalue=""))
        worded = frozenset(
            index for index, last in enumerate(columns) if 2 * sum(not _PLAIN.fullmatch(c) for c in last) > len(last)
        )
        return cls(
            mark, max(lengths, default=1), len(lengths) == 1, "comma" if marks[","] > marks["."] else "point", worded
        )

    def parse(self, piece: memoryview, spelled: int | None) -> pd.DataFrame | None:
        """None if the piece ends inside quotes or has rows of another length. Column `spelled` is left as strings."""
        # A first row of the right width makes pandas refuse longer ones, and leaves the dtypes as they are.
        data = bytearray(f"{self.mark.join('0' * self.width)}\n", "ascii")
        data += piece
        if _ZERO.encode() in data:
            return None
        marks, hidden = _hide_leading_zeros(data, ord(self.mark))
        worded = self.worded if spelled is None else self.worded | {spelled}
        blanks: Any = {index: [""] if index in worded else _BLANKS for index in range(self.width)}
        try:
            frame = pd.read_csv(
                io.BytesIO(data),
                sep=self.mark,
                header=None,
                dtype=dict.fromkeys(worded, object),
                decimal="," if self.decimal == "comma" else ".",
                na_values=blanks,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=b" " in data,
                low_memory=False,
            ).iloc[1:]
        except (pd.errors.ParserError, OverflowError):
            return None
        gaps = self.width - 1
        if self.even and marks < (len(frame) + 1) * gaps and marks < (frame.notna().any(axis=1).sum() + 1) * gaps:
            return None
        for index, dtype in enumerate(frame.dtypes if hidden else ()):
            if dtype.kind == "O":
                cells = frame[index].to_numpy(object).tolist()
                shown = [cell.replace(_ZERO, "0") if isinstance(cell, str) else cell for cell in cells]
                frame[index] = pd.Series(shown, frame.index, object)
        return frame


def _hide_leading_zeros(data: bytearray, mark: int) -> tuple[int, bool]:
    """Keep codes such as 007 from being parsed as numbers. Returns the count of separators, and if any were hidden."""
    every, count, hidden = np.frombuffer(data, np.uint8), 0, False
    for start in range(0, len(every), _WINDOW):
        chars = every[start : start + _WINDOW + 3]
        marks = chars == mark
        count += int(np.count_nonzero(marks[:_WINDOW]))
        opening = marks | ((chars <= ord('"')) & (chars != ord(_ZERO)))  # also a line end, a space or a quote
        zeros = np.flatnonzero(opening[:-2] & (chars[1:-1] == ord("0")) & (chars[2:] - ord("0") < 10)) + 1
        # The hour in "2021-01-01 08:00" is safe, and common enough to be worth leaving alone.
        zeros = zeros[chars[np.minimum(zeros + 2, len(chars) - 1)] != ord(":")]
        chars[zeros] = ord(_ZERO)
        hidden |= len(zeros) > 0
    return count, hidden
