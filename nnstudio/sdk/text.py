"""Sentences that are marked where they are written and translated where they are shown."""

import gettext
import math
import re
import sys
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import PlainValidator

import nnstudio_resources

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}  # each named in its own words
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_language = "en"


def _as_it_is(label: object) -> object:
    """pydantic's own check would turn a Text into a plain str."""
    if not isinstance(label, str | int | float | None):
        raise ValueError("a label is one value")
    return label


# A Text, which is translated, or a user's own words, which never are.
Label = Annotated[str, PlainValidator(_as_it_is)]


class Text(str):
    """A whole English sentence with `{name}` placeholders: `Text("Row {row} is blank.", row=7)`.

    It is that sentence as a str, and keeps its parts so that `translate` can say it in another language.
    """

    template: str
    values: dict[str, str]
    package: str

    def __new__(cls, template: str, /, **values: object) -> Self:
        shown = {name: show(value) for name, value in values.items()}
        text = super().__new__(cls, _fill(template, shown))
        text.template, text.values = template, shown
        text.package = sys._getframe(1).f_globals.get("__name__", "").partition(".")[0]
        return text


def restored(template: str, values: Mapping[str, object], package: str = "nnstudio") -> Text:
    """A Text whose template was marked somewhere else, such as one from a project file."""
    text = Text(template, **values)
    text.package = package
    return text


def joined(parts: Iterable[str], separator: str = "") -> Text:
    """Unlike `str.join`, it keeps each part translatable. The separator is a comma unless one is given."""
    values = {str(place): part for place, part in enumerate(parts)}
    return restored("{and}".join(f"{{{place}}}" for place in values), values | {"and": separator or Text(", ")})


def show(value: object) -> str:
    """A value as people write it: 12,345 or 0.01235, and a dash for no number."""
    if isinstance(value, str):
        return value
    if isinstance(value, datetime | np.datetime64):
        return date_text(value)
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    if isinstance(value, Integral):
        return f"{int(value):,}"
    number = float(value)
    if math.isnan(number):
        return "–"
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:z.4g}"


def date_text(moment: datetime | np.datetime64, timed: bool = False) -> str:
    """2024-03-01, with the time of day only if it has one, or stands among others that are `timed`."""
    text = str(moment).replace("T", " ")
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return "–" if text == "NaT" else text if timed else text.removesuffix(" 00:00:00")


def key_text(value: object) -> str:
    """A time or a series' label. The year 2024 must not become 2,024."""
    return f"{value:z.15g}" if isinstance(value, float | int) else show(value)


def key_texts(values: Iterable[object]) -> list[str]:
    """A column of them. If any has a time of day, midnight shows its own too."""
    pairs = [(value, key_text(value)) for value in values]
    timed = any(isinstance(value, datetime | np.datetime64) and ":" in text for value, text in pairs)
    return [date_text(value, timed) if isinstance(value, datetime | np.datetime64) else text for value, text in pairs]


def percent(share: float, digits: int = 1) -> str:
    return "–" if math.isnan(share) else f"{share:z,.{digits}%}"


def translate(label: str, language: str = "") -> str:
    """A Text in this language, or else the chosen one; any other str unchanged."""
    if not isinstance(label, Text):
        return label
    template = _catalogue(label.package, language or _language).gettext(label.template) if label.template else ""
    return _fill(template, {name: translate(value, language) for name, value in label.values.items()})


def spellings(label: str) -> tuple[str, ...]:
    """In every language, to recognise words that were saved while another one was chosen."""
    return tuple(dict.fromkeys(translate(label, language) for language in LANGUAGES))


def tr(template: str, /, **values: object) -> str:
    """Mark and translate at once, for text that goes straight to the screen."""
    return translate(Text(template, **values))


def set_language(language: str) -> None:
    global _language
    _language = language


def current_language() -> str:
    return _language


def _fill(template: str, values: dict[str, str]) -> str:
    # Not str.format: templates also come from project files, and format can reach attributes and exhaust memory.
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template) if values else template


@cache
def _catalogue(package: str, language: str) -> gettext.NullTranslations:
    """The package's own `locale/<language>/LC_MESSAGES/messages.mo` first, then NN Studio's."""
    chain = gettext.NullTranslations()
    for folder in [*getattr(sys.modules.get(package), "__path__", []), nnstudio_resources.FOLDER]:
        chain.add_fallback(gettext.translation("messages", Path(folder, "locale"), [language], fallback=True))
    return chain
