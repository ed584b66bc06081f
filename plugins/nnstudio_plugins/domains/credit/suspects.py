"""Columns that a lender's model must not learn from: identifiers, and what is known only after the outcome."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Array, Label, Text, kind_of
from nnstudio_plugins.domains.credit.bands import FEWEST_ROWS, Bands, find_bands
from nnstudio_plugins.domains.credit.tested import caught

if TYPE_CHECKING:
    from pandas import DataFrame, Series

SAMPLE_ROWS = 20_000
TOO_GOOD_AUC, TOO_GOOD_FOR_A_DATE = 0.95, 0.85
PURE, SHARE_OF_DEFAULTS = 0.98, 0.2
_ENDS_AS_ID = re.compile(
    r"(?i:(^|[\W_])(id|ssn|phone|mobile|iban|ref|no|name)([\W_]*(no|number))?\W*$)|[a-z](Id|ID|Name)$"
    r"|(号|号码|手机|电话|身份证|姓名|名称|借款人|申请人)$"
)
_HOLDS_ID = re.compile(r"(?i)(^|[\W_])id[\W_]")


def suspects(columns: DataFrame, bad: Array) -> dict[str, Label]:
    """Why each should be left out."""
    step, found = len(bad) // SAMPLE_ROWS + 1, dict[str, Label]()
    for key, column in columns[::step].items():
        name = str(key)
        if kind_of(column) == "date":
            found[name] = Text(
                "“{name}” is left out because dates go stale, and later ones give the outcome away. "
                "If it is the application date, give it that role; otherwise use an age or a number of months.",
                name=name,
            )
        elif _identifies(name, column):
            found[name] = Text("“{name}” is left out because it looks like an identifier.", name=name)
        elif gives_away(find_bands(column, bad[::step])):
            found[name] = Text(
                "“{name}” is left out because it gives the outcome away, so it was probably filled in afterwards. "
                "Make it an input only if it is known on the day of the application.",
                name=name,
            )
    return found


def gives_away(bands: Bands) -> bool:
    """Whether it ranks the accounts almost perfectly by itself, or marks many that have all defaulted."""
    good, bad = bands.counts.T
    if not (good.sum() and bad.sum()):
        return False
    pure = (bad >= PURE * (good + bad)) & (bad >= FEWEST_ROWS / 2)
    marks_defaults = bad[pure].sum() >= SHARE_OF_DEFAULTS * bad.sum()
    return bool(marks_defaults or _auc(bands) >= TOO_GOOD_AUC)


def follows_outcome(dates: Series[Any], bad: Array) -> bool:
    """Whether it says more of the outcome than a date of application could, like that of a default or last payment."""
    return 0 < bad.sum() < len(bad) and _auc(find_bands(dates, bad)) >= TOO_GOOD_FOR_A_DATE


def _auc(bands: Bands) -> float:
    alarms, found = caught(bands.counts[np.argsort(bands.evidence)]).T
    return float(np.trapezoid(found, alarms))


def _identifies(name: str, column: Series[Any]) -> bool:
    """Beyond the usual serial numbers: those that repeat for a customer's second loan, or have no telling name."""
    known = column.dropna()
    if kind_of(column) == "number" and (known % 1 != 0).any():
        return False
    if known.nunique() <= max(len(known) / 4, FEWEST_ROWS):
        return False
    if _ENDS_AS_ID.search(name) or (_HOLDS_ID.search(name) and known.is_unique):
        return True
    # Amounts differ in size, but the account numbers of one lender are long and all have as many digits.
    long = kind_of(column) == "number" and known.min() >= 1e6 and np.ptp(np.floor(np.log10(known.to_numpy()))) == 0
    return bool(long and known.is_unique)
