"""The credit-default domain."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from nnstudio import sdk
from nnstudio.sdk import Conclusion, Example, Label, Preset, Setup, State, Study, Text, Tidied, option
from nnstudio.sdk.formula import Columns
from nnstudio.sdk.outcomes import OutcomeOptions, outcome_choices
from nnstudio.sdk.text import translate
from nnstudio_plugins.domains.credit.conclusion import conclude
from nnstudio_plugins.domains.credit.deciding import decision_formula, finish
from nnstudio_plugins.domains.credit.example import LEAK, loans_example
from nnstudio_plugins.domains.credit.roles import ROLES
from nnstudio_plugins.domains.credit.tidying import tidy_accounts

if TYPE_CHECKING:
    from pandas import DataFrame

PLAIN: dict[str, Any] = {"steps": ["calendar", "fill", "encode", "scale"]}
SCORECARD = Preset(
    "scorecard",
    Text("Logistic scorecard"),
    {"steps": ["woe"], "model": "scorecard"},
    Text("The industry's standard: bands of each input, their weights of evidence, and points that add up."),
)
CLASSIC = Preset(
    "classic",
    Text("Classic BP network"),
    PLAIN
    | {"model": "bp", "model.hidden": [10], "model.activation": "tansig", "model.goal": 0.01}
    | {"steps.scale.method": "minmax"},
    Text("One tansig layer on min-max scaled indicators, trained by Levenberg-Marquardt to an error goal of 0.01."),
)
CHALLENGERS = (
    Preset("discriminant", Text("Discriminant analysis"), PLAIN | {"model": "lda"}),
    Preset("logistic", Text("Plain logistic regression"), PLAIN | {"model": "logistic"}),
    Preset("pnn", Text("Probabilistic network (PNN)"), PLAIN | {"model": "pnn"}),
)


class CreditDefault(sdk.Domain):
    id = "credit-default"
    title = Text("Credit default")
    summary = Text("Give each applicant a default probability, a score, a grade and a decision with its reasons.")
    group = Text("Finance")
    order = 3
    guide = (
        Text("Use it to set an approval policy from past accounts, and to score new applicants by it."),
        Text(
            "It needs a row for each past account: what was known on the day of the application, and whether it went "
            "bad. There must be at least 30 bad accounts, and some hundreds for a policy. Add the application date "
            "if you have it."
        ),
        Text(
            "It has seen only applicants whom you approved, so it knows little of those that you used to decline. "
            "Leaving out a sensitive attribute does not prove that a policy is fair: look at the Groups tab."
        ),
    )
    roles = ROLES
    presets = (SCORECARD, CLASSIC, *CHALLENGERS)
    comparison = tuple(preset.id for preset in presets)
    yardsticks = (SCORECARD,)
    score = "auc"
    without_tabs = ("roc", "confusion", "optimise", "grades", "segments")
    headings = (Text("score"), Text("decision"), Text("reason_{number}"))

    class Options(OutcomeOptions):
        true_rate: float | None = option(
            None,
            Text("True default rate (%)"),
            Text("If defaults were oversampled for this table: their share of all accounts, such as 3.5."),
            labels={"": Text("As in the table")},
            gt=0,
            lt=100,
        )
        months_to_judge: int | None = option(
            None,
            Text("Months to judge"),
            Text("The accounts of this many latest months are left out. Automatic looks for a fall in their defaults."),
            ge=0,
            le=600,
        )

    def example(self) -> Example:
        return loans_example()

    def blank_sheet(self) -> DataFrame:
        return super().blank_sheet().drop(columns=translate(LEAK))

    def settings(self) -> dict[str, Any]:
        return {"steps": ["calendar", "fill", "ratios", "encode", "scale"], "model": "risk-networks"}

    def choices(self, frame: DataFrame, setup: Setup) -> dict[str, Sequence[tuple[Any, Label]]]:
        return outcome_choices(frame, setup)

    def tidy(self, frame: DataFrame, setup: Setup, learned: State | None) -> Tidied:
        return tidy_accounts(frame, setup, self.options) if learned is None else Tidied(frame)

    def conclude(self, study: Study) -> Conclusion:
        return conclude(study, self.options.true_rate and self.options.true_rate / 100)

    def finish(self, added: DataFrame, given: DataFrame, study: Study) -> DataFrame:
        return finish(added, given, study)

    def portable(self, study: Study) -> None:
        """New rows need no tidying."""

    def formula(self, study: Study, columns: Columns, predict: Callable[[Columns], Columns]) -> Columns:
        return decision_formula(predict(columns), columns, study)
