"""How well the score tells bad accounts from good."""

import numpy as np

from nnstudio.sdk import Analysis, Grid, Plot, Series, Study, Text, View, percent
from nnstudio.sdk.risk import bad_position
from nnstudio.sdk.scores import SCORES, roc
from nnstudio_plugins.domains.credit.outcome import DOMAINS
from nnstudio_plugins.domains.credit.policy import Scale, scale_of
from nnstudio_plugins.domains.credit.tested import Tested, tested

ENDS = np.array([0, 100])


class Ranking(Analysis):
    id = "credit-ranking"
    title = Text("Ranking")
    summary = Text("How well the score tells bad accounts from good, on accounts that the model had not seen.")
    order = 1
    domains = DOMAINS

    def views(self, study: Study) -> list[View]:
        accounts, scale = tested(study), scale_of(study)
        return [
            _roc(study, accounts),
            _ks(accounts, scale),
            _deciles(accounts, scale),
            _gains(accounts),
            _lift(accounts),
        ]


def _roc(study: Study, accounts: Tested) -> Plot:
    result, k = study.result, bad_position(study.setup)
    gini = result.scores[result.targets[0]]["gini"]
    series = [
        Series("line", Text("This model (Gini {gini})", gini=SCORES["gini"].show(gini)), *(100 * accounts.caught.T))
    ]
    if held := result.held_out:
        alarms, found = roc(held.actual[:, k] > 0, held.baselines[0][:, k])
        gini = 2 * np.trapezoid(found, alarms) - 1
        name = Text("{model} (Gini {gini})", model=result.baselines[0].title, gini=SCORES["gini"].show(gini))
        series.append(Series("line", name, 100 * alarms, 100 * found))
    series.append(Series("guide", "", ENDS, ENDS))
    return Plot(Text("ROC curve"), Text("Good accounts declined (%)"), Text("Bad accounts declined (%)"), tuple(series))


def _ks(accounts: Tested, scale: Scale) -> Plot:
    scores, (good, bad) = scale.scores(accounts.odds), 100 * accounts.caught[1:].T
    at = np.abs(bad - good).argmax()
    widest = Text("Widest gap, at {score}", score=int(scores[at]))
    series = (
        Series("line", Text("Good"), scores, good),
        Series("line", Text("Bad"), scores, bad),
        Series("guide", widest, scores[[at, at]], np.array([good[at], bad[at]])),
    )
    return Plot(Text("KS curve"), Text("Score"), Text("Accounts at or below it (%)"), series)


def _gains(accounts: Tested) -> Plot:
    declined = 100 * np.append(0, np.cumsum(accounts.shares))
    series = (
        Series("line", Text("This model"), declined, 100 * accounts.caught[:, 1]),
        Series("guide", Text("At random"), ENDS, ENDS),
    )
    return Plot(Text("Gains"), Text("Riskiest applicants declined (%)"), Text("Defaults avoided (%)"), series)


def _lift(accounts: Tested) -> Plot:
    tenths = accounts.by_tenth()
    places = np.arange(1, len(tenths.odds) + 1)
    series = (
        Series("bars", Text("In the decile"), places, tenths.observed / tenths.rate),
        Series("line", Text("Down to it"), places, tenths.caught[1:, 1] / np.cumsum(tenths.shares)),
    )
    return Plot(Text("Lift"), Text("Decile, riskiest first"), Text("Default rate over the average"), series)


def _deciles(accounts: Tested, scale: Scale) -> Grid:
    which, tenths, scores = accounts.tenths(), accounts.by_tenth(), scale.scores(accounts.odds).astype(int)
    header = (
        Text("Decile"), Text("Scores"), Text("Accounts"), Text("Bad"), Text("Predicted"), Text("Observed"),
        Text("Lift"), Text("Bad so far"), Text("Good so far"), Text("KS"),
    )  # fmt: skip
    rows = tuple(
        (
            k + 1,
            Text("{low} to {high}", low=scores[which == k].min(), high=scores[which == k].max()),
            int(tenths.counts[k].sum()),
            int(tenths.counts[k, 1]),
            percent(tenths.predicted[k]),
            percent(tenths.observed[k]),
            float(tenths.observed[k] / tenths.rate),
            percent(bad),
            percent(good),
            float(bad - good),
        )
        for k, (good, bad) in enumerate(tenths.caught[1:])
    )
    return Grid(Text("Deciles, riskiest first"), header, rows, digits=2)
