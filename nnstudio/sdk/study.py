"""A finished run, as analyses, exporters and domains may use it. The host implements this."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.clock import Clock
from nnstudio.sdk.columns import Kind
from nnstudio.sdk.context import Context
from nnstudio.sdk.formula.recorded import RunFormula
from nnstudio.sdk.media import MEDIA
from nnstudio.sdk.options import StepChoice
from nnstudio.sdk.plugin import State
from nnstudio.sdk.result import Result
from nnstudio.sdk.scenarios import Change
from nnstudio.sdk.setup import Setup
from nnstudio.sdk.text import Label, Text

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Input:
    """What training saw in one column. Dates are in microseconds since 1970."""

    name: str
    kind: Kind
    low: float = 0.0
    high: float = 0.0
    labels: tuple[str, ...] = ()  # the commonest first
    blanks: float = 0.0  # their share of the training rows
    formula: str = ""  # if it is worked out from other columns
    used: bool = True  # False if it only feeds a formula
    typical: float = 0.0  # the median
    whole: bool = False  # every value was a whole number

    @property
    def largest(self) -> float:
        """In size, whatever its sign."""
        return max(abs(self.low), abs(self.high))


@dataclass(frozen=True)
class Slot:
    """A place in the project for a further table. Analyses that name the same id share it."""

    id: str
    title: Label
    help: Label
    grows: bool = False  # new rows join those that it holds, as each day's readings do


ACTUALS = Slot(
    "actuals", Text("New actuals"), Text("Rows that have come since training, laid out like the first."), grows=True
)
FUTURE = Slot(
    "future", Text("Future drivers"), Text("The inputs' values in the periods to forecast, with their dates.")
)
NEW_ROWS = Slot("new-rows", Text("New rows"), Text("Rows to predict, with the same input columns."))


@dataclass(frozen=True)
class Fitted:
    """A plugin, with its options, and what it learned."""

    plugin: Any
    state: State


class Study(ABC):
    title: Label  # the model's
    result: Result
    setup: Setup  # after the domain has tidied the table
    next_setup: Setup  # by the project's present settings, which the next run will use
    next_steps: tuple[StepChoice, ...]  # likewise
    inputs: tuple[Input, ...]
    classes: tuple[bool | int | float | str, ...]  # as the user wrote them
    clock: Clock | None  # of a forecast
    drivers: tuple[str, ...]  # the columns whose future values a forecast needs
    companions: tuple[str, ...]  # its inputs that are not known in advance, so that future values are optional
    learned: State  # by the domain's `tidy`
    concluded: State  # by the domain's `conclude`
    ctx: Context
    notes: list[str]  # gathered while it is used: cells that were unreadable, series that were left out

    @property
    def media(self) -> dict[str, Kind]:
        """The inputs that hold recordings or pictures."""
        return {seen.name: seen.kind for seen in self.inputs if seen.kind in MEDIA}

    # The rows

    @abstractmethod
    def table(self) -> DataFrame:
        """The tidied training table, with every column, indexed by row. UserError if it has changed or is gone."""

    @abstractmethod
    def attached(self, slot: Slot) -> DataFrame | None:
        """A further table as it was loaded, except that the columns that training knew have its names and types."""

    @abstractmethod
    def history(self) -> DataFrame:
        """Of a run in time order: the rows that it kept, the open table and the ACTUALS together, tidied.

        It has the time, the series, the targets, the inputs and the roles. Excluded rows have blank targets.
        """

    # The model

    @abstractmethod
    def predict(self, rows: DataFrame) -> DataFrame:
        """The columns that `nnstudio predict` would add, with the index of `rows`."""

    @abstractmethod
    def features(self, rows: DataFrame) -> DataFrame:
        """What the model sees of tidied rows, whose columns have the types of `table()`. Lookbacks see only these."""

    @abstractmethod
    def outputs(self, rows: DataFrame, steady: bool = False) -> Array:
        """(rows, outputs) for such rows, in the user's units or as probabilities: the quick core of `predict`.

        With `steady` they are separate cases, whose inputs have long had these values; formula columns are worked out.
        """

    @abstractmethod
    def worked_out(self, rows: DataFrame) -> DataFrame:
        """Such rows, after a change to them, with their formula columns brought up to date."""

    @abstractmethod
    def unscaled(self, Y: Array) -> Array:
        """The model's own outputs in the user's units."""

    @property
    @abstractmethod
    def model(self) -> Fitted: ...

    @property
    @abstractmethod
    def steps(self) -> Sequence[Fitted]: ...

    @property
    @abstractmethod
    def target_steps(self) -> Sequence[Fitted]: ...

    # Exports. Both raise NoFormula, with the reason, unless they have been seen to predict what the run does.

    @abstractmethod
    def formula(self) -> RunFormula:
        """The way from one row's raw columns to its predictions."""

    @abstractmethod
    def portable(self) -> Any:
        """A dataclass that needs only NumPy, with `predict(columns, bands)` and, for a forecast, `forecast`."""

    # Forecasts

    @abstractmethod
    def future(self, horizon: int | None = None, history: DataFrame | None = None) -> DataFrame:
        """A row for each coming period and series, with the drivers that FUTURE or the table give, and blanks."""

    @abstractmethod
    def forecast(
        self,
        horizon: int | None = None,
        *,
        history: DataFrame | None = None,
        future: DataFrame | None = None,
        changes: Sequence[Change] = (),
        fill: bool | None = None,
    ) -> DataFrame:
        """The rows of `future()` with every driver as it was used, and each target's prediction and band.

        `history` is tidied, like `history()`; the forecast begins after its last actual value. A driver that is missing
        raises UserError, unless `fill` asks for it to be forecast first. What is not given is as on the Forecast tab.
        """

    # The project

    @abstractmethod
    def analysis(self, id: str) -> Any:
        """Another analysis, with the options that the project keeps for it."""

    @abstractmethod
    def rivals(self) -> list[tuple[Label, Result]]:
        """The project's other runs that were tested on the same values, each with its title."""

    @abstractmethod
    def remembered(self, key: str, work: Callable[[], Any]) -> Any:
        """What `work` gave the first time, for as long as the run and its table stay the same."""

    @abstractmethod
    def tested(self) -> list[tuple[Fitted, DataFrame]]:
        """The model of each split, or of the first few, with the rows of `table()` that it had not seen."""

    # The test again. Both give actual and predicted values, like those of `result.held_out`.

    @abstractmethod
    def retest(self, shuffled: str | None, repeat: int, most: int) -> tuple[Array, Array]:
        """Of about `most` test rows, by the models that had not seen them, with one input shuffled among those rows."""

    @abstractmethod
    def relearn(self, share: float) -> tuple[int, Array, Array]:
        """After training again on a share of the training rows, whose number comes first."""
