"""What if the inputs were different?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from nnstudio.sdk.options import Options
from nnstudio.sdk.text import Text
from nnstudio.sdk.views import Cell, Grid

if TYPE_CHECKING:
    from pandas import DataFrame

    from nnstudio.sdk.analysis import Entry, Event
    from nnstudio.sdk.study import Input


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


class Scenario(Options):
    name: str
    changes: list[Change] = Field(default_factory=list)


def scenario_grid(id: str, columns: Sequence[str], scenarios: Sequence[Scenario]) -> Grid:
    """A row for each input and a column for each scenario, to type the changes in."""
    tip = Text("Type +5 or -5 to add, +10% or -10% to scale, or =20 to set.")
    typed = [{change.column: change.typed for change in scenario.changes} for scenario in scenarios]
    rows: Any = tuple(
        (name, *(Cell(each.get(name, ""), "edited" if name in each else "open", tip) for each in typed))
        for name in columns
    )
    header = (Text("Input"), *(scenario.name for scenario in scenarios))
    return Grid(Text("Changes"), header, rows, id=id, hint=Text("type +5, -10% or =20"))


def typed_scenarios(event: Event, inputs: Sequence[Input], scenarios: Sequence[Scenario]) -> list[Scenario]:
    """The scenarios after the user typed in their grid, which has a row for each of the `inputs`."""
    result = list(scenarios)
    for cell in event.cells:
        scenario, seen = result[cell.column - 1], inputs[cell.row]
        changes = [change for change in scenario.changes if change.column != seen.name]
        if typed := typed_change(seen, cell):
            changes.append(typed)
        result[cell.column - 1] = scenario.changed(changes=changes)
    return result


def typed_change(seen: Input, cell: Entry) -> Change | None:
    """None for an empty cell."""
    sets = cell.text.startswith(("=", "＝"))
    amount = cell.number_of(seen.name, seen.largest) if sets else cell.number()
    how: Literal["add", "share", "set"] = "set" if sets else "share" if cell.text.endswith(("%", "％")) else "add"
    return None if amount is None else Change(column=seen.name, how=how, amount=amount)
