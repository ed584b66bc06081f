"""What a run keeps of each instrument: its band, the loads that it has met, and the last day that it was read."""

import numpy as np

from nnstudio.sdk import Conclusion, Figure, Figures, State, Study, Text, percent, show
from nnstudio.sdk.scores import SCORES
from nnstudio_plugins.domains.dam.terms import YEAR, day_numbers
from nnstudio_plugins.domains.dam.tidying import some

FEWEST_TESTED = 12
SETTLED_YEARS = 4  # a shorter record has met too few kinds of year, and its band is widened in proportion


def conclude(study: Study) -> Conclusion:
    table, setup, result = study.table(), study.setup, study.result
    days, own = day_numbers(table[str(setup.time)].to_numpy()), study.model.state.get("instruments")
    loads = [*setup.roles["water_level"], *setup.roles["air_temperature"]]
    any_read = days[table[list(setup.targets)].notna().any(axis=1)]
    instruments: State = {}
    untested = []
    for k, name in enumerate(setup.targets):
        read, margin = table[name].notna().to_numpy(), result.margins[k]
        tested = len(result.tested(name)) >= FEWEST_TESTED
        # The run's splits follow the whole record. For an instrument that came late or ended early, they leave too
        # little to learn from or to test on, and the model's own forward test of it says more.
        if own and own[k].get("margin") and not (tested and days[read][0] <= np.quantile(any_read, 0.2)):
            margin = own[k]["margin"]
        elif not tested:
            untested.append(name)
        known = table[loads].ffill()[read]
        instruments[name] = {
            "margin": float(margin * np.clip(SETTLED_YEARS * YEAR / np.ptp(days[read]), 1, 3)),
            "last": float(days[read][-1]),
            "ranges": {load: [float(known[load].min()), float(known[load].max())] for load in loads},
        }
    warning = Text("Too few readings could be tested to trust the bands of: {names}.", names=some(untested))
    figures = _figures(study, int(table[list(setup.targets)].count().sum()), np.ptp(any_read) / YEAR)
    return Conclusion({"instruments": instruments}, warning=warning if untested else "", figures=figures)


def _figures(study: Study, readings: int, years: float) -> Figures:
    result = study.result
    rival = result.baselines[0]
    ratios = [max(each["mae"], 1e-12) / max(rival.scores[name]["mae"], 1e-12) for name, each in result.scores.items()]
    held = [each["coverage"] for each in result.scores.values() if "coverage" in each]
    return Figures(
        (
            Figure(Text("Instruments"), show(len(result.targets)), Text("Each has a model and a band of its own.")),
            Figure(
                Text("Readings in {years} years", years=round(years, 1)),
                show(readings),
                Text("The calibration: all the readings that the model has learned from."),
            ),
            Figure(
                Text("Error beside {baseline}", baseline=rival.title),
                percent(float(np.exp(np.mean(np.log(ratios)))), 0),
                Text("The average error on later readings, as a share of that model's. Lower is better."),
            ),
            Figure(SCORES["coverage"].title, percent(float(np.mean(held or [np.nan])), 0), SCORES["coverage"].help),
        )
    )
