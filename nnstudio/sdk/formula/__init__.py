"""A row's computation as plain data, recorded from ordinary NumPy code, so that exporters can write it in any language.

See docs/exports.md.
"""

from nnstudio.sdk.formula.nodes import NoFormula
from nnstudio.sdk.formula.parts import (
    Columns,
    Labelled,
    computed,
    guarded,
    is_blank,
    is_text,
    logistic,
    lookup,
    pick,
    softmax,
    split,
    stacked,
)
from nnstudio.sdk.formula.recorded import Recorded
from nnstudio.sdk.formula.steps import standard_formula, with_feature_formulas
from nnstudio.sdk.formula.tracing import Formula, Tracer

__all__ = [
    "Columns", "Formula", "Labelled", "NoFormula", "Recorded", "Tracer", "computed", "guarded", "is_blank", "is_text",
    "logistic", "lookup", "pick", "softmax", "split", "stacked", "standard_formula", "with_feature_formulas",
]  # fmt: skip
