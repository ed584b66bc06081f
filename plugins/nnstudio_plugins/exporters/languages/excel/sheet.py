"""A worksheet in which a user's text stays text, and every formula also holds its value."""

import re
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from xlsxwriter.utility import quote_sheetname, xl_range_abs, xl_rowcol_to_cell

from nnstudio.sdk.formats import write_text

EPOCH = 25_569  # Excel's number for 1 January 1970
LARGEST, SMALLEST = 9.99999999999999e307, 2.2251e-308  # that a cell can hold


class Sheet:
    """Rows and columns count from 0."""

    def __init__(self, book: Any, name: str) -> None:
        self.page, self._prefix = book.add_worksheet(name), quote_sheetname(name) + "!"

    def cell(self, row: int, column: int) -> str:
        return self._prefix + xl_rowcol_to_cell(row, column)

    def range(self, row: int, column: int, rows: int = 1, columns: int = 1) -> str:
        return self._prefix + xl_range_abs(row, column, row + rows - 1, column + columns - 1)

    def put(self, row: int, column: int, value: Any, style: Any = None) -> None:
        if value is None:
            self.page.write_blank(row, column, None, style)
        elif isinstance(value, str):
            write_text(self.page, row, column, value, style)
        elif isinstance(value, bool):
            self.page.write_boolean(row, column, value, style)
        elif isinstance(value, datetime):
            # Counted as the formulas count. The library follows Excel's calendar, which is a day out before March 1900.
            self.page.write_number(row, column, EPOCH + (value - datetime(1970, 1, 1)) / timedelta(days=1), style)
        elif np.isnan(value):
            self.formula(row, column, "NA()", value, style)
        else:
            self.page.write_number(row, column, held(value), style)

    def formula(self, row: int, column: int, formula: str, value: Any, style: Any = None) -> None:
        """The value is for viewers that do not calculate. Excel has no NaN: an error spreads in the same way."""
        if isinstance(value, str):
            value = re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x\w{4}_)", lambda m: f"_x{ord(m[0]):04X}_", value)
        elif not isinstance(value, bool):
            value = held(value) if np.isfinite(value) else "#N/A"
        self.page.write_formula(row, column, formula, style, value)


def held(value: float) -> float:
    return 0.0 if abs(value) < SMALLEST else min(max(float(value), -LARGEST), LARGEST)


def number(value: float) -> str:
    return "NA()" if np.isnan(value) else repr(held(value)).upper().removesuffix(".0")


def text(words: str) -> str:
    """Our own words inside a formula. A user's are only ever in cells."""
    return '"' + words.replace('"', '""') + '"'
