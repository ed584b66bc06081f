"""Amounts as whole numbers of the last digit shown, so that every total is exactly the sum of what is seen."""

import re
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from nnstudio.sdk import Array, Text
from nnstudio.sdk.text import current_language

Unit = Literal["auto", "one", "thousand", "wan", "million", "yi"]
SIZES = {"one": 1.0, "thousand": 1e3, "wan": 1e4, "million": 1e6, "yi": 1e8}
UNITS = {
    "auto": Text("Automatic"), "one": Text("Ones"), "thousand": Text("Thousands"),
    "wan": Text("Ten thousands"), "million": Text("Millions"), "yi": Text("Hundred millions"),
}  # fmt: skip
YUAN = {
    "one": Text("Yuan"), "thousand": Text("Thousand yuan"), "wan": Text("10,000 yuan"), "million": Text("Million yuan"),
    "yi": Text("100 million yuan"),
}  # fmt: skip
_HEADINGS = {
    "yi": "亿",
    "million": r"百万|million|[$£€]m\b",
    "wan": "万|10,?000",
    "thousand": r"千元|thousand|000s?\b|[$£€]k\b",
}


@dataclass(frozen=True)
class Money:
    unit: str
    digits: int
    tick: float  # the last digit shown, in the ledger's own unit
    yuan: bool  # otherwise the currency is not known, and is not named

    @classmethod
    def of(cls, heading: str, usual: float, wanted: str, counts: bool = False) -> Self:
        """`heading` may say the ledger's unit, as in 金额（万元）, and `usual` is the size of an amount in it."""
        own = next((unit for unit, pattern in _HEADINGS.items() if re.search(pattern, heading.lower())), "one")
        yuan = not counts and bool(re.search("[一-鿿]|yuan|rmb|cny", heading.lower()))
        if wanted == "auto":
            chinese = yuan or current_language() == "zh_CN"
            large = "wan" if chinese else "million" if usual >= 1e8 else "thousand"
            wanted = large if own == "one" and usual >= (1e4 if chinese else 1e5) else own
        # Amounts under a bare 金额 may be in 万元, as a line above the table says, so they are not called yuan.
        yuan &= wanted != "one" or bool(re.search("[元万亿]|yuan|rmb|cny", heading.lower()))
        size = SIZES[wanted] / SIZES[own]
        digits = int(np.clip(3 - np.floor(np.log10(usual / size)), 2 * (wanted in ("wan", "yi")), 4))
        return cls(wanted, digits, size / 10**digits, yuan)

    @property
    def title(self) -> str:
        return (YUAN if self.yuan else UNITS)[self.unit]

    def ticks(self, amounts: Array | float) -> Array:
        return np.rint(np.nan_to_num(amounts) / self.tick).astype(np.int64)

    def rounded(self, amounts: Array) -> Array:
        """(lines, periods) in ticks, such that each line's total is its own, rounded."""
        return np.diff(self.ticks(np.nancumsum(amounts, axis=1)), axis=1, prepend=0)

    def shown(self, ticks: Array | int) -> Array:
        return np.divide(ticks, 10**self.digits)

    def for_plot(self, largest: float) -> tuple[float, str]:
        """What to divide shown amounts by, and their unit then. An axis must not count millions of thousands."""
        larger = {"thousand": "million", "wan": "yi"}.get(self.unit, self.unit) if largest >= 1e5 else self.unit
        return SIZES[larger] / SIZES[self.unit], replace(self, unit=larger).title

    def text(self, ticks: Array | int) -> str:
        return f"{self.shown(ticks):,.{self.digits}f}"

    def typed(self, number: float) -> float:
        """In the ledger's unit."""
        return number * 10**self.digits * self.tick


def apportioned(total: int, weights: Array) -> Array:
    """Whole numbers in proportion to the weights' sizes, which add up to `total`: by largest remainders."""
    sizes = np.abs(weights).astype(float) if weights.any() else np.ones(len(weights))
    exact = total * (sizes / sizes.sum())
    parts = np.floor(exact).astype(np.int64)
    parts[np.argsort(parts - exact, kind="stable")[: total - parts.sum()]] += 1
    return parts
