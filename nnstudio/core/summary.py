"""A table in brief: where it came from, and the statistics of each column."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from pandas import DataFrame, Series, concat, to_datetime

from nnstudio.core.table import Table
from nnstudio.sdk import Array, Cell, Context, Grid, HeatMap, Kind, Plot, Text, fresh_name, kind_of, show
from nnstudio.sdk.media import MEDIA
from nnstudio.sdk.text import date_text, translate

BARS = 20
KIND_TITLES: dict[Kind, str] = {
    "number": Text("Number"), "text": Text("Text"), "date": Text("Date"),
    "recording": Text("Recording"), "picture": Text("Picture"),
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Summary:
    """`bars` is a histogram, or for text the counts of the commonest values."""

    kind: Kind
    blanks: int
    bars: Array
    low: float | str = "–"
    high: float | str = "–"
    mean: float | str = "–"
    median: float | str = "–"
    deviation: float | str = "–"
    distinct: int | str = "–"


def describe_source(table: Table) -> str:
    source, (rows, columns) = table.source, table.frame.shape
    phrases = [source.name, Text("{rows} rows, {columns} columns", rows=rows, columns=columns), source.format]
    if taken := source.taken:
        if len(source.sheets) > 1:
            phrases.append(Text("sheet “{name}”", name=taken.sheet))
        phrases.append((taken.encoding or "").upper())
        if taken.header is not None:
            phrases.append(Text("names in row {row}", row=taken.header) if taken.header else Text("no header row"))
    return " · ".join(translate(phrase) for phrase in phrases if phrase)


def summarise(frame: DataFrame, ctx: Context) -> dict[str, Summary]:
    summaries = {}
    for name, column in frame.items():
        ctx.check()
        summaries[str(name)] = _summary(column)
    return summaries


def statistics(summaries: dict[str, Summary]) -> Grid:
    header = (
        Text("Column"), Text("Type"), Text("Blanks"), Text("Smallest"), Text("Median"), Text("Mean"), Text("Largest"),
        Text("Deviation"), Text("Different texts"),
    )  # fmt: skip
    rows = tuple(
        (name, KIND_TITLES[s.kind], s.blanks, s.low, s.median, s.mean, s.high, s.deviation, s.distinct)
        for name, s in summaries.items()
    )
    return Grid(Text("Statistics"), header, rows)


def grid_frame(grid: Grid) -> DataFrame:
    """Translated, with each cell as the object that it is."""
    values = ([cell.value if isinstance(cell, Cell) else cell for cell in row] for row in grid.rows)
    cells = [[translate(value) if isinstance(value, str) else value for value in row] for row in values]
    return DataFrame(cells, columns=distinct_titles(*grid.header), dtype=object)


def cell_text(value: object, grid: Grid) -> str:
    if isinstance(value, float) and value == value and grid.digits is not None:
        return f"{round(value, grid.digits) + 0.0:,.{grid.digits}f}"
    return translate(show(value))


def frame_of(view: Plot | HeatMap | Grid) -> DataFrame:
    if isinstance(view, Grid):
        return grid_frame(view)
    if isinstance(view, HeatMap):
        corner, *names = distinct_titles(view.y_label or view.title, *view.columns)
        frame = DataFrame(view.values, columns=names)
        frame.insert(0, corner, [translate(name) for name in view.rows])
        return frame
    name, x, y, upper, row = distinct_titles(Text("Series"), view.x_label, view.y_label, Text("Upper"), Text("Row"))
    if field := view.field:
        columns = np.tile(field.x, len(field.y)), field.y.repeat(len(field.x)), field.values.ravel()
        return DataFrame(dict(zip(distinct_titles(view.x_label, view.y_label, view.title), columns, strict=True)))
    kinds = np.array([translate(category) for category in view.categories], object)

    def across(values: Array) -> Any:
        return (
            to_datetime(values, unit="s") if view.dates else kinds[values.round().astype(int)] if len(kinds) else values
        )

    parts = [
        DataFrame(
            {name: translate(each.name), x: across(each.x), y: each.y}
            | ({} if each.upper is None else {upper: each.upper})
            | ({} if each.rows is None else {row: each.rows + 1})
        )
        for each in view.series
        if each.style != "guide"
    ]
    return concat(parts, ignore_index=True) if parts else DataFrame()


def distinct_titles(*labels: str) -> list[str]:
    names: list[str] = []
    for label in labels:
        names.append(fresh_name(translate(label), names))
    return names


def bar_counts(values: Array, bars: int) -> tuple[Array, Array]:
    """The centres and counts of a histogram of finite values."""
    low, high = values.min(), values.max()
    if low == high:
        return np.array([low]), np.array([len(values)])
    width = high / bars - low / bars
    counts = np.bincount(np.minimum(values / width - low / width, bars - 1).astype(np.intp), minlength=bars)
    return low + width * (np.arange(bars) + 0.5), counts


def _summary(column: Series[Any]) -> Summary:
    kind, known = kind_of(column), column.dropna()
    blanks = len(column) - len(known)
    if kind in MEDIA:
        return Summary(kind, blanks, np.zeros(0))
    if kind == "text":
        counts = np.bincount(known.cat.codes)
        return Summary(kind, blanks, np.sort(counts[counts > 0])[::-1][:BARS], distinct=int(np.count_nonzero(counts)))
    values = known.to_numpy().view(np.int64).astype(float) if kind == "date" else known.to_numpy(float)
    values = values[np.isfinite(values)]
    if not len(values):
        return Summary(kind, blanks, np.zeros(0))
    with np.errstate(all="ignore"):
        bars = bar_counts(values, BARS)[1]
        if kind == "date":
            return Summary(kind, blanks, bars, date_text(known.min()), date_text(known.max()))
        deviation = values.std(ddof=1) if len(values) > 1 else 0.0
        return Summary(kind, blanks, bars, values.min(), values.max(), values.mean(), np.median(values), deviation)
