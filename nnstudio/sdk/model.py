"""The contract of a model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.context import Context
from nnstudio.sdk.dataset import Dataset, Shape, Task
from nnstudio.sdk.formula import Formula, NoFormula
from nnstudio.sdk.plugin import Plugin, State
from nnstudio.sdk.text import Text
from nnstudio.sdk.views import Diagram, View


@dataclass(frozen=True)
class Preset:
    id: str
    title: str
    settings: dict[str, Any]  # with the keys of `--set`
    help: str = ""


class Learner(Plugin, ABC):
    """What a Model and a Forecaster share."""

    kind = "model"
    tasks: ClassVar[tuple[Task, ...]]
    presets: ClassVar[tuple[Preset, ...]] = ()
    offered: ClassVar[bool] = True  # False for one that only wraps the model that the user chose

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        """Why this model, with these options, would need too much time or memory, and what to use instead."""
        return None

    def refusal(self, shape: Shape, ctx: Context) -> str | None:
        """Why it will not be trained on such a problem, for either reason."""
        return self.wrong_task(shape.task) or self.unsuitable(shape, ctx)

    @classmethod
    def wrong_task(cls, task: Task) -> str | None:
        if task in cls.tasks or (task == "forecasting" and "regression" in cls.tasks):
            return None
        if cls.tasks == ("forecasting",):
            return Text("{model} forecasts a series. It needs a time column and a horizon.", model=cls.title)
        if task == "clustering":
            return Text("{model} needs a column to predict.", model=cls.title)
        if cls.tasks == ("clustering",):
            return Text("{model} finds groups in rows that have no target.", model=cls.title)
        if task == "classification":
            return Text("{model} predicts numbers, but the target holds classes.", model=cls.title)
        return Text("{model} sorts rows into classes, but the target is a number.", model=cls.title)

    def diagram(self, shape: Shape, state: State | None) -> Diagram | None:
        """A picture of the model: as planned when `state` is None, else as fitted."""
        return None

    def seconds(self, shape: Shape, ctx: Context) -> float | None:
        """Roughly how long one fit takes."""
        return None

    def keeps_rows(self, state: State) -> bool:
        """Whether the state holds training rows, so that a copy without data cannot include it."""
        return False


class Model(Learner):
    tasks: ClassVar[tuple[Task, ...]] = ("regression", "classification")
    takes_blanks: ClassVar[bool] = False  # in `data.Y`; otherwise targets with blanks get a model each

    @abstractmethod
    def fit(self, data: Dataset, ctx: Context) -> State:
        """Learn from `data` without changing it. Take randomness from `ctx.rng()`, and call `ctx.check()` often."""

    @abstractmethod
    def predict(self, state: State, X: Array) -> Array:
        """(rows, outputs), like `Dataset.Y`: values, or a probability for each class.

        For clustering, (rows, clusters): memberships that add up to 1.
        """

    def formula(self, state: State, X: Formula) -> Formula:
        """`predict` for the exporters, on a stand-in for X. If that is plain NumPy, just call it."""
        raise NoFormula.of(self.title)

    def views(self, state: State, data: Dataset) -> list[View]:
        """Its own telling pictures, made once from the rows that it was fitted on. They should take under 0.2 s."""
        return []
