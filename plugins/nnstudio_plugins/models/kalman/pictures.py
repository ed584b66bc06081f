"""What a Kalman filter shows: the level that it tracks, the season, the bands, and how much each part drifts."""

import numpy as np

from nnstudio.sdk import Array, Grid, Label, Note, Panel, State, Text, View, percent, show
from nnstudio.sdk.forms import mean_of
from nnstudio.sdk.stretches import ACTUAL, MOST_PICTURED, latest_plot, named_series
from nnstudio_plugins.models.kalman.filter import PERSISTENCE, loadings, run_filter
from nnstudio_plugins.models.kalman.wavelets import bands

SHOWN_PERIODS, MOST_LISTED = 120, 8  # each one that is listed takes a run of the filter
HEADER = (
    Text("Series"), Text("Part"), Text("Noise"), Text("Level drift"), Text("Slope drift"), Text("Season drift"),
    Text("Seasons (periods)"),
)  # fmt: skip
EXPLAINED = Text(
    "Noise passes, and drift stays: each is a standard deviation for one period, in the series' units or as a "
    "percentage of it. The more a part drifts beside the noise, the faster the filter follows new values."
)


def pictures(state: State, panel: Panel, periods: Array, forecasts: Array) -> list[View]:
    """`periods` are the latest of the panel, and `forecasts` are (series, horizon, targets)."""
    plots, rows, back = list[View](), [], min(len(periods), SHOWN_PERIODS)
    for index, (series, target, name) in enumerate(named_series(panel)[:MOST_LISTED]):
        fitted = next(each for each in state["filters"] if target in each["targets"])
        actual = panel.Y[series, -len(periods) :, target]
        log, levels = fitted["log"] and not (actual <= 0).any(), len(fitted["bands"]) - 1
        parts, level, waves = bands(np.log(actual) if log else actual, levels), np.zeros(back), np.zeros(back)
        titles = [Text("Swings over {count} periods", count=2 ** (k + 1)) for k in range(levels)]
        titles.append(Text("Smooth rest") if levels else Text("Whole series"))
        for title, values, own in zip(titles, parts, fitted["bands"], strict=True):
            states, deviations, Z = _tracked(values, periods, own, back)
            level += states[:, 0] - states[:, 1] * (own["law"][PERSISTENCE] == 1)  # they are one period ahead
            waves += (states[:, 2:] * Z[:, 2:]).sum(axis=1)
            cells = ["–" if not each > 0 else percent(each, 2) if log else show(each) for each in deviations]
            rows.append((name, title, *cells, ", ".join(map(show, own["seasons"])) or "–"))
        if index >= MOST_PICTURED:
            continue
        lines: dict[Label, Array] = {
            ACTUAL: actual[-back:],
            Text("Level"): np.exp(level) if log else level,
            Text("Forecast"): np.r_[np.full(back, np.nan), forecasts[series, :, target]],
        }
        plots.append(latest_plot(Text("Level of {name}", name=name), name, panel, back, lines))
        swings: dict[Label, Array] = {title: part[-back:] for title, part in zip(titles[:-1], parts, strict=False)}
        if swings:
            plots.append(_effects(Text("Wavelet bands of {name}", name=name), name, panel, swings, log))
        elif fitted["bands"][0]["seasons"]:
            plots.append(_effects(Text("Season of {name}", name=name), name, panel, {Text("Season"): waves}, log))
    return [*plots, Grid(Text("How much each part moves"), HEADER, tuple(rows)), Note(EXPLAINED)]


def _tracked(values: Array, periods: Array, fitted: State, back: int) -> tuple[Array, Array, Array]:
    """The states after each of the `back` latest periods, the law's four deviations, and those periods' loadings."""
    Z, law = loadings(periods, fitted["seasons"]), fitted["law"]
    found = run_filter(values[None], Z, law[None], np.arange(len(periods) - back, len(periods)) + 1)
    squares = (found.errors**2 / found.variances)[0, 0]
    scale = mean_of(squares[~np.isnan(squares)][Z.shape[1] :], axis=0)
    settled = np.cumsum(~np.isnan(values))[-back:, None] >= Z.shape[1]  # until then, level and season are mixed up
    return np.where(settled, found.states[0, 0], np.nan), np.sqrt(scale * law[:PERSISTENCE]), Z[-back:]


def _effects(title: Label, name: Label, panel: Panel, lines: dict[Label, Array], log: bool) -> View:
    back = len(next(iter(lines.values())))
    if not log:
        return latest_plot(title, name, panel, back, lines)
    shares = {line: 100 * np.expm1(values) for line, values in lines.items()}
    return latest_plot(title, Text("Percent of the level"), panel, back, shares)
