"""Numbers as people write them."""

import re
import unicodedata
from dataclasses import dataclass
from math import nan

import numpy as np

from nnstudio.core.source import Ambiguous
from nnstudio.sdk import Array, Text

_PLAIN = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_CURRENCY = r"(?:(?:US|HK|NT|[ACR])?[$¥€£₩₹₽]|RMB|CNY|USD|EUR|GBP|CHF|元)"
# NFKC turns ℃ into °C, ℉ into °F and º into o.
CELSIUS, FAHRENHEIT = r"(?:° ?[Cc]|oC|摄氏度)", r"(?:° ?[Ff]|oF|华氏度)"
_DEGREES = rf"(?:{CELSIUS}|{FAHRENHEIT}|° ?)"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?:{_CURRENCY} ?)?(?P<inner>[-+(])?"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.])?)(?P<power>[eE][-+]?[0-9]{1,3})?"
    rf" ?(?P<unit>[%‰万亿])?(?:{_CURRENCY}|{_DEGREES})?(?P<close>[-)])?(?P<percent>%)?"
)
_POWERS = {None: 0, "%": -2, "‰": -3, "万": 4, "亿": 8}
_SIGNS = str.maketrans("−–—‐’。", "----'.")
# Groups of three, or the Indian 12,34,567.
_WITH_POINT = re.compile(r"(\d*|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?")
_WITH_COMMA = re.compile(r"(\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d+))?")
MARKS = ("point", "comma")


def read_number(word: str) -> tuple[float, float]:
    """The value if the decimal mark is a point, and if it is a comma; NaN where it cannot be read that way."""
    if _PLAIN.fullmatch(word):
        value = float(word)
        if "." not in word:
            return value, value
        if word[-4:-3] != ".":
            return value, nan
    found = len(word) < 60 and _DRESSED.fullmatch(unicodedata.normalize("NFKC", word).translate(_SIGNS))
    if not found:
        return nan, nan
    signs = "".join(found[part] or "" for part in ("open", "sign", "inner", "close"))
    if signs not in ("", "+", "-", "()"):
        return nan, nan
    sign = "-" if signs in ("-", "()") else ""
    # Shifting the exponent keeps 7.3% exactly equal to 0.073.
    power = int((found["power"] or "e0")[1:]) + _POWERS[found["unit"] or found["percent"]]
    digits = found["digits"]
    point, comma = (_value(sign, pattern.fullmatch(digits), power) for pattern in (_WITH_POINT, _WITH_COMMA))
    yuan = "," in digits and point == point and not set(found[0]).isdisjoint("¥元万亿")  # 1,234元 has no decimals
    return point, nan if yuan else comma


def is_number(word: str) -> bool:
    point, comma = read_number(word)
    return point == point or comma == comma


def in_degrees(word: str) -> bool:
    return bool(re.search(_DEGREES, unicodedata.normalize("NFKC", word)))


def _value(sign: str, parts: re.Match[str] | None, power: int) -> float:
    if not parts or not (parts[1] or parts[2]):
        return nan
    return float(f"{sign}{''.join(filter(str.isdigit, parts[1]))}.{parts[2] or 0}e{power}")


@dataclass(frozen=True, eq=False)
class Readings:
    """A column's words under each decimal mark."""

    words: list[str]
    values: Array  # (words, 2), in the order of MARKS

    def readable(self) -> Array:
        return np.isfinite(self.values).sum(axis=1) > 0

    def shown_mark(self, counts: Array) -> str | None:
        """The mark that the column itself gives away, through values such as 0.5 or 1.234,5."""
        point, comma = counts @ (np.isfinite(self.values) & ~np.isfinite(self.values[:, ::-1]))
        return None if point == comma == 0 else "point" if point >= comma else "comma"

    def doubtful(self) -> str | None:
        """A word such as 1,234, whose value depends on the mark."""
        differ = np.isfinite(self.values).all(axis=1) & (self.values[:, 0] != self.values[:, 1])
        return self.words[differ.argmax()] if differ.any() else None


def which_mark(name: str, word: str) -> Ambiguous:
    message = Text(
        "In the column “{column}”, {value} could have decimals or a thousands separator.", column=name, value=word
    )
    point, comma = (f"{value:.15g}" for value in read_number(word))
    answers = (
        ("point", Text("Decimal point: it is {value}", value=point)),
        ("comma", Text("Decimal comma: it is {value}", value=comma)),
    )
    return Ambiguous(message, "decimal", answers)
