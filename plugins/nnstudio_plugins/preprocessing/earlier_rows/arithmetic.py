"""The steps' work on one series in time order. It uses only NumPy, since the Python export carries it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array, Text, UserError, fresh_name
from nnstudio.sdk.portable import Arrays
from nnstudio.sdk.steps import chosen

DIGITS = 13  # that a sum or difference can be trusted to, of the numbers that went into it


@dataclass(frozen=True)
class Scope:
    wanted: list[str]
    keys: list[str]  # the time and series columns, which are left alone unless they are wanted

    def extended(self, columns: Arrays, make: Callable[[Array], Arrays]) -> Arrays:
        result = dict(columns)
        for name in chosen(columns, self.wanted, "number"):
            if self.wanted or name not in self.keys:
                for part, values in make(columns[name]).items():
                    result[fresh_name(f"{name} ({part})", result)] = values
        return result


def lags(columns: Arrays, scope: Scope, backs: list[int]) -> Arrays:
    return scope.extended(columns, lambda values: {f"lag {back}": _earlier(values, back) for back in backs})


def changes(columns: Arrays, scope: Scope, method: str, back: int) -> Arrays:
    def make(values: Array) -> Arrays:
        earlier = _earlier(values, back)
        unit = np.abs(earlier) if method == "growth" else np.ones(1)
        # At most nine digits, so that equal steps of a twelfth stay equal as the values pass 10 or 100.
        size = np.maximum(np.abs(values), 1e4 * np.abs(values - earlier))
        return {f"{method} {back}": _rounded(_over(values - earlier, unit), _over(size, unit))}

    return scope.extended(columns, make)


def totals(columns: Arrays, scope: Scope, length: int) -> Arrays:
    def make(values: Array) -> Arrays:
        # A blank that counted as nothing would lower every later total, so the value before it stands in.
        rows = np.arange(len(values))
        held = values[np.maximum.accumulate(np.where(np.isnan(values), 0, rows))]
        total, size = (_window_sums(np.nan_to_num(each), rows, length) for each in (held, np.abs(held)))
        return {"total": np.where(np.isnan(held), np.nan, _rounded(total, size))}

    return scope.extended(columns, make)


def averages(columns: Arrays, scope: Scope, lengths: list[int], time: str | None, fading: bool) -> Arrays:
    """Over rows or, if `time` is given, over days. Blanks are passed over."""
    if time and columns[time].dtype.kind != "M":
        raise UserError(Text("Averages over days need dates, but “{name}” holds numbers. Count in rows.", name=time))

    def make(values: Array) -> Arrays:
        made, moments, unit = {}, np.arange(len(values)), 1
        if time:  # in whole seconds, so that a row of just `length` days before is always outside
            moments, unit = (columns[time] - columns[time][:1]).astype("timedelta64[s]").astype(np.int64), 86_400
            moments = np.maximum(moments, 0)  # a row with no time comes alone
        for length in lengths:
            kept = np.exp(-2 / length) if time else (length - 1) / (length + 1)  # of a weight, after a day or a row
            total, size, weight = (
                _fading_sums(each, moments / unit, kept) if fading else _window_sums(each, moments, length * unit)
                for each in (np.nan_to_num(values), np.nan_to_num(np.abs(values)), 1.0 * ~np.isnan(values))
            )
            title = f"{'exp. mean' if fading else 'mean'} {length}{' days' if time else ''}"
            made[title] = _rounded(_over(total, weight), _over(size, weight))
        return made

    return scope.extended(columns, make)


def _earlier(values: Array, back: int) -> Array:
    return np.concatenate([np.full(min(back, len(values)), np.nan), values[:-back]])


def _over(top: Array, bottom: Array) -> Array:
    return top / np.where(bottom > 0, bottom, np.nan)


def _rounded(values: Array, size: Array) -> Array:
    """Without the rounding errors of numbers of that `size`.

    Scaling would blow those up in a column that should be flat, and a growth rate would divide by them.
    """
    scale = 10.0 ** (DIGITS - np.ceil(np.log10(np.clip(size, 1e-290, 1e300))))
    return np.asarray(np.round(values * scale) / scale)


def _window_sums(values: Array, moments: Array, length: int) -> Array:
    """From blocks of 1, 2, 4 and more rows. In a running sum, one huge reading would drown all the later ones."""
    ends = np.arange(len(values))
    counts = ends + 1 - np.searchsorted(moments, moments - length, "right")
    sums, blocks, rows = np.zeros(len(values)), values.astype(float), 1
    while rows <= counts.max(initial=0):
        taken = counts & rows
        sums += np.where(taken, blocks[ends], 0)
        ends -= taken
        blocks[rows:] += blocks[:-rows]
        rows *= 2
    return sums


def _fading_sums(values: Array, moments: Array, kept: float) -> Array:
    """Each pass doubles the rows that a sum holds, so a million rows take twenty."""
    sums, back = values.copy(), 1
    while back < len(sums):
        sums[back:] += kept ** (moments[back:] - moments[:-back]) * sums[:-back]
        back *= 2
    return sums
