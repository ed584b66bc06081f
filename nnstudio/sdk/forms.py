"""Series in the form in which they are modelled: as logarithms or not, and each at a common size."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.errors import UserError
from nnstudio.sdk.forecaster import Panel
from nnstudio.sdk.text import Text


def pooled(panel: Panel) -> Panel:
    """Each target as a series of its own, with the companions beside it."""
    count, rest = len(panel.targets), panel.Y[..., len(panel.targets) :]
    if count == 1:
        return panel
    own = panel.Y[..., :count].transpose(0, 2, 1).reshape(-1, panel.periods, 1)
    return replace(
        panel,
        Y=np.concatenate([own, rest.repeat(count, axis=0)], axis=2),
        X=panel.X.repeat(count, axis=0),
        keys=tuple((*key, name) for key in panel.keys for name in panel.targets),
        targets=(Text("Target"),),
        plans=None if panel.plans is None else panel.plans.repeat(count, axis=0),
    )


def unpooled(values: Array, count: int) -> Array:
    """(series * count, ..., 1 + companions) back to (series, ..., count + companions)."""
    values = values.reshape(-1, count, *values.shape[1:])
    return np.concatenate([np.moveaxis(values[..., 0], 1, -1), values[:, 0, ..., 1:]], axis=-1)


@dataclass(frozen=True)
class Form:
    """z = (log(y + shift) or y) / size, for each series and column."""

    logs: Array  # (columns,) true or false
    keys: list[list[str]]
    shift: Array  # (series, columns); above 0 for a series with zeros
    size: Array

    @classmethod
    def of(cls, panel: Panel, logs: bool, insist: bool = False) -> Self:
        negative = np.asarray((panel.Y < 0).any(axis=(0, 1)))
        if logs and insist and negative[: len(panel.targets)].any():
            message = Text(
                "“{name}” has negative values, which have no logarithm or growth rate. Predict the difference instead.",
                name=panel.targets[negative.argmax()],
            )
            raise UserError(message)
        return cls(logs & ~negative, [list(key) for key in panel.keys], *_sizes(panel.Y, logs & ~negative))

    def on(self, panel: Panel) -> Self:
        """For this panel's series, of which some may be new."""
        places = known_places(self.keys, panel)
        shift, size = self.shift[places], self.size[places]
        if (unseen := (places < 0)[:, None] | np.isnan(size)).any():
            # From its first values alone, so that a later one changes no earlier forecast.
            first = np.where(np.cumsum(~np.isnan(panel.Y), axis=1) == 1, panel.Y, np.nan)
            shift, size = np.where(unseen, _sizes(first, self.logs), (shift, size))
        return replace(self, keys=[list(key) for key in panel.keys], shift=shift, size=size)

    def forward(self, Y: Array) -> Array:
        """(series, periods, columns). A value that has no logarithm counts as a gap."""
        shifted = Y + self.shift[:, None]
        return np.where(self.logs, np.log(np.where(shifted > 0, shifted, np.nan)), Y) / self.size[:, None]

    def back(self, z: Array) -> Array:
        """(series, ..., columns)"""
        shift, size = (each.reshape(len(z), *[1] * (z.ndim - 2), -1) for each in (self.shift, self.size))
        return np.where(self.logs, np.exp(np.clip(z, -600, 600)) - shift, z * size)


def known_places(keys: list[list[str]], panel: Panel) -> Array:
    """Where each of the panel's series is among `keys`, or -1."""
    place = {tuple(key): index for index, key in enumerate(keys)}
    return np.array([place.get(key, -1) for key in panel.keys])


def mean_of(values: Array, axis: int = 1) -> Array:
    """Over what is not NaN; NaN if all is."""
    counts = np.count_nonzero(~np.isnan(values), axis=axis)
    return np.where(counts > 0, np.nansum(values, axis=axis) / np.maximum(counts, 1), np.nan)


def _sizes(Y: Array, logs: Array) -> tuple[Array, Array]:
    level, change = mean_of(np.abs(Y)), np.nan_to_num(mean_of(np.abs(np.diff(Y, axis=1))))
    shift = np.where(logs & (Y <= 0).any(axis=1), np.where(level > 0, 0.2 * level, 1), 0)
    size = np.where(change > 0, change, np.where(level == 0, 1, 0.1 * level))
    return shift, np.where(logs & ~np.isnan(level), 1, size)
