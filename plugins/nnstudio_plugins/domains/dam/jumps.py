"""Sensor jumps and resets: steps in the readings that the dam did not make."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Setup, Text, UserError
from nnstudio.sdk.portable import arrays_of
from nnstudio_plugins.domains.dam.basis import CONSTANT, DriftBasis, LoadBasis
from nnstudio_plugins.domains.dam.evidence import evidence_weights, whitened
from nnstudio_plugins.domains.dam.record import without_loads
from nnstudio_plugins.domains.dam.scatter import deviation, spikes
from nnstudio_plugins.domains.dam.terms import day_numbers, site, terms

if TYPE_CHECKING:
    from pandas import DataFrame

AROUND = 5  # the readings on each side of a step that must agree on it
CLEAR, VERY_CLEAR = 5.0, 8.0  # standard deviations; a step that is small beside the readings' swing must be very clear
MOST_SUGGESTED = 4


class Jump(sdk.Options):
    instrument: str
    date: datetime.date  # of the first reading after it
    size: float | None = None  # after less before; None to have it estimated


def day_of(jump: dict[str, Any]) -> float:
    return float(day_numbers(np.array(jump["date"], "datetime64[D]")))


def shift(jumps: Sequence[dict[str, Any]], instrument: str, days: Array) -> Array:
    """What brings the readings of these days to the instrument's present zero: the sum of its later jumps."""
    own = (jump["size"] * (days < day_of(jump)) for jump in jumps if jump["instrument"] == instrument)
    return sum(own, np.zeros(len(days)))


class StepFinder:
    """Sizes steps together with the loads and the drift, which would otherwise be taken for part of them."""

    def __init__(self, daily: DataFrame, setup: Setup) -> None:
        names = [str(setup.time), *setup.roles["water_level"], *setup.roles["air_temperature"]]
        made = terms(arrays_of(daily[names]), "delays", **site(setup))
        self.usable = ~without_loads(daily, setup)
        X = np.column_stack(list(made.values()))[self.usable]
        basis = LoadBasis.drawn(X, list(made), 1, np.random.default_rng(0))
        self.loads, self.groups = basis(X), basis.groups
        self.days = day_numbers(daily[names[0]].to_numpy())[self.usable]

    def sized(self, jumps: Sequence[dict[str, Any]], readings: Array) -> list[dict[str, Any]]:
        """These jumps of one instrument, each with its size."""
        if not jumps:
            return []
        read = self._read(readings)
        for jump in jumps:
            if len(set(self.days[read] < day_of(jump))) < 2:
                message = Text(
                    "“{instrument}” has no readings on one side of {date}, so its jump there cannot be sized. "
                    "Check the date, or give the size.",
                    **jump,
                )
                raise UserError(message)
        sizes = self._fit(read, readings, [day_of(jump) for jump in jumps])[0]
        return [jump | {"size": float(f"{size:.4g}")} for jump, size in zip(jumps, sizes, strict=True)]

    def suggestions(self, readings: Array) -> list[tuple[float, float]]:
        """The day and size of each step that is sudden, lasts, and is large beside what the loads leave unexplained."""
        from numpy.lib.stride_tricks import sliding_window_view

        read, steps = self._read(readings), list[float]()
        days, found = self.days[read], np.empty(0)
        if len(days) < 4 * AROUND:
            return []
        residuals = self._fit(read, readings, steps)[1]
        while len(steps) < MOST_SUGGESTED:
            levels = np.median(sliding_window_view(residuals, AROUND), axis=1)
            lasting, sudden = levels[AROUND:] - levels[:-AROUND], np.diff(residuals)[AROUND - 1 : 1 - AROUND]
            agreed = np.minimum(np.abs(lasting), np.abs(sudden)) * (lasting * sudden > 0)
            if agreed.max() < CLEAR * deviation(np.diff(residuals)):
                break
            step = float(days[AROUND + agreed.argmax()])
            sizes, residuals = self._fit(read, readings, [*steps, step])
            least = np.clip(np.nanstd(readings) / 2, CLEAR * residuals.std(), VERY_CLEAR * residuals.std())
            if step in steps or abs(sizes[-1]) < least:
                break
            steps, found = [*steps, step], sizes
        return sorted(zip(steps, found.tolist(), strict=True))

    def _read(self, readings: Array) -> Array:
        """The positions of the readings, without spikes."""
        read = np.flatnonzero(~np.isnan(readings[self.usable]))
        return read[~spikes(self._fit(read, readings, [])[1])] if len(read) > 1 else read

    def _fit(self, read: Array, readings: Array, steps: Sequence[float]) -> tuple[Array, Array]:
        """The steps' sizes, and the residuals."""
        days, y = self.days[read], readings[self.usable][read]
        drift, spread = DriftBasis.over(days), y.std() or 1.0
        columns = np.column_stack([days[:, None] >= steps, drift(days), self.loads[read], (y - y.mean()) / spread])
        groups = np.concatenate([np.full(len(steps), CONSTANT), drift.groups, self.groups])
        white = whitened(columns, days)
        weights = evidence_weights(white.T @ white, groups, len(y))
        return spread * weights[: len(steps)], spread * (columns[:, -1] - columns[:, :-1] @ weights)
