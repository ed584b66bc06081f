"""What each cut-off would approve, lose and earn."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Analysis, Array, Cell, Figure, Figures, Grid, Plot, Series, Study, Text, View, percent, show
from nnstudio_plugins.domains.credit.outcome import DOMAINS
from nnstudio_plugins.domains.credit.policy import CUT_OFF_TAB, CutOffOptions, Policy
from nnstudio_plugins.domains.credit.tested import Tested, tested

APPROVED, BAD_RATE, AVOIDED = Text("Approved"), Text("Bad rate of approved"), Text("Defaults avoided")
PROFIT = Text("Profit per applicant")


@dataclass(frozen=True)
class Outcomes:
    """For each of several cut-offs."""

    cut_offs: Array
    approved: Array
    bad_rate: Array
    avoided: Array
    profit: Array


class CutOff(Analysis):
    id = CUT_OFF_TAB
    title = Text("Cut-off")
    summary = Text("What a cut-off would have done to the unseen accounts. New applicants are decided by it.")
    order = 3
    domains = DOMAINS

    class Options(CutOffOptions):
        pass

    def automatic(self, study: Study) -> dict[str, float]:
        return {"limit": round(100 * Policy.of(study, self.options).limit, 1)}

    def views(self, study: Study) -> list[View]:
        accounts, policy = tested(study), Policy.of(study, self.options)
        scores = policy.scale.scores(accounts.odds)
        curve, chosen = (self._outcomes(accounts, scores, each) for each in (np.unique(scores), [policy.cut_off]))
        everyone = Text("On average, at your costs. Approving everyone gives {profit}.", profit=curve.profit[0])
        figures = (
            Figure(
                Text("Cut-off (risk {risk})", risk=percent(policy.limit)),
                show(policy.cut_off),
                Text("The lowest score that is approved."),
            ),
            Figure(APPROVED, percent(chosen.approved[0]), Text("The share of the applicants who are approved.")),
            Figure(BAD_RATE, percent(chosen.bad_rate[0]), Text("The share of the approved who went bad.")),
            Figure(AVOIDED, percent(chosen.avoided[0]), Text("The share of the bad accounts that are declined.")),
            Figure(PROFIT, show(chosen.profit[0]), everyone),
        )

        def plot(title: str, label: str, values: Array, own: Array) -> Plot:
            series = (
                Series("line", "", 100 * curve.approved, values),
                Series("marks", Text("This cut-off"), 100 * chosen.approved, own),
            )
            return Plot(title, Text("Approved (%)"), label, series)

        tenths = accounts.tenths()
        steps = np.unique([*scores[np.flatnonzero(np.diff(tenths, prepend=-1))], policy.cut_off])
        return [
            Figures(figures),
            plot(Text("Expected profit"), PROFIT, curve.profit, chosen.profit),
            plot(BAD_RATE, Text("Bad rate (%)"), 100 * curve.bad_rate, 100 * chosen.bad_rate),
            _strategies(self._outcomes(accounts, scores, steps), policy.cut_off),
        ]

    def _outcomes(self, accounts: Tested, scores: Array, cut_offs: Array | list[int]) -> Outcomes:
        from_safest = np.vstack([[0, 0], np.cumsum(accounts.weighted[::-1], axis=0)]) / accounts.sizes.sum()
        good, bad = from_safest[len(scores) - np.searchsorted(scores, cut_offs)].T
        with np.errstate(invalid="ignore"):
            rate = bad / (good + bad)
        profit = good * self.options.profit - bad * self.options.loss
        return Outcomes(np.asarray(cut_offs), good + bad, rate, 1 - bad / from_safest[-1, 1], profit)


def _strategies(found: Outcomes, chosen: int) -> Grid:
    rows = []
    for k, cut_off in enumerate(found.cut_offs):
        shares = (percent(each[k]) for each in (found.approved, found.bad_rate, found.avoided))
        values: tuple[float | str, ...] = (int(cut_off), *shares, float(found.profit[k]))
        rows.append(tuple(Cell(value, "total" if cut_off == chosen else "") for value in values))
    header = (Text("Lowest score approved"), APPROVED, BAD_RATE, AVOIDED, PROFIT)
    return Grid(Text("Other cut-offs"), header, tuple(rows), wide=True)
