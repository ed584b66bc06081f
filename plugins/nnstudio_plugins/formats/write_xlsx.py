"""Writes Excel workbooks, a row at a time, so that memory does not grow with the table."""

from __future__ import annotations

from contextlib import suppress
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Context, Plugin, TableWriter, Text, UserError, hookimpl, kind_of
from nnstudio.sdk.formats import write_text

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MAX_ROWS, MAX_COLUMNS, MAX_LETTERS = 1_048_575, 16_384, 32_767
CELLS_PER_STEP = 10_000
_FIRST_DAY = 61  # Excel's calendar is wrong before March 1900, and has nothing before that year


class XlsxWriter(TableWriter):
    id = "xlsx"
    title = Text("Excel workbook")
    suffixes = (".xlsx",)
    order = 10

    def write(self, frame: DataFrame, path: Path, ctx: Context) -> None:
        from xlsxwriter import Workbook
        from xlsxwriter.exceptions import FileCreateError

        _check_fit(frame)
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            book = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": frame.size > 10**7})
            sheet = book.add_worksheet()
            try:
                _fill(book, sheet, frame, ctx.between(0, 0.8))
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None  # the OSError, for which the host has the words
            finally:
                with suppress(OSError):
                    sheet.row_data_fh.close()  # after Cancel, or Windows could not delete the folder


def _check_fit(frame: DataFrame) -> None:
    if len(frame) > MAX_ROWS or frame.shape[1] > MAX_COLUMNS:
        message = Text(
            "Excel holds {most_rows} rows and {most_columns} columns, but this table has {rows} and {columns}. "
            "Save it as .csv.",
            most_rows=MAX_ROWS,
            most_columns=MAX_COLUMNS,
            rows=len(frame),
            columns=frame.shape[1],
        )
        raise UserError(message)
    for name, column in frame.items():
        texts = column.drop_duplicates().tolist() if kind_of(column) == "text" else []
        if any(len(str(text)) > MAX_LETTERS for text in (name, *texts)):
            message = Text(
                "A cell in “{column}” is longer than the {limit} characters that Excel holds. Save the table as .csv.",
                column=str(name)[:60],
                limit=MAX_LETTERS,
            )
            raise UserError(message)


def _fill(book: Any, sheet: Any, frame: DataFrame, ctx: Context) -> None:
    bold = book.add_format({"bold": True})
    day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
    columns, styles = [column for _, column in frame.items()], []

    sheet.freeze_panes(1, 0)
    for place, column in enumerate(columns):
        dated = kind_of(column) == "date"
        timed = dated and (column.dropna() != column.dropna().dt.normalize()).any()
        styles.append(moment if timed else day if dated else None)
        # A date in too narrow a column shows as ####.
        sheet.set_column(place, place, min(max(len(str(column.name).encode()) + 2, 20 if timed else 12), 40))
        write_text(sheet, 0, place, str(column.name), bold)
    write_number = sheet.write_number
    step = CELLS_PER_STEP // max(len(columns), 1) + 1
    for start in range(0, len(frame), step):
        ctx.report(start / len(frame))
        rows = zip(*(_cells(column.iloc[start : start + step]) for column in columns), strict=True)
        for row, cells in enumerate(rows, start + 1):
            ctx.check()
            for place, cell in enumerate(cells):
                if type(cell) is str:
                    write_text(sheet, row, place, cell)
                elif cell is not None:
                    write_number(row, place, cell, styles[place])


def _cells(column: Series[Any]) -> list[Any]:
    """Numbers, text or None. What Excel cannot hold as a number or a date goes in as text."""
    if kind_of(column) == "date":
        days = (column.dt.tz_localize(None).to_numpy() - np.datetime64("1899-12-30")) / np.timedelta64(1, "D")
        cells, unfit = days.tolist(), days < _FIRST_DAY
    elif kind_of(column) == "number":
        sizes = np.abs(column.to_numpy(float, na_value=np.nan))
        cells, unfit = column.tolist(), np.isinf(sizes) if column.dtype.kind == "f" else sizes >= 1e15
    else:
        cells = [cell if type(cell) is float and isfinite(cell) else str(cell) for cell in column.tolist()]
        unfit = np.zeros(0, bool)
    for row in np.flatnonzero(unfit).tolist():
        cells[row] = str(column.iloc[row])
    for row in np.flatnonzero(column.isna()).tolist():
        cells[row] = None
    return cells


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [XlsxWriter]
