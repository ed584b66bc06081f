"""Finds the table in a sheet: its names, and its rows of data."""

import numpy as np

from nnstudio.core.reading.body import data_rows
from nnstudio.core.reading.findings import Findings, excerpt, listed
from nnstudio.core.reading.grid import Grid, chosen_columns
from nnstudio.core.reading.header import Header, find_header
from nnstudio.core.reading.names import header_names
from nnstudio.core.reading.survey import Rows
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Array, Context, Text, UserError
from nnstudio.sdk.formats import Sheet


def find_table(
    name: str, grid: Grid, sheet: Sheet, choices: ReadChoices, findings: Findings, ctx: Context
) -> tuple[list[str], Grid]:
    """The names ("" where a column has none) and the data."""
    if choices.columns and choices.columns.strip():
        grid = grid.select(chosen_columns(choices.columns, len(grid.columns)))
    inside = grid.rows <= (choices.last_row or len(grid.rows))
    if sheet.names is not None:
        grid = _not_empty(name, grid.take(np.flatnonzero(inside), ctx))
        return [sheet.names[place] for place in grid.places], grid
    grid = _not_empty(name, grid.take(np.flatnonzero(inside & grid.filled_rows()), ctx))
    grid = grid.select([index for index, cells in enumerate(grid.columns) if cells.words or cells.filled().any()])
    top = Rows.top_of(grid, choices.header or 0)
    header = find_header(grid, top, choices)
    names = header_names(grid, header.rows, sheet.merged)
    _tell_about_header(grid, header, choices, findings)
    rows = data_rows(grid, top, header, choices.last_row is not None, findings)
    body = _not_empty(name, grid.take(rows, ctx))
    if sheet.taken.get("separator") and not choices.columns and (header.rows or choices.holds != "recordings"):
        ragged = choices.holds == "recordings"  # they may differ in length
        lengths = grid.lengths[header.rows or rows]
        _check_lengths(name, body, lengths, bool(header.rows), Findings() if ragged else findings)
    between = grid.rows[rows[0] : rows[-1] + 1]
    if between[-1] - between[0] >= len(between):
        empty = np.setdiff1d(np.arange(between[0], between[-1]), between, assume_unique=True)
        findings.note(Text("Empty rows were left out: {rows}.", rows=listed(empty)))
    used = [index for index, cells in enumerate(body.columns) if names[index] or cells.filled().any()]
    return [names[index] for index in used], body.select(used)


def _not_empty(name: str, grid: Grid) -> Grid:
    if not len(grid.rows) or not grid.columns:
        raise UserError(Text("“{name}” has no rows of data. Check the file, its sheet and its header row.", name=name))
    return grid


def _tell_about_header(grid: Grid, header: Header, choices: ReadChoices, findings: Findings) -> None:
    def quoted(row: int) -> str:
        return excerpt(", ".join(filter(None, grid.texts([row])[0])))

    numbers = [int(grid.rows[row]) for row in header.rows]
    findings.taken["header"] = numbers[0] if numbers else 0
    if header.start:
        findings.note(
            Text("The rows above row {row} were left out: “{text}”.", row=grid.rows[header.start], text=quoted(0))
        )
    if not numbers:
        if choices.header is None:
            findings.note(Text("No row of column names was found, so the columns are numbered."))
        return
    findings.taken["header_rows"] = numbers[-1] - numbers[0] + 1
    if len(numbers) > 1:
        findings.note(Text("The column names were joined from rows {rows}.", rows=listed(numbers)))
    if header.groups is not None:
        message = Text("The row above the column names was left out: “{text}”.", text=quoted(header.groups))
        findings.offer(message, Text("Add it to the names"), header=int(grid.rows[header.groups]), header_rows=2)
    if header.data > header.rows.stop:
        row = header.rows.stop
        findings.note(
            Text(
                "Row {row} holds units or a ruled line, and was left out: “{text}”.",
                row=grid.rows[row],
                text=quoted(row),
            )
        )


def _check_lengths(name: str, body: Grid, lengths: Array, named: bool, findings: Findings) -> None:
    """In a text file, one separator too many or too few moves the rest of its row into the wrong columns."""
    expected = int(lengths.max() if named else np.bincount(lengths).argmax())
    extra = [cells.filled() for cells, place in zip(body.columns, body.places, strict=True) if place >= expected]
    if extra and (long := np.any(extra, axis=0)).any():
        row = int(long.argmax())
        message = Text(
            "Row {row} of “{name}” has more cells than the {count} columns of the table: “{text}”. "
            "Put quotes around any cell that contains the separator, give every column a name, "
            "or choose the columns to read.",
            row=body.rows[row],
            name=name,
            count=expected,
            text=excerpt(" | ".join(body.texts([row])[0])),
        )
        raise UserError(message)
    filled = [place for cells, place in zip(body.columns, body.places, strict=True) if place < expected]
    if len(short := body.rows[body.lengths <= max(filled, default=0)]):
        message = Text(
            "These rows have too few cells, so their last columns are blank: {rows}. Check that no value is missing.",
            rows=listed(short),
        )
        findings.note(message)
