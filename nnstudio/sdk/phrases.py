"""Words that must be stored in English, such as the names of the columns that steps make, as Texts again."""

import re
from collections.abc import Sequence
from functools import cache

from nnstudio.sdk.text import Label, Text, restored


def recognised(text: str, phrases: Sequence[Text], nested: bool = True) -> Label:
    """As the first of `phrases` that it fills in: "lag 3" for Text("lag {number}"). Unchanged if there is none."""
    for phrase in phrases:
        if match := pattern_of(phrase.template).fullmatch(text):
            values = {
                name: recognised(value, phrases) if nested else value for name, value in match.groupdict().items()
            }
            return restored(phrase.template, values, phrase.package)
    return text


def made_name(name: str, phrases: Sequence[Text]) -> Label:
    """A name of the form "<column> (<phrase>)". It stays equal to `name`, so it still finds its column.

    A phrase that begins with a capital and has a placeholder, as "T {days} d" does, is a whole name.
    """
    column, bracket, rest = name.rpartition(" (")
    if bracket and rest.endswith(")") and isinstance(phrase := recognised(rest[:-1], phrases), Text):
        return Text("{column} ({phrase})", column=made_name(column, phrases), phrase=phrase)
    return recognised(name, [each for each in phrases if each[0].isupper() and "{" in each], nested=False)


@cache
def pattern_of(template: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+)", re.escape(template)))
