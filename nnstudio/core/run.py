"""A finished run: the delivered model, and what was found about it. Plain data throughout."""

from dataclasses import dataclass, field

from pandas import DataFrame
from pydantic import InstanceOf

from nnstudio.core.recipe import Recipe
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Array, Clock, Conclusion, Input, Label, ModelChoice, Result, Setup, State, StepChoice


@dataclass(frozen=True)
class FittedStep:
    choice: StepChoice
    state: State


@dataclass(frozen=True)
class Preparation:
    steps: tuple[FittedStep, ...]
    target_steps: tuple[FittedStep, ...]


@dataclass(frozen=True, eq=False)
class Check:
    """The model of one split. Unlike the delivered one, it has not seen that split's test rows."""

    preparation: Preparation
    model: ModelChoice
    state: State


@dataclass(frozen=True, eq=False)
class Bands:
    """A band is ± widths[step] * noise * (forecast / level) ** power wide."""

    widths: Array  # (horizon, targets)
    powers: Array  # (targets,)
    keys: tuple[tuple[str, ...], ...]
    noise: Array  # (series, targets)
    level: Array


@dataclass(frozen=True, eq=False)
class Timeline:
    """What a run needs, beside its model, to forecast."""

    clock: Clock
    drivers: tuple[str, ...]  # the inputs that the user supplies for the future
    companions: tuple[str, ...]  # those that are not known in advance
    constants: tuple[str, ...]  # those that never change within a series
    never_negative: tuple[bool, ...]  # for each target
    bands: Bands | None = None  # until it has been tested


@dataclass(frozen=True, eq=False)
class RunRecord:
    title: Label  # the model's, kept for when its plugin is missing
    recipe: Recipe
    revision: str  # of the table that it was trained on
    reading: ReadChoices  # what gave the training cells their meaning, for new rows too
    inputs: tuple[Input, ...]
    others: tuple[Input, ...]  # the targets, time, series and roles that are not inputs: only their names and kinds
    setup: Setup  # as the domain tidied the table
    learned: State  # by that tidying
    past: InstanceOf[DataFrame] | None  # the latest rows as they were given, if later rows need them
    timeline: Timeline | None
    classes: tuple[bool | int | float | str, ...]
    preparation: Preparation
    model: ModelChoice  # the recipe's, with any options that a search found
    state: State
    checks: tuple[Check, ...]  # of the splits, or of the first few if the table is large; none in a copy without data
    keeps_rows: bool  # the state holds training rows
    result: Result
    tested: Label  # on which rows
    test_id: str  # runs that share it were scored on the same values, and can be ranked
    notes: tuple[Label, ...]
    warnings: tuple[Label, ...]
    seconds: float
    versions: dict[str, str]
    conclusion: Conclusion = field(default_factory=Conclusion)
    number: int = 1  # in its project

    @property
    def tuned(self) -> ModelChoice:
        """The user's model with any options that a search found, out of the wrapper that the engine put it in."""
        return self.model if self.model.id == self.recipe.model.id else ModelChoice(**self.model.options["model"])

    @property
    def given(self) -> list[Input]:
        """The columns that new rows must have."""
        return [seen for seen in self.inputs if not seen.formula]
