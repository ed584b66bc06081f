"""A domain that is only a declaration: its columns, a simulator, and some settings."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.domain import Domain, Example, Role
from nnstudio.sdk.model import Preset
from nnstudio.sdk.text import Label, Text, translate

if TYPE_CHECKING:
    from pandas import DataFrame

# As published networks have them.
MIN_MAX = {"steps.scale.method": "minmax", "target_steps.scale.method": "minmax"}


def classic_bp(id: str, title: Label, help: Label, hidden: int, settings: Mapping[str, Any] | None = None) -> Preset:
    """One hidden layer on min-max scaled columns, with MATLAB's defaults wherever `settings` are silent."""
    return Preset(id, title, {"model": "bp", "model.hidden": [hidden], **MIN_MAX, **(settings or {})}, help)


@dataclass(frozen=True)
class Measure(Role):
    """A role that knows its usual values, for the simulator."""

    usual: tuple[float, float] = (0, 1)
    digits: int = 1

    def at(self, shares: Array) -> Array:
        """The values that lie these shares of the way through the usual range."""
        return np.round(self.usual[0] + shares * (self.usual[1] - self.usual[0]), self.digits)


def trials(measures: Sequence[Measure], count: int, rng: np.random.Generator) -> dict[str, Array]:
    """A Latin hypercube over the usual ranges, by role."""
    return {each.id: each.at(rng.permutation(count) / (count - 1)) for each in measures}


class Application(Domain):
    """Its roles, in order, are the columns of its example and of its blank sheet."""

    few_rows = 40
    defaults: ClassVar[Mapping[str, Any]] = {}  # with the keys of `--set`
    new_rows: ClassVar[int] = 5  # the simulator's last rows, which lose their targets and are the ones to predict
    simulated_words: ClassVar[tuple[Label, ...]] = ()  # the Texts in its cells, which the example translates

    @abstractmethod
    def simulate(self, rng: np.random.Generator) -> Mapping[str, Any]:
        """Each role's values, by its id. For a role of several columns, a mapping of their headings to values."""

    def settings(self) -> dict[str, Any]:
        return dict(self.defaults)

    def blank_sheet(self) -> DataFrame:
        from pandas import DataFrame

        return DataFrame(columns=[translate(name) for each in self._columns().values() for name in each])

    def _columns(self) -> dict[str, Mapping[str, Any]]:
        values = self.simulate(np.random.default_rng(0))
        return {
            role.id: values[role.id] if isinstance(values[role.id], Mapping) else {role.heading: values[role.id]}
            for role in self.roles
            if role.id in values
        }

    def example(self) -> Example:
        from pandas import DataFrame

        columns = self._columns()
        table = DataFrame({str(name): column for each in columns.values() for name, column in each.items()})
        roles = {id: [str(name) for name in each] for id, each in columns.items()}
        targets, time, series = (roles.pop(id, []) for id in ("target", "time", "series"))
        settings = {"time": next(iter(time), None), "series": series, "roles": roles}
        known = len(table) - self.new_rows
        new_rows = table[known:].drop(columns=targets).reset_index(drop=True)
        forecasts = self.settings().get("task") == "forecasting" or "horizon" in self.settings()
        tables = {"future": new_rows} if forecasts else {}
        name = Text("{title} (simulated)", title=self.title)
        example = Example(name, table[:known], tuple(targets), new_rows, settings, tables)
        return example.translated([*chain(*columns.values()), *self.simulated_words])
