"""The contract of a preprocessing step."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from nnstudio.sdk.context import Context
from nnstudio.sdk.formula import Columns, NoFormula
from nnstudio.sdk.plugin import Plugin, State
from nnstudio.sdk.portable import Portable
from nnstudio.sdk.setup import Setup
from nnstudio.sdk.text import Text
from nnstudio.sdk.views import View

if TYPE_CHECKING:
    from pandas import DataFrame


class Preprocessor(Plugin, ABC):
    """Turns columns into other columns, keeping every row. Each is float64, category (text) or datetime64."""

    kind = "preprocessor"
    phrases: ClassVar[tuple[Text, ...]] = ()  # of the names that it makes, to show translated: see `made_name`

    @abstractmethod
    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        """Learn from the training rows, without changing them.

        `targets` has numbers in the user's units (if several, some may be blank), or one text column of classes,
        or for clustering no column.
        """

    @abstractmethod
    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        """New columns for any rows. A row's result depends only on that row and the state."""

    def transform_training(self, state: State, columns: DataFrame) -> DataFrame:
        """The same, for the rows that it was fitted on. A step that mends only those does so here."""
        return self.transform(state, columns)

    def formula(self, state: State, columns: Columns) -> Columns:
        """`transform` for the exporters, on stand-ins for the columns. It gives the same names in the same order."""
        raise NoFormula.of(self.title)

    def views(self, state: State) -> list[View]:
        """What it found. A state's entry "preview" may hold cells for this or `transform_training`. It is not saved."""
        return []


class Invertible(Preprocessor):
    """A step that can be undone, and so may serve targets too."""

    @abstractmethod
    def invert(self, state: State, columns: DataFrame) -> DataFrame: ...

    def inverse_formula(self, state: State, columns: Columns) -> Columns:
        """`invert` for the exporters."""
        raise NoFormula.of(self.title)


class Reach(NamedTuple):
    """How far back a step looks, and how much the rows before that count."""

    rows: int = 0
    days: float = 0
    beyond: Literal["nothing", "little", "all"] = "little"


class Lookback(Preprocessor):
    """Works out columns from earlier rows, such as lags and moving averages. It learns nothing.

    These steps run before all others, on every row of a series: those with no target too, and before new rows, those
    that the run has kept.
    """

    @abstractmethod
    def derive(self, columns: DataFrame, setup: Setup) -> DataFrame:
        """`columns` are the inputs and the time of one series, in time order. No row may depend on a later one."""

    @abstractmethod
    def reach(self) -> Reach:
        """New rows are flagged if the earlier rows that matter to them are missing."""

    def portable(self, setup: Setup) -> Portable:
        """`derive` for the Python export, from Arrays to Arrays. `derive` can be `self.portable(setup).on(columns)`."""
        raise NoFormula.of(self.title)

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        return {}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        return columns

    def formula(self, state: State, columns: Columns) -> Columns:
        return columns
