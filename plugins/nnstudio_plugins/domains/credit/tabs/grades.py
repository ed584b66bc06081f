"""The score scale, the grades on it, and whether the probabilities come true."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio.sdk import Analysis, Cell, Grid, Label, Note, Plot, Series, Study, Text, View, percent
from nnstudio_plugins.domains.credit.outcome import DOMAINS
from nnstudio_plugins.domains.credit.policy import GRADES_TAB, Scale, ScaleOptions
from nnstudio_plugins.domains.credit.tested import Tested, tested

BARS = 24


class Grades(Analysis):
    id = GRADES_TAB
    title = Text("Grades")
    summary = Text("Set the score scale, and see how many unseen accounts of each grade went bad.")
    order = 2
    domains = DOMAINS

    class Options(ScaleOptions):
        pass

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        own = ("base_score", "base_odds", "double_points", "grade_limits")
        return {} if self.options.scale == "own" else dict.fromkeys(own, ())

    def views(self, study: Study) -> list[View]:
        accounts, scale = tested(study), Scale.of(self.options)
        views: list[View] = [_grades(accounts, scale), _calibration(accounts), _distributions(accounts, scale)]
        if study.concluded["prior"]:
            note = Text(
                "Probabilities, rates and shares are corrected from the table's default rate of {table} to the true "
                "{true}. Counts of accounts are as in the table.",
                table=percent(study.learned["rate"]),
                true=percent(study.setup.domain["true_rate"] / 100),
            )
            views.append(Note(note, "info"))
        if study.concluded["recalibrated"]:
            note = Text(
                "This model's own probabilities were off, so they were refitted to these same test accounts. "
                "The calibration here is therefore somewhat flattering."
            )
            views.append(Note(note, "info"))
        return views


def _grades(accounts: Tested, scale: Scale) -> Grid:
    grades = accounts.grouped(scale.grades(scale.scores(accounts.odds)), len(scale.letters))
    (low, high), floors = grades.limits(), scale.floors[::-1]
    spans = [
        Text("{low} or more", low=floors[0]),
        *(Text("{low} to {high}", low=a, high=b - 1) for a, b in zip(floors[1:], floors, strict=False)),
        Text("Under {high}", high=floors[-1]),
    ]
    off = Text("The predicted rate is outside the range of the observed one.")
    rows = []
    for k, letter in enumerate(scale.letters):
        size, predicted, observed = int(grades.counts[k].sum()), grades.predicted[k], percent(grades.observed[k])
        rows.append(
            (
                letter,
                spans[k],
                percent(grades.shares[k]),
                size,
                int(grades.counts[k, 1]),
                percent(predicted),
                Cell(observed, "watch", off) if predicted < low[k] or predicted > high[k] else observed,
                Text("{low} to {high}", low=percent(low[k]), high=percent(high[k])) if size else "–",
            )
        )
    header = (
        Text("Grade"), Text("Scores"), Text("Share"), Text("Accounts"), Text("Bad"), Text("Predicted"),
        Text("Observed"), Text("95% range"),
    )  # fmt: skip
    return Grid(Text("Default rates by grade"), header, tuple(rows))


def _calibration(accounts: Tested) -> Plot:
    tenths = accounts.by_tenth()
    predicted, (low, high) = 100 * tenths.predicted, 100 * tenths.limits()
    ends = np.array([0, predicted.max()])
    series = (
        Series("spans", "", predicted, low, upper=high),
        Series("points", Text("Deciles, with 95% ranges"), predicted, 100 * tenths.observed),
        Series("guide", Text("Perfect"), ends, ends),
    )
    return Plot(Text("Calibration"), Text("Predicted default rate (%)"), Text("Observed (%)"), series)


def _distributions(accounts: Tested, scale: Scale) -> Plot:
    scores = scale.scores(accounts.odds)
    width = np.ptp(scores) // BARS + 1
    which = ((scores - scores.min()) // width).astype(int)
    counts = accounts.grouped(which, which.max() + 1).counts
    middles, shares = scores.min() + width * (np.arange(len(counts)) + 0.5) - 0.5, 100 * counts / counts.sum(axis=0)
    series = (Series("bars", Text("Good"), middles, shares[:, 0]), Series("bars", Text("Bad"), middles, shares[:, 1]))
    return Plot(Text("Score distributions"), Text("Score"), Text("Share of each kind (%)"), series)
