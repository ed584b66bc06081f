"""Everything that decides a run, apart from the table."""

from typing import Any, Literal

from pydantic import Field, field_validator

from nnstudio.sdk import ModelChoice, Options, SearchChoice, StepChoice, Task, Text, option
from nnstudio.sdk.forecaster import Lagging
from nnstudio.sdk.options import DomainChoice

LONGEST_HORIZON = 10_000


class Validation(Options):
    method: Literal["auto", "holdout", "kfold", "each", "groups", "column"] = option(
        "auto",
        Text("Test on"),
        Text("How rows are kept unseen for scoring. Automatic cross-validates when there are under 1,000."),
        labels={
            "auto": Text("Automatic"),
            "holdout": Text("Rows set aside"),
            "kfold": Text("Cross-validation"),
            "each": Text("Each row in turn (up to 100)"),
            "groups": Text("Whole groups"),
            "column": Text("Rows that a column marks"),
        },
    )
    column: str | None = option(
        None,
        Text("Column"),
        Text("The column that names each row's group, or that has “test” or 1 in the rows to test on."),
        labels={"": Text("Choose a column")},
    )
    test_share: float = option(
        0.2, Text("Share set aside"), Text("The share of the rows kept for scoring."), ge=0.01, le=0.9, advanced=True
    )
    folds: int = option(
        5, Text("Folds"), Text("How many times to train when cross-validating."), ge=2, le=100, advanced=True
    )
    refit: bool = option(
        True,
        Text("Finish on all rows"),
        Text("After scoring, train once more on every row, so that the delivered model has seen them all."),
        advanced=True,
    )


class Tuning(Options):
    search: SearchChoice | None = option(
        None,
        Text("Search"),
        Text("Tries other values for the model's main options, judged on the training rows alone."),
        labels={"": Text("None")},
    )
    trials: int = option(30, Text("Trials"), Text("The most settings to try."), ge=2, le=100_000)
    seconds: float = option(60, Text("Time budget (seconds)"), Text("For all the searching. 0 means no limit."), ge=0)
    folds: int = option(3, Text("Folds"), Text("How many times each setting is trained."), ge=2, le=20, advanced=True)


class Forecasting(Lagging):
    known: list[str] | None = option(
        None,
        Text("Known in advance"),
        Text("The inputs whose future values you will supply, such as a weather forecast. The rest act only by lags."),
    )
    repeats: Literal["auto", "mean", "sum", "last"] = option(
        "auto",
        Text("Rows with the same time"),
        Text("Automatic averages a few, such as the doubled hour when summer time ends, and asks about many."),
        labels={
            "auto": Text("Automatic"),
            "mean": Text("Average"),
            "sum": Text("Add up"),
            "last": Text("Take the last"),
        },
        advanced=True,
    )


def _steps(*ids: str) -> tuple[StepChoice, ...]:
    return tuple(StepChoice(id=id) for id in ids)


class Recipe(Options):
    targets: tuple[str, ...] = ()
    task: Task | None = None  # None: inferred from the targets; with none of those it is clustering
    time: str | None = None  # the column that puts the rows in order
    series: tuple[str, ...] = ()  # the columns that tell the series of a long table apart
    horizon: int | None = Field(
        default=None, ge=1, le=LONGEST_HORIZON
    )  # None in a forecast: what is usual for its periods
    roles: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # the columns in each of the domain's roles
    unused_roles: tuple[str, ...] = ()  # whose columns are left out, by a preset that compares sets of inputs
    ignore: tuple[str, ...] = ()
    include: tuple[str, ...] = ()  # inputs that would be left out by default
    domain: DomainChoice | None = None
    preset: str | None = None  # of the domain, from which the settings below were taken
    steps: tuple[StepChoice, ...] = Field(default_factory=lambda: _steps("calendar", "fill", "encode", "scale"))
    target_steps: tuple[StepChoice, ...] = Field(default_factory=lambda: _steps("scale"))
    model: ModelChoice = Field(default_factory=lambda: ModelChoice(id="auto"))
    forecast: Forecasting = Field(default_factory=Forecasting)
    validation: Validation = Field(default_factory=Validation)
    tuning: Tuning = Field(default_factory=Tuning)
    seed: int = option(
        0, Text("Seed"), Text("The same table, settings and seed give the same model."), advanced=True, ge=0, lt=2**63
    )

    @field_validator("roles", mode="before")
    @classmethod
    def _one_or_many(cls, roles: Any) -> Any:
        if not isinstance(roles, dict):
            return roles
        return {id: [names] if isinstance(names, str) else names or [] for id, names in roles.items()}

    @property
    def forecasts(self) -> bool:
        return self.task == "forecasting" or (self.task is None and self.horizon is not None)

    @property
    def domain_id(self) -> str | None:
        return self.domain.id if self.domain else None

    @property
    def split_column(self) -> str | None:
        return self.validation.column if self.validation.method in ("groups", "column") else None

    @property
    def has_goal(self) -> bool:
        """In the window, clustering must be asked for."""
        return bool(self.targets) or self.task == "clustering"
