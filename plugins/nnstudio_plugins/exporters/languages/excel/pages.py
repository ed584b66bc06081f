"""The sheets that a user types in: one case with its notes, and many rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nnstudio.sdk import Array, Input
from nnstudio.sdk.formula.nodes import Node
from nnstudio.sdk.formula.recorded import RunFormula, as_column
from nnstudio.sdk.text import tr
from nnstudio_plugins.exporters.languages.excel.sheet import EPOCH, Sheet, number, text
from nnstudio_plugins.exporters.languages.excel.working import Working
from nnstudio_plugins.exporters.languages.wording import range_of

FIRST_ROW, TYPED = 4, 2  # the row under the first heading; the column of the first sheet that is typed in
MOST_ON_TOP = 7  # results. They stay in view while the inputs scroll; more go below the inputs.
MUTED, LINE, ACCENT, TINT, PAPER, WARNING = "#5b6676", "#c6cdd7", "#1d4fd0", "#e5eeff", "#fffbe6", "#a15c00"
CELL = {"valign": "vcenter", "align": "left", "indent": 1}
LINED = CELL | {"bottom": 1, "bottom_color": LINE}
HEADER = CELL | {"bold": True, "font_color": "#ffffff", "bg_color": ACCENT}
TO_TYPE = CELL | {"bg_color": PAPER, "border": 1, "border_color": LINE, "align": "right"}
PREDICTED = {"bold": True, "font_size": 13, "font_color": ACCENT, "bg_color": TINT}


def shown_results(formula: RunFormula) -> list[str]:
    ends = sum(formula.bands.values(), ())
    return [name for name in formula.results if name not in ends]


def first_rows(formula: RunFormula) -> tuple[int, int]:
    """Of the results and of the inputs, on the first sheet."""
    count = len(shown_results(formula))
    return (
        (FIRST_ROW, FIRST_ROW + count + 2) if count <= MOST_ON_TOP else (FIRST_ROW + len(formula.inputs) + 2, FIRST_ROW)
    )


@dataclass(frozen=True)
class Pages:
    book: Any
    formula: RunFormula
    working: Working
    values: dict[Node, Array]  # of the first case, which empty rows repeat

    def one_case(self, sheet: Sheet, title: str, example: dict[str, Any]) -> None:
        style, page, formula = self.book.add_format, sheet.page, self.formula
        self._head(sheet, 1, title, tr("Type in the yellow cells. The prediction follows at once."))
        results, (results_row, inputs_row) = shown_results(formula), first_rows(formula)
        widest = max(_width(name) for name in (*results, *(seen.name for seen in formula.inputs)))
        for column, width in enumerate((2, min(max(widest + 4, 18), 42), 20, 28, 27)):
            page.set_column(column, column, width)
        page.set_default_row(21)
        headings = {
            results_row: [tr("Result"), tr("Prediction"), *[tr("95% band: from"), tr("to")] * bool(formula.bands)],
            inputs_row: [tr("Input"), tr("Value"), tr("Seen in training"), tr("Note")],
        }
        for row, titles in headings.items():
            for column, words in enumerate(titles, 1):
                sheet.put(row - 1, column, words, style(HEADER | {"align": "right" if column == TYPED else "left"}))
        label = style(LINED | {"shrink": True})
        for row, name in enumerate(results, results_row):
            chance = name.removeprefix("probability_")
            sheet.put(row, 1, name if chance == name else tr("Probability of {label}", label=chance), label)
            sheet.formula(row, TYPED, *self._result(name, 0), self._shown(name, PREDICTED if chance == name else {}))
            for column, end in enumerate(formula.bands.get(name, ()), TYPED + 1):
                sheet.formula(row, column, *self._result(end, 0), self._shown(end, {"align": "left"}))
        for row, seen in enumerate(formula.inputs, inputs_row):
            sheet.put(row, 1, seen.name, label)
            sheet.put(row, TYPED, example[seen.name], self._typed(sheet, seen, row, TYPED, 1))
            sheet.put(row, 3, _short(range_of(seen, str)), style(LINED | {"font_color": MUTED}))
            sheet.formula(row, 4, self._note(seen, sheet.cell(row, TYPED)), "", style(LINED | {"font_color": WARNING}))
        if results_row < inputs_row:
            page.freeze_panes(inputs_row, 0)
        page.set_selection(inputs_row, TYPED, inputs_row, TYPED)
        page.fit_to_pages(1, 0)

    def many_rows(self, sheet: Sheet, count: int) -> None:
        inputs, results = self.formula.inputs, list(self.formula.results)
        words = tr("Paste or type up to {count} rows in the yellow cells.", count=count)
        self._head(sheet, 0, tr("Many rows"), words)
        header = self.book.add_format(HEADER | {"align": "right"})
        for column, name in enumerate([*(seen.name for seen in inputs), *results]):
            sheet.put(FIRST_ROW - 1, column, name, header)
            sheet.page.set_column(column, column, min(max(_width(name) + 3, 13), 40))
        for column, seen in enumerate(inputs):
            style = self._typed(sheet, seen, FIRST_ROW, column, count)
            for row in range(FIRST_ROW, FIRST_ROW + count):
                sheet.put(row, column, None, style)
        for column, name in enumerate(results, len(inputs)):
            style = self._shown(name, {})
            for case, row in enumerate(range(FIRST_ROW, FIRST_ROW + count), 1):
                formula = f'IF({self.working.empty[case]},"",{self._result(name, case)[0]})'
                sheet.formula(row, column, formula, "", style)
        sheet.page.freeze_panes(FIRST_ROW, 0)

    def _head(self, sheet: Sheet, column: int, title: str, words: str) -> None:
        sheet.page.hide_gridlines(2)
        sheet.page.set_row(0, 30)
        sheet.put(0, column, title, self.book.add_format({"bold": True, "font_size": 15}))
        sheet.put(1, column, words, self.book.add_format({"font_color": MUTED, "valign": "top"}))

    def _typed(self, sheet: Sheet, seen: Input, row: int, column: int, rows: int) -> Any:
        """The style of cells to type in. Those for text get a list to choose from, and never take it as a formula."""
        if seen.labels:
            choices = {
                "validate": "list",
                "source": "=" + self.working.weights.list_of(seen.labels),
                "show_error": False,
            }
            sheet.page.data_validation(row, column, row + rows - 1, column, choices)
        timed = seen.low % 86_400e6 or seen.high % 86_400e6
        shown = {"number": "General", "text": "@", "date": "yyyy-mm-dd hh:mm" if timed else "yyyy-mm-dd"}[seen.kind]
        return self.book.add_format(TO_TYPE | {"num_format": shown})

    def _note(self, seen: Input, cell: str) -> str:
        if seen.kind == "text":
            matches = (node for node in self.working.tops if node.op == "match" and node.args[0].data == seen.name)
            known = tuple(dict.fromkeys([*seen.labels, *(label for node in matches for label in node.data)]))
            doubt = f'IF({self.working.weights.position(cell, known)}=0,{text(tr("New to the model"))},"")'
        else:
            low, high = (
                number(end / 86_400e6 + EPOCH if seen.kind == "date" else end) for end in (seen.low, seen.high)
            )
            outside = f'IF(OR({cell}+0<{low},{cell}+0>{high}),{text(tr("Outside the training range"))},"")'
            doubt = f"IFERROR({outside},{text(tr('Unreadable: taken as blank'))})"
        return f'IF(TRIM({cell})="",{text(tr("Blank"))},{doubt})'

    def _result(self, name: str, case: int) -> tuple[str, Any]:
        node, labels = self.working.program.results[name], self.formula.labels.get(name)
        cell, value = self.working.cell(node, case), as_column(self.values[node], labels).tolist()[0]
        formula = cell if labels is None else f'IFERROR(INDEX({self.working.weights.list_of(labels)},{cell}+1),"")'
        return formula, "" if value is None else value

    def _shown(self, name: str, look: dict[str, Any]) -> Any:
        spread = self.formula.spreads.get(next((t for t, ends in self.formula.bands.items() if name in ends), name))
        if name.startswith("probability_"):
            shown = "0.0%"
        elif name in self.formula.labels or not spread or spread < 1e-6:
            shown = "General"
        else:
            shown = ("#,##0." + "0" * (3 - int(np.floor(np.log10(spread))))).rstrip(".")
        return self.book.add_format(LINED | {"num_format": shown, "align": "right", "shrink": True} | look)


def _width(name: str) -> int:
    return sum(1 if letter.isascii() else 2 for letter in name)


def _short(words: str, most: int = 30) -> str:
    words = " ".join(words.split())
    return words if _width(words) <= most else _short(words.rstrip("…")[: min(len(words) - 2, most)] + "…", most)
