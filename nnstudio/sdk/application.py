"""A domain that is only a declaration: its columns, a simulator, and some settings."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from nnstudio.sdk.domain import Domain, Example
from nnstudio.sdk.text import Text


class Application(Domain):
    """Its roles, in order, are the columns of its example and of its blank sheet."""

    defaults: ClassVar[Mapping[str, Any]] = {}  # with the keys of `--set`
    new_rows: ClassVar[int] = 5  # the simulator's last rows, which lose their targets and are the ones to predict

    @abstractmethod
    def simulate(self, rng: np.random.Generator) -> Mapping[str, Any]:
        """Each role's values, by its id. For a role of several columns, a mapping of their headings to values."""

    def settings(self) -> dict[str, Any]:
        return dict(self.defaults)

    def example(self) -> Example:
        from pandas import DataFrame

        values = self.simulate(np.random.default_rng(0))
        columns = {
            role.id: values[role.id] if isinstance(values[role.id], Mapping) else {role.heading: values[role.id]}
            for role in self.roles
            if role.id in values
        }
        table = DataFrame({str(name): column for each in columns.values() for name, column in each.items()})
        roles = {id: [str(name) for name in each] for id, each in columns.items()}
        targets, time, series = (roles.pop(id, []) for id in ("target", "time", "series"))
        settings = {"time": next(iter(time), None), "series": series, "roles": roles}
        known = len(table) - self.new_rows
        new_rows = table[known:].drop(columns=targets).reset_index(drop=True)
        forecasts = self.settings().get("task") == "forecasting" or "horizon" in self.settings()
        tables = {"future": new_rows} if forecasts else {}
        return Example(
            Text("{title} (simulated)", title=self.title), table[:known], tuple(targets), new_rows, settings, tables
        )
