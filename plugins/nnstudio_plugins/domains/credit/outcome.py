"""Which of the two outcomes is the bad one, and whether there are enough of each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from nnstudio.sdk import Array, Setup, Text, UserError, kind_of, names_of
from nnstudio.sdk.risk import bad_position
from nnstudio.sdk.text import key_text

if TYPE_CHECKING:
    from pandas import DataFrame, Series

DOMAINS = ("credit-default",)
FEWEST = 30  # of each outcome
NOT_CLASSES = Text("A credit model sorts accounts into good and bad. Predict the outcome as classes, not as a number.")


def outcomes(column: Series[Any]) -> tuple[Array, list[str]]:
    """Each row's class, or -1 for a blank, and the classes' names in the order that the engine gives them."""
    codes, values = (column if kind_of(column) == "number" else column.astype("str")).factorize(sort=True)
    return codes, [key_text(value) for value in values]


def find_bad_class(column: Series[Any], chosen: str | None) -> int:
    """Its position: that of the class that was chosen, or else of the rarer."""
    codes, names = outcomes(column)
    values = {"name": column.name, "known": ", ".join(f"“{name}”" for name in names[:6]) or "–", "count": len(names)}
    if len(names) > 2:
        message = Text(
            "“{name}” has {count} different values, such as {known}. It must have two: one for good accounts and one "
            "for bad. Recode it, and leave it blank for accounts that are neither yet.",
            **values,
        )
        raise UserError(message)
    if len(names) < 2:
        message = Text(
            "“{name}” has only the value {known}. At least {fewest} good and {fewest} bad accounts are needed.",
            fewest=FEWEST,
            **values,
        )
        raise UserError(message)
    if chosen is None:
        return int((codes == 1).sum() <= (codes == 0).sum())
    for spell in (str, _plain):
        if spell(chosen) in (spelled := [spell(name) for name in names]):
            return spelled.index(spell(chosen))
    raise UserError(Text("The bad class is set to “{chosen}”, but “{name}” holds {known}.", chosen=chosen, **values))


def require_enough(bad: Array) -> None:
    count = int(bad.sum())
    if min(count, len(bad) - count) < FEWEST:
        message = Text(
            "There are {bad} bad and {good} good accounts to learn from. A model needs at least {fewest} of each, and "
            "some hundreds to be trusted. Add earlier years or similar products, or count shorter arrears as bad.",
            bad=count,
            good=len(bad) - count,
            fewest=FEWEST,
        )
        raise UserError(message)


def bad_rows(targets: DataFrame, setup: Setup) -> Array:
    """Of the targets as a step gets them."""
    if names_of(targets, "number"):
        raise UserError(NOT_CLASSES)
    return targets.iloc[:, 0].cat.codes.to_numpy() == bad_position(setup)


def _plain(name: str) -> str:
    try:
        return key_text(float(name))
    except ValueError:
        return name.strip().casefold()
