"""A formula as algebra on single numbers. Straight-line steps are multiplied out, so that a line reads as one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nnstudio.sdk.formula.nodes import Node, in_order
from nnstudio_plugins.exporters.languages.program import unguarded

# After one of these, a rounded number could give a wholly different result.
JUMPS = ("floor", "remainder", "less", "less_equal", "equal", "search")


@dataclass(eq=False)
class Term:
    """An operation on sums, or a variable that stands for a column. `data` by `op`:

    number    the column's name, and what a blank counts as, if anything
    blank     the column's name; it is 1 for a blank
    label     the column's name, its labels, and a value for each, for any other and for a blank
    pick      a table and one of its columns
    search    knots
    interp    knots, and the values there
    """

    op: str
    args: tuple[Sum, ...] = ()
    data: Any = None
    unit: bool = False  # it deserves a line of its own
    letter: str = "h"  # of its symbol, if it gets one


@dataclass(frozen=True, eq=False)
class Sum:
    constant: float = 0.0
    terms: dict[Term, float] = field(default_factory=dict)

    @property
    def lone(self) -> Term | None:
        """The term, if it is nothing more."""
        return next(iter(self.terms)) if not self.constant and list(self.terms.values()) == [1] else None


def call(op: str, *args: Sum, data: Any = None, letter: str = "h") -> Sum:
    return Sum(0.0, {Term(op, args, data, op == "same", letter): 1.0})


def weighted(parts: Iterable[tuple[float, Sum]]) -> Sum:
    constant, terms = 0.0, defaultdict[Term, float](float)
    for weight, part in parts:
        constant += weight * part.constant
        for term, factor in part.terms.items():
            terms[term] += weight * factor
    return Sum(constant, {term: factor for term, factor in terms.items() if factor})


def expand(results: dict[str, Node]) -> dict[str, Sum]:
    results = unguarded(results, plain=True)
    nodes, sums = in_order(results.values()), dict[Node, list[Sum]]()
    exact = set(in_order(node for node in nodes if node.op in JUMPS))
    variables: dict[Any, Sum] = {}
    hidden: set[Node] = set()  # past the first weights; what comes before them only prepares the inputs

    def variable(op: str, *data: Any) -> Sum:
        return variables.setdefault((op, *data), call(op, data=data))

    def each(node: Node, *args: Sum) -> Sum:
        op, first, last = node.op, args[0], args[-1]
        given = first.lone.data if first.lone and first.lone.op == "number" and first.lone.data[1] is None else None
        if op == "fill" and given and not last.terms:
            return variable("number", given[0], last.constant)
        if op == "isnan" and given:
            return variable("blank", given[0])
        if op in ("add", "subtract"):
            return weighted([(1, first), (1 if op == "add" else -1, last)])
        if op == "negative":
            return weighted([(-1, first)])
        if op == "multiply" and not (first.terms and last.terms):
            return weighted([(last.constant, first) if first.terms else (first.constant, last)])
        if op == "divide" and not last.terms and last.constant and node not in exact:
            return weighted([(1 / last.constant, first)])
        return call(op, *args, data=node.data, letter="h" if node in hidden else "u")

    def across(node: Node, row: list[Sum]) -> list[Sum]:
        op, data = node.op, node.data
        if op in ("matmul", "distances"):
            for term in (term for part in row for term in part.terms):
                term.unit = True
        if op == "matmul":
            return [weighted(zip(weights, row, strict=True)) for weights in data.T.tolist()]
        if op == "distances":
            row[:] = [part if part.lone else call("same", part, letter="u") for part in row]
            offsets = (
                [weighted([(1, x), (-c, Sum(1.0))]) for x, c in zip(row, centre, strict=True)] for centre in data
            )
            return [weighted((1, call("power", offset, Sum(2.0))) for offset in unit) for unit in offsets]
        if op == "take":
            return [row[place] for place in data]
        if op == "sum":
            return [weighted((1, part) for part in row)]
        if op == "pick" and (coded := row[0].lone) and coded.op == "label":
            name, labels, places = coded.data
            return [variable("label", name, labels, tuple(column[np.array(places, int)].tolist())) for column in data.T]
        if op == "pick":
            return [call(op, row[0], data=(data, k)) for k in range(node.width)]
        return [call(op, *row, data=data)]

    for node in nodes:
        rows = [sums[arg] for arg in node.args]
        if node.op in ("matmul", "distances") or hidden.intersection(node.args):
            hidden.add(node)
        if node.op in ("number", "text"):
            sums[node] = [variable("number", node.data, None)]
        elif node.op == "match":
            sums[node] = [variable("label", node.args[0].data, node.data, tuple(range(len(node.data) + 2)))]
        elif node.op == "constant":
            sums[node] = [Sum(value) for value in node.data.tolist()]
        elif node.op == "join":
            sums[node] = [part for row in rows for part in row]
        elif node.op == "guard":  # it often marks a sum that a reader knows by name, such as the log odds
            named = node.args[0].op in ("add", "matmul")
            rows[0][:] = [call("same", part, letter="z") if named and len(part.terms) > 1 else part for part in rows[0]]
            sums[node] = rows[0]
        elif node.op in ("matmul", "distances", "take", "sum", "max", "argmax", "search", "pick"):
            sums[node] = across(node, rows[0])
        else:
            sums[node] = [each(node, *(row[k % len(row)] for row in rows)) for k in range(node.width)]
    return {name: sums[node][0] for name, node in results.items()}


def terms_in(sums: Iterable[Sum]) -> list[Term]:
    """All that they depend on, each after its own."""
    done: dict[Term, None] = {}

    def visit(parts: Iterable[Sum]) -> None:
        for term in (term for part in parts for term in part.terms):
            if term not in done:
                visit(term.args)
                done[term] = None

    visit(sums)
    return list(done)
