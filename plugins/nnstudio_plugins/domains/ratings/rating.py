"""What the ratings share: indicators in, and a score or the chance of a bad outcome out, cut into grades."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Conclusion, Figure, Figures, Label, Role, Setup, Study, Text, percent
from nnstudio.sdk.application import Measure
from nnstudio.sdk.formula import Columns
from nnstudio.sdk.grading import GRADES, Scale
from nnstudio.sdk.outcomes import OutcomeOptions, bad_outcome, outcome_choices, taken_as_bad
from nnstudio.sdk.risk import chance
from nnstudio.sdk.scores import SCORES, confusion

if TYPE_CHECKING:
    from pandas import DataFrame

KEY = ("auc", "accuracy")
FULL_MARKS = (1, 5, 10, 100)

FIRM = Role(
    "firm", Text("Firm"), Text("Its name or code. A firm's rows are never split between learning and testing."),
    headers=("company name", "firm name", "stock code", "ticker", "stkcd", "证券代码", "股票代码",
             "企业代码", "公司代码", "客户编号", "企业名称", "公司名称", "客户名称", "证券简称", "股票简称", "公司简称",
             "证券名称", "股票名称", "借款企业", "供应商名称"),
    kind=None, input=False, together=True, filled_down=True,
)  # fmt: skip


@dataclass(frozen=True)
class Indicator(Measure):
    effect: float = 0  # in the simulator: how much a high value raises the score or the risk


def outcome(title: Label, help: Label, *headers: str) -> Role:
    return Role("target", title, help, headers=headers, kind=None, required=True)


class Rating(sdk.Application):
    scale: ClassVar[Scale]
    simulated_rows: ClassVar[int]
    simulated_step: ClassVar[float] = 0.3  # at each indicator's threshold
    tabs: ClassVar[tuple[str, ...]] = (GRADES,)
    without_tabs = ("optimise",)  # nobody sets these indicators at will

    def indicators(self, rng: np.random.Generator) -> tuple[dict[str, Any], Array]:
        """Simulated values by role, and the standardised level of score or risk that they make.

        Good signs tend to come together, and an indicator counts for most once it passes a threshold.
        """
        roles = [role for role in self.roles if isinstance(role, Indicator)]
        effects = np.array([role.effect for role in roles])
        shared = rng.normal(size=(self.simulated_rows, 1)) * np.sign(effects)
        shares = chance(0.6 * shared + rng.normal(size=(self.simulated_rows, len(roles))))
        pushes = (shares - 0.5) * np.sign(effects)
        level = (pushes + self.simulated_step * chance(25 * (pushes - 0.25))) @ np.abs(effects)
        values = {role.id: role.at(each) for role, each in zip(roles, shares.T, strict=True)}
        values[FIRM.id] = np.array([f"F{number + 1:03}" for number in range(len(level))])
        return values, (level - level.mean()) / level.std()

    def formula(self, study: Study, columns: Columns, predict: Callable[[Columns], Columns]) -> Columns:
        predicted = predict(columns)
        return {**predicted, **study.analysis(GRADES).formula(study, predicted)}


class ScoreRating(Rating):
    """The target is a score that assessors gave. `scale` is for a full mark of 1."""

    defaults: ClassVar[dict[str, Any]] = {"model": "ls-svm"}
    afterwards = r"排名|名次|^(安全|风险|评[价估定]|综合)?(等级|级别|结果|结论)$|^((security|risk) )?(rank|grade)$"

    def conclude(self, study: Study) -> Conclusion:
        held = study.result.held_out
        if study.classes or held is None:
            return Conclusion()
        scores = held.actual[:, 0]
        full = next((mark for mark in FULL_MARKS if np.nanmin(scores) >= 0 and np.nanmax(scores) <= mark), None)
        if full is None:
            return Conclusion(
                warning=Text("The scores are not out of 1, 5, 10 or 100. Set the bands on the Grades tab.")
            )
        scale = self.scale.changed(edges=[round(full * edge, 6) for edge in self.scale.edges])
        return Conclusion({GRADES: {study.result.outputs[0]: dict(scale)}})

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        values, level = self.indicators(rng)
        middle, spread = np.mean(self.scale.edges), np.ptp(self.scale.edges) / 2.5
        return values | {"target": (middle + spread * (level + rng.normal(0, 0.15, len(level)))).clip(0, 1).round(2)}


class RiskRating(Rating):
    """The target has two values, of which one is bad. `simulated_words` begin with the good one and the bad."""

    score = "auc"
    afterwards = r"(违约|离网|流失|销户|停业|出事|问题|ST)(日期|时间|年份|原因)|(churn|default)[ _]?(date|reason)"
    scale = Scale(names=[Text("Low"), Text("Watch"), Text("High"), Text("Very high")], edges=[0.05, 0.2, 0.5])
    simulated_rows, simulated_step = 605, 3

    class Options(OutcomeOptions):
        pass

    def choices(self, frame: DataFrame, setup: Setup) -> dict[str, Sequence[tuple[Any, Label]]]:
        return outcome_choices(frame, setup)

    def conclude(self, study: Study) -> Conclusion:
        result, held = study.result, study.result.held_out
        if len(study.classes) > 2:
            message = Text(
                "“{name}” has {count} different values, so there is no one chance to grade. For grades, replace them "
                "with two: one for the good outcome and one for the bad.",
                name=result.targets[0],
                count=len(study.classes),
            )
            return Conclusion(warning=message)
        if len(study.classes) != 2 or held is None:
            return Conclusion()
        bad, sure = bad_outcome(result.outputs, held.actual.mean(axis=0), self.options.bad_class, result.targets[0])
        counts, scores = confusion(held.actual, held.predicted), result.scores[result.targets[0]]
        with np.errstate(invalid="ignore"):
            missed, alarms = (percent(counts[k, 1 - k] / counts[k].sum()) for k in (bad, 1 - bad))
        values = {"target": result.targets[0], "name": result.outputs[bad]}
        usual = [Figure(SCORES[id].title, SCORES[id].show(scores[id]), SCORES[id].help) for id in KEY if id in scores]
        errors = (
            Figure(Text("Misses"), missed, Text("The share of {target} = {name} that got under 50%.", **values)),
            Figure(Text("False alarms"), alarms, Text("The share of the other rows that got over 50%.")),
        )
        baseline = result.baselines[0]
        sentence = Text(
            "On rows it has not seen, it ranks the risk of {target} = {name} with AUC {ours}, against {theirs} for "
            "“{baseline}”.",
            ours=round(scores.get("auc", np.nan), 3),
            theirs=round(baseline.scores[result.targets[0]].get("auc", np.nan), 3),
            baseline=baseline.title,
            **values,
        )
        doubt = taken_as_bad(result.targets[0], result.outputs[bad])
        state = {GRADES: {result.outputs[bad]: dict(self.scale)}}
        return Conclusion(state, sentence, "" if sure else doubt, Figures((*usual, *errors)))

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        values, level = self.indicators(rng)
        return values | {"target": self.outcomes(level, rng)}

    def outcomes(self, level: Array, rng: np.random.Generator) -> Array:
        good, bad = self.simulated_words[:2]
        return np.where(rng.random(len(level)) < chance(3.5 * level - 2.5), bad, good)
