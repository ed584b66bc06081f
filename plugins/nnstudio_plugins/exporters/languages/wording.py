"""What every format says about the model. A user's words are quoted, and never span lines."""

import json
import textwrap
from collections.abc import Callable, Iterable

import numpy as np

from nnstudio.sdk import Input, Study, show
from nnstudio.sdk.text import key_text, tr, translate

MOST_LISTED = 12


def quoted(text: object) -> str:
    """As in JSON, with all that cannot be seen escaped."""
    return visible(json.dumps(str(text), ensure_ascii=False))


def visible(text: str) -> str:
    return "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in text)


def heading(study: Study) -> str:
    targets = ", ".join(map(quoted, study.result.targets))
    return visible(tr("{model} for {targets}, exported from NN Studio", model=translate(study.title), targets=targets))


def range_of(seen: Input, quote: Callable[[str], str] = quoted) -> str:
    if seen.kind == "text":
        return ", ".join([*map(quote, seen.labels[:MOST_LISTED]), *["..."] * (len(seen.labels) > MOST_LISTED)])
    ends = [seen.low, seen.high]
    low, high = (
        (show(np.datetime64(int(end), "us")) for end in ends)
        if seen.kind == "date"
        else (key_text(end) if end % 1 == 0 else f"{end:.5g}" for end in map(float, ends))
    )
    return tr("{low} to {high}", low=low, high=high)


def described(seen: Input) -> str:
    return f"{quoted(seen.name)}: {range_of(seen)}"


def wrapped(items: Iterable[str], indent: str = "    ", end: str = "\n") -> str:
    """Numbers between commas, on lines of a sensible length."""
    items = list(items)
    each = max(112 // (max(map(len, items), default=0) + 2), 1)
    lines = (", ".join(items[start : start + each]) for start in range(0, len(items), each))
    return textwrap.indent(f",{end}".join(lines), indent)
