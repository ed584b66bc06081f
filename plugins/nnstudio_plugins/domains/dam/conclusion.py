"""What a run keeps of each instrument: its band, the loads that it has met, and the last day that it was read."""

import numpy as np

from nnstudio.sdk import Conclusion, Figure, Figures, Result, State, Study, Text, percent, show
from nnstudio_plugins.domains.dam.checks import some
from nnstudio_plugins.domains.dam.scatter import half_width
from nnstudio_plugins.domains.dam.terms import YEAR, day_numbers

FEWEST_TESTED = 12
SETTLED_YEARS = 4  # a shorter record has met too few kinds of year, and its band is widened in proportion


def conclude(study: Study) -> Conclusion:
    table, setup, result = study.table(), study.setup, study.result
    days, own = day_numbers(table[str(setup.time)].to_numpy()), study.model.state.get("instruments")
    loads = table[[*setup.roles["water_level"], *setup.roles["air_temperature"]]].ffill()
    any_read = days[table[list(setup.targets)].notna().any(axis=1)]
    instruments: State = {}
    margins, untested, held = [], [], []
    for k, name in enumerate(setup.targets):
        read, tested = table[name].notna().to_numpy(), result.tested(name)
        errors = (tested["actual"] - tested["predicted"]).to_numpy()
        enough, late = len(errors) >= FEWEST_TESTED, days[read][0] > np.quantile(any_read, 0.2)
        # The run's splits follow the whole record. For an instrument that came late or ended early, they leave too
        # little to learn from or to test on, and the model's own forward test of it says more.
        if own and own[k].get("margin") and (late or not enough):
            margin = own[k]["margin"]
        elif enough:
            margin = half_width(errors, day_numbers(tested["time"].to_numpy()))
        else:
            margin = result.margins[k]
            untested.append(name)
        margin *= float(np.clip(SETTLED_YEARS * YEAR / np.ptp(days[read]), 1, 3))
        ranges = {load: [float(values.min()), float(values.max())] for load, values in loads[read].items()}
        instruments[name] = {"last": float(days[read][-1]), "ranges": ranges}
        margins.append(margin)
        held.append(np.abs(errors) <= margin)
    warning = Text("Too few readings could be tested to trust the bands of: {names}.", names=some(untested))
    share, count = _error_share(result), int(table[list(setup.targets)].count().sum())
    figures = (
        Figure(Text("Instruments"), show(len(result.targets)), Text("Each has a model and a band of its own.")),
        Figure(
            Text("Readings in {years} years", years=round(np.ptp(any_read) / YEAR, 1)),
            show(count),
            Text("The calibration: all the readings that the model has learned from."),
        ),
        Figure(
            Text("Of the error of {baseline}", baseline=result.baselines[0].title),
            percent(share, 0),
            Text("The average error on later readings, as a share of that model's. Lower is better."),
        ),
        Figure(
            Text("Inside the 95% band"),
            percent(float(np.concatenate(held).mean()), 0),
            Text("Of the later readings whose errors set the bands. Years to come may fall outside more often."),
        ),
    )
    return Conclusion({"instruments": instruments}, "", warning if untested else "", Figures(figures), tuple(margins))


def _error_share(result: Result) -> float:
    """The geometric mean over the instruments, which may have different units."""
    ours, theirs = ([each["mae"] + 1e-300 for each in s.values()] for s in (result.scores, result.baselines[0].scores))
    return float(np.exp(np.mean(np.log(ours) - np.log(theirs))))
