"""What a run keeps of each instrument: its band, the loads that it has met, and the last day that it was read."""

import numpy as np

from nnstudio.sdk import Array, Conclusion, Figure, Figures, Result, State, Study, Text, percent, show
from nnstudio_plugins.domains.dam.checks import some
from nnstudio_plugins.domains.dam.scatter import half_width
from nnstudio_plugins.domains.dam.terms import YEAR, day_numbers

FEWEST_TESTED, STRETCHES = 12, 3
SETTLED_YEARS = 4  # a shorter record has met too few kinds of year, and its band is widened in proportion


def conclude(study: Study) -> Conclusion:
    table, setup, result = study.table(), study.setup, study.result
    days, own = day_numbers(table[str(setup.time)].to_numpy()), study.model.state.get("instruments")
    loads = table[[*setup.roles["water_level"], *setup.roles["air_temperature"]]].ffill()
    any_read = days[table[list(setup.targets)].notna().any(axis=1)]
    instruments: State = {}
    held = result.held_out
    assert held and held.times is not None
    margins, untested, unseen = [], [], np.full(held.actual.shape, np.nan)
    all_errors, tested_days = held.actual - held.predicted, day_numbers(held.times)
    for k, name in enumerate(setup.targets):
        read, tested = table[name].notna().to_numpy(), ~np.isnan(all_errors[:, k])
        errors = all_errors[tested, k]
        enough, late = len(errors) >= FEWEST_TESTED, days[read][0] > np.quantile(any_read, 0.2)
        # The run's splits follow the whole record. For an instrument that came late or ended early, they leave too
        # little to learn from or to test on, and the model's own forward test of it says more.
        if own and own[k].get("margin") and (late or not enough):
            margin = own[k]["margin"]
        elif enough:
            margin = half_width(errors, tested_days[tested])
        else:
            margin = result.margins[k]
            untested.append(name)
        ranges = {load: [float(values.min()), float(values.max())] for load, values in loads[read].items()}
        instruments[name] = {"last": float(days[read][-1]), "ranges": ranges}
        margins.append(margin * _widening(np.ptp(days[read])))
        unseen[tested, k] = forward_margins(errors, tested_days[tested], days[read][0])
    inside = (np.abs(all_errors) <= unseen)[~np.isnan(unseen)]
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
            Text("Error, as a share of {baseline}'s", baseline=result.baselines[0].title),
            percent(share, 0),
            Text("The average error on later readings, as a share of that model's. Lower is better."),
        ),
        Figure(
            Text("Inside the 95% band"),
            percent(float(inside.mean()), 0) if len(inside) else "–",
            Text("Of later readings, each against the band that earlier errors alone gave. It should be near 95%."),
        ),
    )
    state = {"instruments": instruments}
    return Conclusion(state, "", warning if untested else "", Figures(figures), tuple(margins), unseen)


def forward_margins(errors: Array, days: Array, first_read: float) -> Array:
    """For each error, the band that the stretches before its own would have set. NaN where they hold too few."""
    margins = np.full(len(errors), np.nan)
    for part in np.array_split(np.argsort(days, kind="stable"), STRETCHES):
        if len(part) and (earlier := days < days[part[0]]).sum() >= FEWEST_TESTED:
            margins[part] = half_width(errors[earlier], days[earlier]) * _widening(days[earlier].max() - first_read)
    return margins


def _widening(days_read: float) -> float:
    return float(np.clip(SETTLED_YEARS * YEAR / days_read, 1, 3))


def _error_share(result: Result) -> float:
    """The geometric mean over the instruments, which may have different units."""
    ours, theirs = ([each["mae"] + 1e-300 for each in s.values()] for s in (result.scores, result.baselines[0].scores))
    return float(np.exp(np.mean(np.log(ours) - np.log(theirs))))
