"""A prediction taken apart into water, temperature and time, and what the irreversible part is doing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Label, Study, Text
from nnstudio.sdk.views import Look
from nnstudio_plugins.domains.dam.terms import YEAR, day_numbers, family

if TYPE_CHECKING:
    from pandas import DataFrame

PARTS = {
    "water": ("depth", "earlier depth"),
    "temperature": ("air", "concrete", "season"),
    "other": ("rain", "other"),
    "time": ("age",),
}
FEWEST_HALF_YEARS, RECENT_YEARS = 6, 5
SURE = 2.5  # standard errors


@dataclass(frozen=True)
class Parts:
    """(days, instruments) arrays over the calibration. The parts add up to the prediction."""

    daily: DataFrame
    times: Array
    measured: Array
    parts: dict[str, Array]  # the water part holds the constant

    def without(self, *names: str) -> Array:
        """The readings, less these parts."""
        return self.measured - sum(self.parts[name] for name in names)

    @property
    def irreversible(self) -> Array:
        return self.without("water", "temperature", "other")


def parts_of(study: Study) -> Parts:
    return study.remembered("dam parts", lambda: _taken_apart(study))


def _taken_apart(study: Study) -> Parts:
    """By letting in one kind of term after another, which serves any model.

    The weather is first held at its average and the age at the start, so whatever water and temperature do only
    together counts as temperature.
    """
    daily, time, targets = study.history(), study.learned["time"], list(study.setup.targets)
    days, last = day_numbers(daily[time].to_numpy()), max(e["last"] for e in study.concluded["instruments"].values())
    kept = (days >= study.setup.domain["datum"]["day"]) & (days <= last)
    features = study.features(daily)[kept]
    X, families = features.to_numpy(float), np.array([family(str(name)) for name in features.columns])
    held, model, before = np.tile(np.where(families == "age", X[0], X.mean(axis=0)), (len(X), 1)), study.model, 0.0
    parts = {}
    for part, members in PARTS.items():
        study.ctx.check()
        held[:, np.isin(families, members)] = X[:, np.isin(families, members)]
        after = study.unscaled(model.plugin.predict(model.state, held))
        parts[part], before = after - before, after  # type: ignore[assignment]
    return Parts(daily[kept], daily[time].to_numpy()[kept], daily[targets].to_numpy(float)[kept], parts)


@dataclass(frozen=True)
class Drift:
    verdict: Label
    look: Look = ""
    earlier: float = np.nan  # a year
    recent: float = np.nan
    doubt: float = np.nan  # the standard error of the recent rate
    years: float = np.nan  # that count as recent


def drift_of(times: Array, irreversible: Array) -> Drift:
    """By the earlier and the recent slope of half-yearly medians, since the readings of one season err together."""
    known = ~np.isnan(irreversible)
    years, values = day_numbers(times[known]) / YEAR, irreversible[known]
    halves = np.floor(2 * (years - years[-1:] - 1e-9))
    points = np.array([[years[halves == h].mean(), np.median(values[halves == h])] for h in np.unique(halves)])
    if len(points) < FEWEST_HALF_YEARS:
        return Drift(Text("Too short to tell"), "muted")
    (ages, medians), span = points.T, min(np.ptp(years) / 2, RECENT_YEARS)
    later = np.arange(len(ages)) >= np.clip(np.searchsorted(ages, years[-1] - span), 2, len(ages) - 3)
    centred = [(ages - ages[side].mean()) * side for side in (~later, later)]
    earlier, recent = (each @ medians / (each @ each) for each in centred)
    was, now = (SURE * _noise(ages - ages[0], medians) / np.linalg.norm(each) for each in centred)
    change = np.hypot(was, now)
    rates = float(earlier), float(recent), float(now / SURE), float(span)
    moving, changed = abs(recent) > now, abs(recent - earlier) > max(change, 0.2 * abs(earlier))
    if moving and changed and abs(recent) > abs(earlier):
        return Drift(Text("Speeding up"), "watch", *rates)
    if moving and changed and recent * earlier < 0:
        return Drift(Text("Reversed"), "watch", *rates)
    if abs(earlier) > max(was, abs(recent) if changed else 3 * abs(recent)):
        return Drift(Text("Settling"), "good", *rates)
    if moving or abs(earlier) > was:
        return Drift(Text("Steady"), "", *rates)
    return Drift(Text("No clear drift"), "good", *rates)


def _noise(ages: Array, medians: Array) -> float:
    """Their deviation from a smooth curve, raised as far as one half-year's error lasts into the next."""
    curve = np.column_stack([np.ones(len(ages)), ages, np.log1p(ages), ages**2][: 2 + len(ages) // 6])
    left = medians - curve @ np.linalg.lstsq(curve, medians)[0]
    lasting = np.clip(left[1:] @ left[:-1] / max(left @ left, 1e-300) + 6 / len(left), 0, 0.7)  # a fit hides some of it
    return float(np.sqrt(left @ left / (len(left) - curve.shape[1]) * (1 + lasting) / (1 - lasting)))
