"""What if the inputs were different?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from nnstudio.sdk.options import Options

if TYPE_CHECKING:
    from pandas import DataFrame


class Change(Options):
    """One number column moved in every row: by an amount, by a share of itself (0.05 is 5% more), or to a value."""

    column: str
    how: Literal["add", "share", "set"]
    amount: float

    @property
    def typed(self) -> str:
        """As the user would type it: +5, -3% or =20."""
        if self.how == "share":
            return f"{100 * self.amount:+.10g}%"
        return f"{self.amount:+.10g}" if self.how == "add" else f"={self.amount:.10g}"


def changed(rows: DataFrame, changes: Sequence[Change]) -> DataFrame:
    """Changes to columns that the rows do not have are passed over: a scenario outlives the run it was made for."""
    result = rows.copy(deep=False)
    for change in changes:
        if change.column in result:
            values, amount = result[change.column], change.amount
            moved = values + amount if change.how == "add" else values * (1 + amount)
            result[change.column] = amount if change.how == "set" else moved
    return result


def typed_change(column: str, text: str, value: float) -> Change:
    """From what was typed in a grid, and the number in it."""
    how: Literal["add", "share", "set"] = "share" if text.endswith(("%", "％")) else "add"
    return Change(column=column, how="set" if text.startswith(("=", "＝")) else how, amount=value)
