"""Writes CSV that Excel opens correctly."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic_core import to_json

from nnstudio.sdk import Context, Options, Plugin, TableWriter, Text, hookimpl, kind_of, option
from nnstudio.sdk.formats import guarded

if TYPE_CHECKING:
    from pandas import DataFrame, Series

CELLS_PER_STEP = 100_000


class CsvWriter(TableWriter):
    id = "csv"
    title = Text("CSV (UTF-8)")
    suffixes = (".csv",)
    order = 20

    class Options(Options):
        decimal_comma: bool = option(
            False,
            Text("Semicolons and decimal commas"),
            Text("For Excel in countries that write 1,5 for one and a half."),
        )

    def write(self, frame: DataFrame, path: Path, ctx: Context) -> None:
        mark = ";" if self.options.decimal_comma else ","
        columns = [column for _, column in frame.items()]
        units = [_date_unit(column) if kind_of(column) == "date" else None for column in columns]
        step = CELLS_PER_STEP // max(len(columns), 1) + 1
        # Without the byte-order mark, Excel takes the file for the local code page.
        with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            file.write(_lines([[_quoted(str(name), mark)] for name in frame.columns], mark))
            for start in range(0, len(frame), step):
                ctx.check()
                ctx.report(start / len(frame))
                parts = (column.iloc[start : start + step] for column in columns)
                file.write(_lines([_cells(part, unit, mark) for part, unit in zip(parts, units, strict=True)], mark))


def _lines(columns: list[list[str]], mark: str) -> str:
    """The csv module is slower, since it looks in every number for something to quote."""
    return "".join([(line or '""') + "\r\n" for line in map(mark.join, zip(*columns, strict=True))])


def _quoted(text: str, mark: str) -> str:
    text = guarded(text)
    return '"' + text.replace('"', '""') + '"' if any(sign in text for sign in (mark, '"', "\r", "\n")) else text


def _cells(column: Series[Any], date_unit: Any, mark: str) -> list[str]:
    if date_unit:
        moments = np.datetime_as_string(column.dt.tz_localize(None).to_numpy(), date_unit)
        cells = [moment.replace("T", " ") for moment in moments.tolist()]
    elif kind_of(column) == "number":
        # The shortest digits that read back exactly, as from `repr` but much sooner.
        numbers = (to_json(column.fillna(0).tolist()).decode()[1:-1] + ",").replace(".0,", ",")
        cells = (numbers.replace(",", ";").replace(".", ",") if mark == ";" else numbers).split(mark)[:-1]
    elif column.dtype == object and any(numeric := [type(cell) is float for cell in column]):
        figures = iter(_cells(column[numeric].astype(float), None, mark))
        cells = [next(figures) if type(cell) is float else _quoted(str(cell), mark) for cell in column]
    else:
        codes, texts = column.astype(str).factorize(use_na_sentinel=False)
        cells = np.array([_quoted(str(text), mark) for text in texts], object)[codes].tolist()
    for row in np.flatnonzero(column.isna()).tolist():
        cells[row] = ""
    return cells


def _date_unit(column: Series[Any]) -> str:
    """The coarsest that loses nothing."""
    moments = column.dropna().dt.tz_localize(None).to_numpy()
    return next((unit for unit in ("D", "s", "ms") if (moments == moments.astype(f"datetime64[{unit}]")).all()), "us")


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [CsvWriter]
