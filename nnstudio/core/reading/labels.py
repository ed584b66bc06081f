"""Columns of text, and when two labels are the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from nnstudio.core.reading.cells import Cells, spell
from nnstudio.core.reading.findings import Findings, listed
from nnstudio.sdk import Text
from nnstudio.sdk.columns import label_key as label_key

MAX_CLASSES = 20_000  # more different values than this are names or ids, which are neither merged nor sorted
_GUARDED = re.compile(r"'['\s]*[=+@-]")
_CODE = re.compile(r"(\d+)(?:\.(\d+))?")


def as_number(label: str) -> str | None:
    """What a spreadsheet makes of a label that looks like a number: 007 becomes 7, and 1.10 becomes 1.1."""
    found = _CODE.fullmatch(label)
    return found and f"{found[1].lstrip('0') or 0}.{(found[2] or '').rstrip('0')}".removesuffix(".")


def unguarded(word: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking text in a CSV file for a formula."""
    return word[1:] if _GUARDED.match(word) else word


def as_labels(name: str, cells: Cells, merge: bool, findings: Findings) -> pd.Categorical:
    codes, numbers = pd.factorize(cells.numbers)
    codes[cells.at] = cells.codes + len(numbers)
    words = [*map(spell, numbers.tolist()), *(unguarded(word) if word[0] == "'" else word for word in cells.words)]
    few = len(words) <= MAX_CLASSES
    if few:
        words = [unicodedata.normalize("NFC", word) for word in words]
    if few and merge:
        words = _merged(name, words, np.bincount(codes[codes >= 0], minlength=len(words)).tolist(), findings)
    numbered, labels = pd.factorize(np.array(words, object), sort=few)
    return pd.Categorical.from_codes(np.append(numbered, -1)[codes], pd.Index(labels, dtype="str"))


def _merged(name: str, words: list[str], counts: list[int], findings: Findings) -> list[str]:
    """Each word in the commonest spelling of its kind."""
    keys = [label_key(word) for word in words]
    known = set(keys)
    if dotted := [word for word, key in zip(words, keys, strict=True) if key[-1:] in ".。" and key[:-1] in known]:
        message = Text(
            "In “{column}”, these labels also occur without their full stop, and count separately: {labels}",
            column=name,
            labels=listed(dotted),
        )
        findings.note(message)
    if len(known) == len(keys):
        return words
    spellings: defaultdict[str, dict[str, int]] = defaultdict(dict)
    entries: defaultdict[str, int] = defaultdict(int)
    for key, word, count in zip(keys, words, counts, strict=True):
        spellings[key][word] = spellings[key].get(word, 0) + count
        # A number that is stored in some cells and written out in others has only one spelling.
        entries[key] += not word.lstrip("-").replace(".", "").isdigit()
    chosen = {key: max(found, key=found.__getitem__) for key, found in spellings.items()}
    if mixed := [key for key in spellings if entries[key] > 1 or len(spellings[key]) > 1]:
        message = Text(
            "In “{column}”, labels that differ only in spaces or capitals count as one: {labels}.",
            column=name,
            labels=listed([" = ".join(spellings[key]) for key in mixed]),
        )
        findings.note(message)
        if any(len(spellings[key]) > 1 for key in mixed):
            findings.offer(
                Text("Labels that differ only in spaces or capitals may be different things."),
                Text("Keep them apart"),
                merge_labels=False,
            )
    return [chosen[key] for key in keys]


def match_names(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """Each wanted name's exact match, or else the only name left that differs from it just in spaces or case."""
    wanted, present = list(wanted), set(present)
    found = {name: name for name in wanted if name in present}
    seekers, offers = defaultdict(list), defaultdict(list)
    for name in set(wanted) - found.keys():
        seekers[label_key(name)].append(name)
    for name in present - found.keys() if seekers else ():
        offers[label_key(name)].append(name)
    return found | {names[0]: offers[key][0] for key, names in seekers.items() if len(names) == len(offers[key]) == 1}
