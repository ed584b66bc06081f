"""Celsius and Fahrenheit. Neither is converted, so a column is read in one of them only."""

import re
import unicodedata

import numpy as np

from nnstudio.core.reading.cells import Cells
from nnstudio.core.reading.findings import Findings, excerpt
from nnstudio.core.reading.labels import match_names
from nnstudio.core.reading.numbers import CELSIUS, FAHRENHEIT, is_number
from nnstudio.sdk import Array, Text

_HEADING = re.compile(r"° ?F|华氏|fahrenheit", re.I)


def in_the_other_unit(name: str, cells: Cells, known: list[str] | None, findings: Findings) -> Array:
    """(words,) those to leave unread. `known` are the columns in °F of the table that these rows are to meet."""
    fahrenheit = _ending_in(FAHRENHEIT, cells.words)
    most = fahrenheit.any() and 2 * (cells.counts() @ fahrenheit) > np.count_nonzero(cells.filled())
    if _HEADING.search(unicodedata.normalize("NFKC", name)) or (most if known is None else match_names([name], known)):
        findings.fahrenheit.add(name)
        if fahrenheit.any():
            findings.note(Text("“{column}” is in °F. Its numbers were not converted.", column=name))
        other = _ending_in(CELSIUS, cells.words)
    else:
        other = fahrenheit
    if other.any():
        message = Text(
            "“{column}” has “{value}”, in another unit than the column's other or earlier temperatures. "
            "Write them all in °C or all in °F.",
            column=name,
            value=excerpt(cells.words[other.argmax()]),
        )
        findings.note(message)
    return other


def _ending_in(unit: str, words: list[str]) -> Array:
    pattern = re.compile(rf"{unit}\W*$", re.M)
    if not pattern.search(unicodedata.normalize("NFKC", "\n".join(words))):
        return np.zeros(len(words), bool)
    return np.array([bool(pattern.search(unicodedata.normalize("NFKC", word))) and is_number(word) for word in words])
