"""From a default's log odds to a score, a grade and a decision, as the Grades and Cut-off tabs are set."""

from dataclasses import dataclass
from math import ceil, log
from string import ascii_uppercase
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, field_validator

from nnstudio import sdk
from nnstudio.sdk import Array, Study, Text, option
from nnstudio.sdk.risk import log_odds

GRADES_TAB, CUT_OFF_TAB = "credit-grades", "cut-off"
DECISIONS = (Text("Decline"), Text("Approve"))


class ScaleOptions(sdk.Options):
    scale: Literal["own", "320-800"] = option(
        "own",
        Text("Score scale"),
        Text("320 to 800 has six grades of 80 points, with 560 at odds of 10 to 1 and 50 points to double them."),
        labels={"own": Text("As set here"), "320-800": Text("320 to 800")},
    )
    base_score: float = option(600, Text("Base score"), Text("The score at the base odds."), ge=0, le=10_000)
    base_odds: float = option(
        50, Text("Base odds"), Text("Good accounts for each bad one at the base score."), ge=0.01, le=100_000
    )
    double_points: float = option(
        20, Text("Points to double"), Text("How many more points double the odds (PDO)."), ge=1, le=1000
    )
    grade_limits: list[Annotated[float, Field(gt=0, lt=100)]] = option(
        [1, 2.5, 5, 10, 20, 40],
        Text("Grade limits (%)"),
        Text("The highest default probability of grade A, of grade B, and so on."),
        min_length=1,
        max_length=25,
        advanced=True,
    )

    @field_validator("grade_limits")
    @classmethod
    def _rising(cls, limits: list[float]) -> list[float]:
        return sorted(set(limits))


class CutOffOptions(sdk.Options):
    limit: float | None = option(
        None,
        Text("Highest risk approved (%)"),
        Text("Applicants whose default probability is higher are declined. Automatic is the break-even point."),
        labels={"": Text("Break-even")},
        ge=0,
        le=100,
        slider=0.1,
    )
    profit: float = option(1000, Text("Profit if good"), Text("What one good account earns."), gt=0, le=1e15)
    loss: float = option(5000, Text("Loss if bad"), Text("What one bad account loses."), gt=0, le=1e15)
    reasons: Literal["auto", "always", "never"] = option(
        "auto",
        Text("Give reasons"),
        Text("Reasons take some forty times as long as scores."),
        labels={"auto": Text("Up to 150,000 rows"), "always": Text("Always"), "never": Text("Never")},
        advanced=True,
    )


@dataclass(frozen=True)
class Scale:
    offset: float  # the score at even odds
    factor: float  # points for each unit of log odds
    floors: tuple[int, ...]  # the lowest score of each grade but the worst, rising
    ends: tuple[float, float] = (-1e6, 1e6)

    @classmethod
    def of(cls, options: ScaleOptions) -> Self:
        preset = options.scale == "320-800"
        base, odds, points = (560, 10, 50) if preset else (options.base_score, options.base_odds, options.double_points)
        factor = points / log(2)
        plain = cls(base - factor * log(odds), factor, ())
        if preset:
            return cls(plain.offset, factor, tuple(range(400, 800, 80)), (320, 800))
        return cls(plain.offset, factor, tuple(sorted({plain.floor(limit / 100) for limit in options.grade_limits})))

    def scores(self, odds: Array) -> Array:
        """Whole points, from the log odds of a default."""
        return np.clip(np.floor(self.offset - self.factor * odds + 0.5), *self.ends)

    def floor(self, probability: float) -> int:
        """The lowest score that stands for no more than this default probability."""
        return ceil(self.offset - self.factor * float(log_odds(np.array(probability))) - 1e-9)

    def grades(self, scores: Array) -> Array:
        """From 0 for the best."""
        return len(self.floors) - np.searchsorted(self.floors, scores, "right")

    @property
    def letters(self) -> tuple[str, ...]:
        return tuple(ascii_uppercase[: len(self.floors) + 1])


@dataclass(frozen=True)
class Policy:
    scale: Scale
    limit: float  # the highest default probability that is approved

    @classmethod
    def of(cls, study: Study, options: CutOffOptions | None = None) -> Self:
        scale, costs = scale_of(study), options or study.analysis(CUT_OFF_TAB).options
        limit = costs.profit / (costs.profit + costs.loss) if costs.limit is None else costs.limit / 100
        return cls(scale, limit)

    @property
    def cut_off(self) -> int:
        """The lowest score that is approved."""
        return self.scale.floor(self.limit)

    def approves(self, odds: Array) -> Array:
        return self.scale.scores(odds) >= self.cut_off


def scale_of(study: Study) -> Scale:
    return Scale.of(study.analysis(GRADES_TAB).options)
