"""Finding columns and labels by name. Spaces and case may differ, but nothing is guessed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pandas import Categorical, Index, Series

from nnstudio.core.reading import label_key, match_names
from nnstudio.core.reading.labels import as_number
from nnstudio.sdk import Text, UserError
from nnstudio.sdk.text import translate

MOST_LISTED = 12
_TRUTHS = {"true": "1", "false": "0"}


class MissingColumns(UserError):
    """A mapping from each of `missing` to one of `spare` would settle it."""

    def __init__(self, missing: Sequence[str], spare: Sequence[str]) -> None:
        if spare:
            message = Text(
                "The model needs columns that this table does not have: {missing}. Its other columns are: {spare}.",
                missing=listed(missing),
                spare=listed(spare),
            )
        else:
            message = Text("The model needs columns that this table does not have: {missing}.", missing=listed(missing))
        super().__init__(message)
        self.missing, self.spare = tuple(missing), tuple(spare)


def listed(names: Sequence[str], most: int = MOST_LISTED) -> str:
    shown = ", ".join(f"“{name}”" for name in names[:most])  # with the Chinese comma, Qt could not break the line
    return Text("{names} and {count} more", names=shown, count=len(names) - most) if len(names) > most else shown


def in_short(names: Sequence[str]) -> str:
    whole = ", ".join(names)
    return whole if len(names) < 2 or len(whole) <= 24 else translate(Text("{count} columns", count=len(names)))


def find_columns(names: Sequence[str], present: Sequence[str]) -> tuple[str, ...]:
    """The table's own spelling of names that the user typed."""
    found = match_names(names, present)
    for name in names:
        if name not in found:
            message = Text("There is no column “{name}”. The columns are: {known}.", name=name, known=listed(present))
            raise UserError(message)
    return tuple(dict.fromkeys(found[name] for name in names))


def match_inputs(inputs: Sequence[str], present: Sequence[str], mapping: Mapping[str, str]) -> dict[str, str]:
    """The column that holds each of a model's inputs. `mapping` is the user's word on some of them."""
    found = {}
    for name, column in mapping.items():
        found[find_columns([name], inputs)[0]] = find_columns([column], present)[0]
    free = [name for name in present if name not in found.values()]
    found |= match_names([name for name in inputs if name not in found], free)
    if missing := [name for name in inputs if name not in found]:
        raise MissingColumns(missing, [name for name in free if name not in found.values()])
    return found


def respelled(column: Series[Any], labels: Sequence[str]) -> Series[Any]:
    """A text column in which each value that matches one of `labels` is spelled as that is."""
    exact, spelling = set(labels), {label_key(label): label for label in reversed(labels)}
    spelling = _resaved(labels, set(column.cat.categories)) | spelling
    names = [name if name in exact else spelling.get(label_key(name), name) for name in column.cat.categories]
    codes, merged = Index(names, dtype=str).factorize()
    return Series(Categorical.from_codes(np.append(codes, -1)[column.cat.codes], Index(merged)), name=column.name)


def resaved_forms(labels: Sequence[str]) -> dict[str, str]:
    """For an export, which meets one cell at a time: the label for which each number stands."""
    shorts = {*filter(None, map(as_number, labels))}
    forms = _resaved(labels, set()) | _resaved(labels, shorts - {*labels})
    return {short: label for short, label in sorted(forms.items()) if short not in labels}


def _resaved(labels: Sequence[str], given: set[str]) -> dict[str, str]:
    """A spreadsheet saves 007 as 7, 1.10 as 1.1 and TRUE as 1.

    That is undone unless it could be 07 as well, or 007 is `given` too.
    """
    truths = _TRUTHS if all(name in _TRUTHS.values() for name in given if name.isdecimal()) else {}
    codes = [(short, label) for label in labels if (short := truths.get(label_key(label)) or as_number(label))]
    counts = Counter(short for short, _ in codes)
    return {short: label for short, label in codes if counts[short] == 1 and label not in given}
