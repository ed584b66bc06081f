"""The formulas of what preprocessing steps share."""

from collections.abc import Sequence

import numpy as np

from nnstudio.sdk.columns import fresh_name
from nnstudio.sdk.formula.parts import Columns, split, stacked
from nnstudio.sdk.formula.tracing import Formula
from nnstudio.sdk.plugin import State


def standard_formula(columns: Columns, units: State) -> Formula:
    """As `steps.standardised`."""
    values = stacked(columns, units["names"])
    return (np.where(np.isnan(values), units["centre"], values) - units["centre"]) / units["spread"]


def with_feature_formulas(columns: Columns, dropped: Sequence[str], prefix: str, features: Formula) -> Columns:
    """As `steps.with_features`."""
    rest = {name: column for name, column in columns.items() if name not in dropped}
    return rest | split(features, [fresh_name(f"{prefix}{number + 1}", rest) for number in range(features.shape[1])])
