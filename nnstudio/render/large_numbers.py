"""Large numbers as each language counts them: 12.35M, or 1,235万."""

import re

from nnstudio.sdk.text import current_language, show

UNITS = {"en": ((1e6, "M"), (1e9, "bn")), "zh_CN": ((1e4, "万"), (1e8, "亿"), (1e12, "万亿"))}
_GROUPED = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")


def large_unit(number: float) -> tuple[float, str] | None:
    """Its size and name. None for a number that reads well as it is, or that needs an exponent."""
    units = UNITS.get(current_language(), UNITS["en"])
    return max(each for each in units if each[0] <= number) if min(10 * units[0][0], 1e6) <= number < 1e15 else None


def with_large_units(text: str) -> str:
    """Unchanged if two different numbers in it, such as the ends of a band, would then look alike."""
    short = {}
    for written in _GROUPED.findall(text):
        unit = large_unit(number := float(written.replace(",", "")))
        short[written] = show(number / unit[0]) + unit[1] if unit else written
    return _GROUPED.sub(lambda found: short[found[0]], text) if len(set(short.values())) == len(short) else text
