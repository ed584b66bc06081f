"""From an importer's cells to named columns of numbers, text and dates."""

from functools import cache, partial

import numpy as np
import pandas as pd

from nnstudio.core.reading import remarks
from nnstudio.core.reading.cells import Cells
from nnstudio.core.reading.column import Column
from nnstudio.core.reading.columns import given_kinds, read_columns
from nnstudio.core.reading.date_parts import join_dates
from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.grid import Grid, gather
from nnstudio.core.reading.labels import unguarded
from nnstudio.core.reading.layout import find_table
from nnstudio.core.reading.media.headings import unnamed
from nnstudio.core.reading.names import unique_names
from nnstudio.core.reading.transposing import offer_transposing, transposed
from nnstudio.core.registry import blame
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Context, Importer
from nnstudio.sdk.formats import Request, Sheet


def sheet_frame(
    importer: Importer, request: Request, choices: ReadChoices, ctx: Context
) -> tuple[pd.DataFrame, Sheet, Findings]:
    with blame(importer):
        sheet = importer.read(request, ctx.between(0, 0.75))
        grid = gather(sheet.rows, request, ctx)
    findings = Findings(list(sheet.notes), taken={key: value for key, value in sheet.taken.items() if key != "decimal"})
    names, grid = find_table(request.name, grid, sheet, choices, findings, ctx)
    respelled = None if sheet.spelling is None else partial(_respelled, importer, sheet, grid)
    if choices.transpose:
        names, grid = transposed(names, grid, findings, ctx)
        respelled = None
    elif not choices.gathers:
        offer_transposing(names, len(grid.rows), findings)
    names = unique_names([name or None for name in names], grid.places, findings)
    mark = sheet.taken.get("decimal", "point")
    # One unreadable sample must not take its whole column out of the recordings.
    cleaning = choices.changed(as_written=False) if choices.gathers else choices
    columns = [
        Column(name, cells, cleaning, findings, ctx, mark, respelled and cache(partial(respelled, place)))
        for name, cells, place in zip(names, grid.columns, grid.places, strict=True)
    ]
    # New recordings with no header may lack the label, so that another column has its number.
    asked = {name: kind for name, kind in choices.kinds.items() if not (choices.like and unnamed(name))}
    kinds = {**sheet.kinds, **given_kinds(names, asked)}
    values = read_columns(columns, kinds, sheet.taken.get("separator"), ctx.between(0.8, 1))
    for column in columns if choices.as_written else ():
        if len(rows := np.flatnonzero(pd.isna(values[column.name]) & column.written.filled())):
            findings.blanked[column.name] = pd.Series(list(map(unguarded, column.written.texts(rows))), rows, dtype=str)
    # Copying joins the columns into blocks, without which pandas is slow on wide tables and warns of it.
    frame = pd.DataFrame(values, copy=len(values) > 80)
    if choices.join_dates:
        frame = join_dates(frame, kinds, findings)
    remarks.remark_on_encoding(frame, sheet.taken.get("encoding", "utf-8"), findings)
    remarks.remark_on_blank_codes(frame, choices, findings, ctx)
    if choices.gathers:
        return frame, sheet, findings
    remarks.remark_on_order(frame, findings)
    if choices.last_row is None and not choices.transpose:
        remarks.remark_on_last_row(frame, grid.rows, findings)
    return frame, sheet, findings


def _respelled(importer: Importer, sheet: Sheet, grid: Grid, place: int) -> Cells:
    assert sheet.spelling
    with blame(importer):
        return Cells.of([np.array(sheet.spelling(place), object)]).take(grid.rows - 1)
