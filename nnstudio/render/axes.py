"""Axes with few, round numbers."""

from math import ceil, floor, log10

import numpy as np
import pyqtgraph as pg

from nnstudio.render.large_numbers import large_unit

DATE_STEPS = {
    "s": (1, 5, 15, 30),
    "m": (1, 5, 15, 30, 60, 180, 360, 720),
    "D": (1, 2, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100, 1000),
}


class NumberAxis(pg.AxisItem):  # type: ignore[misc]
    """With `logarithmic`, it is given the logarithms of the values and writes the values."""

    def __init__(self, side: str, logarithmic: bool = False) -> None:
        super().__init__(side)
        self._logarithmic = logarithmic
        self.whole = False  # it counts something, such as epochs

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        room = max(3.0, pixels / (36 if self.orientation == "left" else 90))
        if not self._logarithmic:
            ticks = _enough(low, high, room, pixels)
            counts = [tick for tick in ticks if self.whole and tick == round(tick)]
            return [(1, counts if len(counts) > 1 else ticks)]
        low, high = max(low, -300), min(high, 300)
        if high - low < 0.8:
            return [(1, [log10(value) for value in _enough(10**low, 10**high, room, pixels)])]
        powers = range(floor(low), ceil(high) + 1, ceil((high - low) / room))
        within = (1, 2, 5) if 2.5 * (high - low) <= room else (1, 3) if 1.5 * (high - low) <= room else (1,)
        return [(1, [at for power in powers for lead in within if low <= (at := power + log10(lead)) <= high])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        numbers = [10**value for value in values] if self._logarithmic else values
        plain = all(number == 0 or 1e-4 <= abs(number) < 1e7 for number in numbers)
        if self.orientation == "bottom" and all(1800 <= number <= 2200 for number in numbers):  # years, most likely
            return [f"{number:.10g}" for number in numbers]
        if self._logarithmic or not (large := large_unit(max(map(abs, numbers), default=0))):
            return [f"{number:,.10g}" if plain else f"{number:.3g}" for number in numbers]
        size, unit = large
        return [f"{number / size:,.10g}{unit}" if number else "0" for number in numbers]


class DateAxis(pg.AxisItem):  # type: ignore[misc]
    """It is given seconds since 1970, and writes figures, which read the same in every language."""

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        since, until = (np.datetime64(int(np.clip(end, -6e10, 2.5e11)), "s") for end in (low, high))
        for unit, counts in DATE_STEPS.items():
            first, last = (end.astype(f"M8[{unit}]").astype(int) for end in (since, until))
            for count in counts:
                if (last - first) / count <= max(2.0, pixels / {"Y": 64, "M": 72}.get(unit, 100)):
                    start = {"D": 4, "Y": 30}.get(unit, 0)  # a Monday; the year 2000
                    ticks = np.arange(first + (start - first) % count, last + 1, count).astype(f"M8[{unit}]")
                    self._unit = unit
                    return [(1, ticks[ticks >= since].astype("M8[s]").astype(float).tolist())]
        return []

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        shown = {"s": slice(11, 19), "m": slice(5, 16), "D": slice(10), "M": slice(7), "Y": slice(4)}[self._unit]
        return [str(np.datetime64(int(value), "s"))[shown].replace("T", " ") for value in values]


class CategoryAxis(pg.AxisItem):  # type: ignore[misc]
    """Names at 0, 1, 2, ...: as many as there is room for."""

    def __init__(self, side: str, names: list[str]) -> None:
        super().__init__(side)
        self.names = names

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        each = 15 if self.orientation == "left" else 8 + 7 * max(len(name.encode("gb18030")) for name in self.names)
        every = max(ceil((high - low) * each / max(pixels, 1)), 1)
        return [(1, [at for at in range(0, len(self.names), every) if low <= at <= high])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self.names[round(value)] for value in values]


def _enough(low: float, high: float, room: float, pixels: float) -> list[float]:
    """Closer than is comfortable, rather than too few to read a scale from."""
    tries = (round_numbers(low, high, crowding * room) for crowding in (1, 1.5, 2, 2.5))
    return next((ticks for ticks in tries if len(ticks) >= (3 if pixels > 100 else 2)), [])


def round_numbers(low: float, high: float, most: float) -> list[float]:
    if not 0 < high - low < float("inf"):
        return []
    power = 10.0 ** floor(log10((high - low) / most))
    step = next(power * lead for lead in (1, 2, 5, 10, 20) if (high - low) / (power * lead) <= most)
    return [count * step for count in range(ceil(low / step), floor(high / step) + 1)]
