"""A workbook of live formulas, with nothing newer than Excel 2007 in them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from nnstudio.sdk import Input, Study, Text, UserError
from nnstudio.sdk.formula import NoFormula
from nnstudio.sdk.formula.nodes import in_order
from nnstudio.sdk.formula.recorded import RunFormula, evaluate
from nnstudio.sdk.text import tr, translate
from nnstudio_plugins.exporters.languages.excel.pages import FIRST_ROW, TYPED, Pages, first_rows
from nnstudio_plugins.exporters.languages.excel.sheet import Sheet
from nnstudio_plugins.exporters.languages.excel.working import Weights, Working
from nnstudio_plugins.exporters.languages.program import Program

MOST_ROWS, MOST_COLUMNS, MOST_LETTERS = 1_048_576, 16_384, 32_767  # Excel's own limits
MOST_CELLS = 2_000_000
QUICK_FORMULAS, USUAL_ROWS, FEWEST_ROWS = 25_000, 200, 20


def rows_at_once(formula: RunFormula, wanted: int | None) -> int:
    """For the second sheet. NoFormula if the workbook would not fit."""
    program = Program.of(formula)
    nodes, each = in_order(program.results.values()), sum(node.width for node in program.names)
    rows = max(min(QUICK_FORMULAS // each, USUAL_ROWS), FEWEST_ROWS) if wanted is None else wanted
    tables = [node.data for node in nodes if isinstance(node.data, np.ndarray)]
    labels = [label for seen in formula.inputs for label in (seen.name, *seen.labels)]
    heights = (len(program.names) * (rows + 2), sum(max(table.shape) + 1 for table in tables) + 3 * len(labels))
    widest = max(len(formula.inputs) + len(formula.results), *(node.width + 1 for node in nodes))
    if max(heights) >= MOST_ROWS or widest > MOST_COLUMNS or each * (rows + 1) + sum(map(np.size, tables)) > MOST_CELLS:
        raise NoFormula(Text("This is too large for a workbook. Choose a smaller model, or fewer rows at once."))
    if max(map(len, [*labels, *formula.results])) > MOST_LETTERS:
        raise NoFormula(Text("A name or label is longer than a cell of Excel can hold."))
    return rows


def write_workbook(study: Study, wanted: int | None, path: Path) -> None:
    formula, book = study.formula(), Workbook(path, {"in_memory": True})
    program, rows, bold = Program.of(formula), rows_at_once(formula, wanted), book.add_format({"bold": True})
    first, many = Sheet(book, tr("Predict")), Sheet(book, tr("Many rows")) if rows else None
    empty = [
        "FALSE",
        *(f"COUNTA({many.range(FIRST_ROW + k, 0, 1, len(formula.inputs))})=0" for k in range(rows) if many),
    ]
    working = Working(Sheet(book, tr("Working")), Weights(Sheet(book, tr("Weights")), bold), program, empty)
    example = _example(study, formula.inputs)
    cases = {name: np.array([value], formula.trial[name].dtype) for name, value in example.items()}
    values = evaluate(program.results.values(), cases)
    typed = {
        seen.name: [
            first.cell(first_rows(formula)[1] + k, TYPED),
            *(many.cell(FIRST_ROW + row, k) for row in range(rows) if many),
        ]
        for k, seen in enumerate(formula.inputs)
    }
    note = tr(
        "Each block is one step. Its first row serves the first sheet, and the others the second. #N/A is a blank."
    )
    working.sheet.put(0, 0, note)
    working.write(typed, {seen.name for seen in formula.inputs if seen.kind == "date"}, values, bold, study.ctx)
    for sheet in (working.sheet, working.weights.sheet):
        sheet.page.set_column(0, 0, 22)
    pages = Pages(book, formula, working, values)
    pages.one_case(first, tr("{model}, from NN Studio", model=translate(study.title)), example)
    if many:
        pages.many_rows(many, rows)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, for which the host has the words


def _example(study: Study, inputs: tuple[Input, ...]) -> dict[str, Any]:
    """A typical case to start from: medians, the commonest labels and the latest dates."""
    medians: Any = {}
    with suppress(UserError):
        medians = study.table().median(numeric_only=True).dropna()
    example: dict[str, Any] = {}
    for seen in inputs:
        if seen.kind == "text":
            example[seen.name] = next(iter(seen.labels), None)
        elif seen.kind == "date":
            example[seen.name] = np.datetime64(int(seen.high), "us").item()
        else:
            middle = float(medians.get(seen.name, (seen.low + seen.high) / 2))
            digits = 3 - int(np.floor(np.log10(seen.high - seen.low or 1)))
            example[seen.name] = min(max(round(middle, digits), seen.low), seen.high)
    return example
