"""The arithmetic. Each statement is a block of cells, with a row for each case and a column for each number."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from nnstudio.sdk import Array, Context
from nnstudio.sdk.formula.nodes import ELEMENTWISE, Node
from nnstudio.sdk.text import tr
from nnstudio_plugins.exporters.languages.excel.sheet import EPOCH, Sheet, number
from nnstudio_plugins.exporters.languages.program import Code, Program, signed

TEMPLATES = {op: op.upper() + "({})" for op in ("sign", "sqrt", "exp", "sin", "cos", "tanh")} | {
    "add": "{}+{}", "subtract": "{}-{}", "multiply": "{}*{}", "divide": "{}/{}", "negative": "-{}",
    "power": "POWER({},{})", "absolute": "ABS({})", "floor": "INT({})", "log": "LN({})", "maximum": "MAX({},{})",
    "minimum": "MIN({},{})", "less": "IFERROR(IF({}<{},1,0),0)", "less_equal": "IFERROR(IF({}<={},1,0),0)",
    "equal": "IFERROR(IF({}={},1,0),0)", "isnan": "IF(ISERROR({}),1,0)", "where": "IF({},{},{})",
    "fill": "IFERROR({},{})",
}  # fmt: skip
ACROSS = {
    "matmul": "SUMPRODUCT({0},{1})", "distances": "SUMXMY2({0},{1})", "sum": "SUM({0})", "max": "MAX({0})",
    "argmax": "MATCH(MAX({0}),{0},0)-1", "search": "IF(ISERROR({0}),ROWS({1}),IFERROR(MATCH({0},{1},1),0))",
    "pick": "INDEX({1},{0}+1)",
}  # fmt: skip


class Weights:
    """Tables, one below another, each written when it is first needed."""

    def __init__(self, sheet: Sheet, bold: Any) -> None:
        self.sheet, self._bold, self._end, self._tops = sheet, bold, 0, dict[Any, int]()

    def top(self, key: Any, title: str, rows: Callable[[], Sequence[Sequence[Any]]]) -> int:
        if key not in self._tops:
            self._tops[key], table = self._end, rows()
            self.sheet.put(self._end, 0, title, self._bold)
            for row, values in enumerate(table, self._end):
                for column, value in enumerate(values, 1):
                    self.sheet.put(row, column, value)
            self._end += len(table) + 1
        return self._tops[key]

    def list_of(self, labels: tuple[Any, ...]) -> str:
        top = self.top(("list", labels), tr("Labels"), lambda: [[label] for label in labels])
        return self.sheet.range(top, 1, len(labels))

    def position(self, cell: str, labels: tuple[str, ...]) -> str:
        """From 1, or 0 for none. Not MATCH, which ignores capitals and takes * and ? in the text as wildcards."""
        if not labels:
            return "0"

        def rows() -> list[list[Any]]:
            keys = [label.replace(" ", "").lower() for label in labels]
            first = {key: place for place, key in reversed(list(enumerate(keys)))}
            return [[labels[k], k + 1, key, (k + 1) * (first[key] == k)] for k, key in enumerate(keys)]

        top = self.top(labels, tr("Labels"), rows)
        exact, places, keys, firsts = (self.sheet.range(top, column, len(labels)) for column in range(1, 5))
        found = f'SUMPRODUCT(EXACT({exact},{cell}&"")*{places})'
        return f'IF({found}>0,{found},SUMPRODUCT(EXACT({keys},LOWER(SUBSTITUTE({cell}," ","")))*{firsts}))'


class Working:
    def __init__(self, sheet: Sheet, weights: Weights, program: Program, empty: list[str]) -> None:
        """`empty` has a test for each case of whether nothing was typed. Such a case repeats the first."""
        self.sheet, self.weights, self.program, self.empty = sheet, weights, program, empty
        blocks = [node for node in program.names if node.op != "text"]
        self.tops = {node: 2 + k * (len(empty) + 1) for k, node in enumerate(blocks)}

    def cell(self, node: Node, case: int) -> str:
        return self.sheet.cell(self.tops[node] + case, 1)

    def write(
        self, typed: dict[str, list[str]], dates: set[str], values: dict[Node, Array], bold: Any, ctx: Context
    ) -> None:
        """`typed` has the cell of each input in each case."""
        for node, top in self.tops.items():
            ctx.check()
            self.sheet.put(top, 0, node.data if node.op == "number" else _title(node), bold)
            for case, empty in enumerate(self.empty):
                for k, value in enumerate(values[node][0].tolist()):
                    if node.op == "number":
                        cell = typed[node.data][case]
                        formula = f'IF(TRIM({cell})="",NA(),{cell}-{EPOCH if node.data in dates else 0})'
                    elif node.op == "match":
                        cell, count = typed[node.args[0].data][case], len(node.data)
                        found = self.weights.position(cell, node.data)
                        formula = f'IF(TRIM({cell})="",{count + 1},MOD({found}+{count},{count + 1}))'
                    else:
                        formula = self._formula(node, case, k)
                    if case and node.op in ("number", "match"):
                        formula = f"IF({empty},{xl_rowcol_to_cell(top, 1)},{formula})"
                    self.sheet.formula(top + case, k + 1, formula, value)

    def _formula(self, node: Node, case: int, k: int) -> str:
        leaf = partial(self._leaf, case, k)
        if node.op in ELEMENTWISE:
            return self.program.expression(node, TEMPLATES, leaf).text
        if node.op == "constant":
            return number(node.data[k])
        if node.op == "take":
            return self._leaf(case, int(node.data[k]), node.args[0]).text
        if node.op == "join":
            for part in node.args:
                if k < part.width:
                    return self._leaf(case, k, part).text
                k -= part.width
        source, table = node.args[0], ""
        row = self.tops[source] + case
        if node.op in ("matmul", "distances"):
            top = self._table(node, node.data.T if node.op == "matmul" else node.data)
            table = self.weights.sheet.range(top + k, 1, 1, source.width)
        elif node.data is not None:
            table = self.weights.sheet.range(
                self._table(node, node.data.reshape(len(node.data), -1)), k + 1, len(node.data)
            )
        return ACROSS[node.op].format(xl_range(row, 1, row, source.width), table)

    def _leaf(self, case: int, k: int, node: Node) -> Code:
        k = k if node.width > 1 else 0
        if node in self.tops:
            return Code(xl_rowcol_to_cell(self.tops[node] + case, k + 1))
        if node.width == 1:
            return signed(number(node.data[0]))
        return Code(self.weights.sheet.range(self._table(node, np.atleast_2d(node.data)), k + 1))

    def _table(self, node: Node, rows: Array) -> int:
        titles = {"matmul": tr("Weights"), "distances": tr("Centres")}
        return self.weights.top(node, titles.get(node.op) or tr("Constants"), rows.tolist)


def _title(node: Node) -> str:
    if node.op == "match":
        return node.args[0].data
    titles = {"matmul": tr("Weighted sums"), "distances": tr("Squared distances"), "pick": tr("Looked up")}
    return titles.get(node.op) or (tr("Gathered") if node.op in ("take", "join") else tr("Worked out"))
