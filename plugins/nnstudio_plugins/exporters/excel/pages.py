"""The sheets that a user types in: one case with its notes, and many rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nnstudio.sdk import Array, Input
from nnstudio.sdk.formula.nodes import Node
from nnstudio.sdk.formula.recorded import RunFormula, as_column
from nnstudio.sdk.text import tr
from nnstudio_plugins.exporters.excel.sheet import Sheet, number, text
from nnstudio_plugins.exporters.excel.working import EPOCH, Working
from nnstudio_plugins.exporters.wording import range_of

FIRST_ROW = 4  # of the inputs, on both sheets
TYPED, RESULTS = 2, 6  # columns of the first sheet
MUTED, LINE, ACCENT, TINT, PAPER, WARNING = "#5b6676", "#c6cdd7", "#1d4fd0", "#e5eeff", "#fffbe6", "#a15c00"
LINED = {"bottom": 1, "bottom_color": LINE, "valign": "vcenter"}
HEADER = {"bold": True, "font_color": "#ffffff", "bg_color": ACCENT, "valign": "vcenter"}


@dataclass(frozen=True)
class Pages:
    book: Any
    formula: RunFormula
    working: Working
    values: dict[Node, Array]  # of the first case, then of the empty rows

    def one_case(self, sheet: Sheet, title: str, example: dict[str, Any]) -> None:
        style, page, formula = self.book.add_format, sheet.page, self.formula
        self._head(sheet, 1, title, tr("Type in the yellow cells. The prediction follows at once."))
        names = [[seen.name for seen in formula.inputs], list(formula.results)]
        first, second = (min(max(12, *(_width(name) + 2 for name in each)), 32) for each in names)
        for column, width in enumerate((2, first, 18, 28, 25, 2, second, 16, 13, 13)):
            page.set_column(column, column, width)
        titles = [tr("Input"), tr("Value"), tr("Seen in training"), tr("Note")]
        titles += ["", tr("Result"), tr("Prediction"), *[tr("95% from"), tr("95% to")] * bool(formula.bands)]
        for column, words in enumerate(titles, 1):
            right = column == TYPED or column > RESULTS
            if words:
                sheet.put(
                    FIRST_ROW - 1, column, words, style(HEADER | {"align": "right" if right else "left", "indent": 1})
                )
        page.set_default_row(21)
        label = style(LINED | {"indent": 1, "shrink": True})
        for row, seen in enumerate(formula.inputs, FIRST_ROW):
            sheet.put(row, 1, seen.name, label)
            sheet.put(row, TYPED, example[seen.name], self._typed(sheet, seen, row, TYPED, 1))
            sheet.put(row, 3, _short(range_of(seen, str)), style(LINED | {"font_color": MUTED, "indent": 1}))
            note = style(LINED | {"font_color": WARNING, "indent": 1})
            sheet.formula(row, 4, self._note(seen, sheet.cell(row, TYPED)), "", note)
        ends = sum(formula.bands.values(), ())
        for row, name in enumerate((name for name in formula.results if name not in ends), FIRST_ROW):
            sheet.put(row, RESULTS, name, label)
            main = name in formula.bands or row == FIRST_ROW
            for k, each in enumerate((name, *formula.bands.get(name, ()))):
                look = {"bold": True, "font_size": 13, "font_color": ACCENT, "bg_color": TINT} if main and not k else {}
                sheet.formula(row, RESULTS + 1 + k, *self._result(each, 0), self._shown(each, look))
        page.set_selection(FIRST_ROW, TYPED, FIRST_ROW, TYPED)
        page.set_landscape()
        page.fit_to_pages(1, 0)

    def many_rows(self, sheet: Sheet, count: int) -> None:
        inputs, results = self.formula.inputs, list(self.formula.results)
        words = tr("Paste or type up to {count} rows in the yellow cells.", count=count)
        self._head(sheet, 0, tr("Many rows"), words)
        header = self.book.add_format(HEADER | {"align": "right", "indent": 1})
        for column, name in enumerate([*(seen.name for seen in inputs), *results]):
            sheet.put(FIRST_ROW - 1, column, name, header)
            sheet.page.set_column(column, column, min(max(_width(name) + 4, 16), 40))
        for column, seen in enumerate(inputs):
            style = self._typed(sheet, seen, FIRST_ROW, column, count)
            for row in range(FIRST_ROW, FIRST_ROW + count):
                sheet.put(row, column, None, style)
        for column, name in enumerate(results, len(inputs)):
            style = self._shown(name, {})
            for case, row in enumerate(range(FIRST_ROW, FIRST_ROW + count), 1):
                formula = f'IF(COUNTA({sheet.range(row, 0, 1, len(inputs))})=0,"",{self._result(name, case)[0]})'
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
        look = {
            "bg_color": PAPER,
            "border": 1,
            "border_color": LINE,
            "align": "right",
            "valign": "vcenter",
            "indent": 1,
        }
        return self.book.add_format(look | {"num_format": shown})

    def _note(self, seen: Input, cell: str) -> str:
        if seen.kind == "text":
            doubt = f'IF({self.working.weights.position(cell, seen.labels)}=0,{text(tr("New to the model"))},"")'
        else:
            low, high = (
                number(end / 86_400e6 + EPOCH if seen.kind == "date" else end) for end in (seen.low, seen.high)
            )
            outside = f'IF(OR({cell}+0<{low},{cell}+0>{high}),{text(tr("Outside the training range"))},"")'
            doubt = f"IFERROR({outside},{text(tr('Unreadable: taken as blank'))})"
        return f'IF(TRIM({cell})="",{text(tr("Blank"))},{doubt})'

    def _result(self, name: str, case: int) -> tuple[str, Any]:
        node, labels = self.working.program.results[name], self.formula.labels.get(name)
        cell, value = self.working.cell(node, case), as_column(self.values[node][[case]], labels).tolist()[0]
        formula = cell if labels is None else f"INDEX({self.working.weights.list_of(labels)},{cell}+1)"
        return formula, np.nan if value is None else value

    def _shown(self, name: str, look: dict[str, Any]) -> Any:
        spread = self.formula.spreads.get(next((t for t, ends in self.formula.bands.items() if name in ends), name))
        if name.startswith("probability_"):
            shown = "0.0%"
        elif name in self.formula.labels or not spread or spread < 1e-6:
            shown = "General"
        else:
            shown = ("#,##0." + "0" * (3 - int(np.floor(np.log10(spread))))).rstrip(".")
        return self.book.add_format(LINED | {"num_format": shown, "align": "right", "indent": 1, "shrink": True} | look)


def _width(name: str) -> int:
    return sum(1 if letter.isascii() else 2 for letter in name)


def _short(words: str, most: int = 30) -> str:
    words = " ".join(words.split())
    return words if _width(words) <= most else _short(words.rstrip("…")[: min(len(words) - 2, most)] + "…", most)
