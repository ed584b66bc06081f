"""Which class is the object to find."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Array, Picture, Setup, Text, UserError
from nnstudio.sdk.columns import label_key
from nnstudio.sdk.text import joined, key_text

if TYPE_CHECKING:
    from pandas import Series

OBJECT = (
    r"(?<![a-z])(faces?|pos|positives?|objects?|targets?|yes|true)(?![a-z])|^1$|脸|正样本|正例|正类|目标|^[正是有]$"
)
ABSENT = (
    r"(?<![a-z])((non?|not|without)(faces?|objects?|targets?)?|none|negs?|negatives?|backgrounds?|bg|others?|false)"
    r"(?![a-z])|^(0|-1)$|背景|负样本|负例|负类|反例|其[他它]|非人?脸|无人?脸|不是|没有|^[负否无]$"
)
NEGATION = r"^(not|non|no|非|无)[-_]?"
BACKGROUND = 4  # a class whose pictures have this many times the area of another's holds backgrounds


def class_names(column: Series[Any]) -> Array:
    """Each row's class as text, and "" for a blank."""
    return column.astype(object).map(key_text, na_action="ignore").fillna("").to_numpy(str)


def object_class(setup: Setup) -> str:
    """Of a table that the domain has tidied."""
    return str(setup.domain["object"])


def find_object(classes: Array, cells: Array, chosen: str | None) -> str:
    """The class that was chosen, or else the likeliest by its name, then by having small pictures, then by rarity."""
    known = (classes != "") & [isinstance(cell, Picture) for cell in cells]
    counts = {str(name): count for name, count in zip(*np.unique(classes[known], return_counts=True), strict=True)}
    if len(counts) < 2:
        raise UserError(Text("A detector needs two folders: patches of the object, and pictures without it."))
    if chosen:
        if found := [name for name in counts if label_key(name) == label_key(chosen)]:
            return found[0]
        listed = joined(list(counts)[:8])
        raise UserError(Text("There is no class “{name}” to find. Choose one of {known}.", name=chosen, known=listed))
    areas = {
        name: np.median([c.pixels[..., 0].size * c.shrunk**2 for c in cells[known & (classes == name)]])
        for name in counts
    }
    stems = {label_key(name).removesuffix("s") for name in counts}

    def doubts(name: str) -> tuple[Any, ...]:
        stem = label_key(name).removesuffix("s")
        negated = any(re.fullmatch(NEGATION + re.escape(other), stem) for other in stems)
        absent = negated or bool(re.search(ABSENT, name, re.I))
        return absent, not re.search(OBJECT, name, re.I), areas[name] > BACKGROUND * min(areas.values()), counts[name]

    return min(counts, key=doubts)
