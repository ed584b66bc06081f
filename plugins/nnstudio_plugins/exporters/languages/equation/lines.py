"""Algebra as lines to read: what each symbol stands for, then the equations in the order in which they are used."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnstudio.sdk import Context
from nnstudio.sdk.formula.recorded import RunFormula
from nnstudio.sdk.text import tr
from nnstudio_plugins.exporters.languages.equation.algebra import Sum, Term, expand, terms_in
from nnstudio_plugins.exporters.languages.equation.rounding import Rounding
from nnstudio_plugins.exporters.languages.program import ATOM, PRODUCT, SIGNED, SUM, Code, applied, signed
from nnstudio_plugins.exporters.languages.wording import quoted

VARIABLES = ("number", "blank", "label")


@dataclass(frozen=True)
class Notation:
    symbol: str  # from a letter and a number
    times: str  # between a factor and its term
    templates: Mapping[str, str]
    number: Callable[[str], str]


class Lines:
    def __init__(self, formula: RunFormula, notation: Notation, ctx: Context) -> None:
        self.formula, self.notation = formula, notation
        ends = sum(formula.bands.values(), ())
        self.results = expand({name: node for name, node in formula.results.items() if name not in ends})
        self.rounding, self.terms = Rounding.of(self.results, formula, ctx), terms_in(self.results.values())
        self._counts, self._tables = Counter[str](), dict[int, tuple[str, Any]]()
        self.outputs = {name: self._fresh("p" if name.startswith("probability_") else "y") for name in self.results}
        self._labels = {seen.name: seen.labels for seen in formula.inputs}
        order = {seen.name: k for k, seen in enumerate(formula.inputs)}
        self.variables = sorted((term for term in self.terms if term.op in VARIABLES), key=lambda t: order[t.data[0]])
        self.symbols = {term: self._fresh("x") for term in self.variables}
        self._places = {term: place for place, term in enumerate(self.variables)}
        sums = [*self.results.values(), *(arg for term in self.terms for arg in term.args)]
        uses = Counter(term for total in sums for term in total.terms)
        for name, total in self.results.items():
            if total.lone and total.lone not in self.symbols and name not in formula.labels:
                self.symbols[total.lone] = self.outputs[name]
        for term in self.terms:
            if term not in self.symbols and (term.unit or uses[term] > 1):
                self.symbols[term] = self._fresh(term.letter)

    def meanings(self) -> Iterator[tuple[str, str]]:
        """Each symbol for a result or a column, with plain words."""
        values = self.formula({name: column[:1] for name, column in self.formula.trial.items()})
        for name, symbol in self.outputs.items():
            words = quoted(name)
            if name in self.formula.bands:
                margin = float(values[self.formula.bands[name][1]][0] - values[name][0])
                words = tr("{name}, with a 95% band of ± {margin}", name=words, margin=margin)
            elif name in self.formula.labels:
                labels = ", ".join(f"{k} → {quoted(label)}" for k, label in enumerate(self.formula.labels[name]))
                words = f"{words}: {labels}"
            yield symbol, words
        for term in self.variables:
            yield self.symbols[term], self._meaning(term)

    def equations(self) -> Iterator[tuple[str, str]]:
        for term in self.terms:
            if term in self.symbols and term.op not in VARIABLES:
                yield self.symbols[term], self._call(term).text
        for name, total in sorted(self.results.items(), key=lambda pair: pair[0] in self.formula.labels):
            if not total.lone or self.symbols.get(total.lone) != self.outputs[name]:
                yield self.outputs[name], self._sum(total, None).text

    def tables(self) -> Iterator[tuple[str, str]]:
        """Those that the equations have used."""
        for symbol, values in self._tables.values():
            yield symbol, ", ".join(self.notation.number(_plain(value)) for value in values.tolist())

    def notes(self) -> Iterator[str]:
        for name in dict.fromkeys(term.data[0] for term in self.variables if self._mostly_zero(term)):
            labels = ", ".join(map(quoted, self._labels[name]))
            yield tr("The known values of {name} are {labels}.", name=quoted(name), labels=labels)
        explained = {
            "fill": tr("ifblank(a, b) is a, or b if a has no value, like a blank or 1 / 0."),
            "isnan": tr("blank(a) is 1 if a has no value, and otherwise 0."),
            "where": tr("if(test, a, b) is a if the test holds, and otherwise b."),
            "argmax": tr("argmax is the place of the largest, counted from 0."),
            "search": tr("count(T, a) is how many numbers in T are at or below a; all of them if a has no value."),
            "interp": tr("interp(a, T1, T2) joins the points (T1, T2) by straight lines, and is level beyond them."),
            "pick": tr("T[k] is the number at place k in T, counted from 0."),
        }
        used = {term.op for term in self.terms}
        yield from (words for op, words in explained.items() if op in used)

    def _meaning(self, term: Term) -> str:
        name = quoted(term.data[0])
        if term.op == "blank":
            return tr("1 if {name} is blank, and otherwise 0", name=name)
        if term.op == "number":
            if any(seen.name == term.data[0] and seen.kind == "date" for seen in self.formula.inputs):
                name = tr("{name} in days since 1970-01-01", name=name)
            if term.data[1] is None:
                return name
            return tr("{name}; a blank counts as {value}", name=name, value=_plain(self.rounding(term.data[1], term)))
        *values, other, blank = (_plain(self.rounding(value, term)) for value in term.data[2])
        usual = "0" if self._mostly_zero(term) else None
        cases = [
            f"{quoted(label)} → {value}" for label, value in zip(term.data[1], values, strict=True) if value != usual
        ]
        cases += [tr("other known → 0")] * bool(usual)
        return f"{name}: " + ", ".join([*cases, tr("new → {value}", value=other), tr("blank → {value}", value=blank)])

    def _mostly_zero(self, term: Term) -> bool:
        """Whether it is like a one-hot input, whose zeros need not be listed."""
        return term.op == "label" and 0 in term.data[2][:-2] and set(term.data[1]) == set(self._labels[term.data[0]])

    def _fresh(self, letter: str) -> str:
        self._counts[letter] += 1
        alone = letter == "y" and sum(not name.startswith("probability_") for name in self.results) == 1
        return letter if alone else self.notation.symbol.format(letter, self._counts[letter])

    def _table(self, key: int, values: Any) -> Code:
        if key not in self._tables:
            self._tables[key] = self._fresh("T"), values
        return Code(self._tables[key][0])

    def _call(self, term: Term) -> Code:
        args = [self._sum(arg, term) for arg in term.args]
        if term.op == "same":
            return args[0]
        if term.op in ("max", "argmax"):
            args = [Code(", ".join(arg.text for arg in args))]
        elif term.op == "power":
            args = [Code(arg.within(ATOM)) for arg in args]
        elif term.op == "search":
            args.insert(0, self._table(id(term.data), term.data))
        elif term.op == "interp":
            args += [self._table(id(each), each) for each in term.data]
        elif term.op == "pick":
            args.insert(0, self._table(id(term.data[0]) + term.data[1] * 2**64, term.data[0][:, term.data[1]]))
        code = applied(term.op, args, self.notation.templates)
        return Code(code.text, PRODUCT) if term.op == "power" else code

    def _sum(self, total: Sum, inside: Term | None) -> Code:
        parts = []
        if (constant := self.rounding(total.constant, inside)) or not total.terms:
            parts.append((constant, signed(self.notation.number(_plain(abs(constant))))))
        for term, exact in sorted(total.terms.items(), key=lambda pair: self._places.get(pair[0], np.inf)):
            code, factor = (
                Code(self.symbols[term]) if term in self.symbols else self._call(term),
                self.rounding(exact, inside),
            )
            if abs(factor) != 1:
                code = Code(
                    self.notation.number(_plain(abs(factor))) + self.notation.times + code.within(PRODUCT), PRODUCT
                )
            parts.append((factor, code))
        if len(parts) == 2 and constant < 0 < parts[1][0]:
            parts.reverse()  # x - 1
        if len(parts) == 1 and not parts[0][0] < 0:
            return parts[0][1]
        text = "".join((" - " if factor < 0 else " + ") + code.within(PRODUCT) for factor, code in parts)
        return Code("-" + text[3:], SIGNED) if parts[0][0] < 0 else Code(text[3:], SUM)


def _plain(value: float) -> str:
    return "blank" if np.isnan(value) else repr(value + 0.0).removesuffix(".0")
