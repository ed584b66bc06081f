"""The fewest digits with which an equation still gives the model's predictions."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nnstudio.sdk import Array, Context
from nnstudio.sdk.formula.recorded import RunFormula, as_numbers, fill, positions
from nnstudio_plugins.exporters.languages.equation.algebra import JUMPS, Sum, Term, terms_in

TOLERANCE = 5e-7  # of the spread, on the trial rows; other rows get the rest of the 1e-5 that is promised
DIGITS, ALL_DIGITS = (6, 7, 8, 9, 10, 12, 14), 17


@dataclass(frozen=True)
class Rounding:
    digits: int
    exact: frozenset[Term]  # the numbers inside these keep all their digits

    @classmethod
    def of(cls, results: dict[str, Sum], formula: RunFormula, ctx: Context) -> Self:
        terms, wanted = terms_in(results.values()), formula(formula.trial)
        exact = frozenset(terms_in(Sum(0.0, {term: 1.0}) for term in terms if term.op in JUMPS))
        numbers = {name: each for name, each in results.items() if name not in formula.labels}
        for digits in DIGITS:
            rounding, values = cls(digits, exact), dict[Term, Array]()
            with np.errstate(all="ignore"):
                for term in terms:
                    ctx.check()
                    values[term] = rounding._value(term, values, formula.trial)
                errors = {
                    name: np.abs(rounding._total(each, None, values) - wanted[name]) for name, each in numbers.items()
                }
            if not any((error > TOLERANCE * formula.spreads[name]).any() for name, error in errors.items()):
                return rounding
        return cls(ALL_DIGITS, exact)

    def __call__(self, value: float, inside: Term | None) -> float:
        return float(value if inside in self.exact else f"{value:.{self.digits}g}")

    def _total(self, total: Sum, inside: Term | None, values: dict[Term, Array]) -> Any:
        factors = [self(factor, inside) for factor in total.terms.values()]
        return self(total.constant, inside) + np.dot(factors, np.broadcast_arrays(*(values[t] for t in total.terms)))

    def _value(self, term: Term, values: dict[Term, Array], rows: dict[str, Array]) -> Array:
        op, data, args = term.op, term.data, [self._total(arg, term, values) for arg in term.args]
        if op == "label":
            places = positions(rows[data[0]], data[1])[:, 0].astype(int)
            return np.array([self(value, term) for value in data[2]])[places]
        if op in ("number", "blank"):
            given = as_numbers(rows[data[0]])[:, 0]
            if op == "blank":
                return np.isnan(given) * 1.0
            return given if data[1] is None else fill(given, np.array(self(data[1], term)))
        if op == "fill":
            return fill(*args)
        if op == "pick":
            return data[0][np.asarray(args[0], int), data[1]]
        if op == "interp":
            return np.interp(args[0], *data)
        if op == "search":
            return np.searchsorted(data, args[0], "right") * 1.0
        if op in ("max", "argmax"):
            return getattr(np, op)(np.broadcast_arrays(*args), axis=0) * 1.0
        return args[0] if op == "same" else getattr(np, op)(*args) * 1.0
