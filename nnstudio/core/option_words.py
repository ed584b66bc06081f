"""Settings in the words of their form."""

from collections.abc import Sequence
from typing import Any

from pydantic.fields import FieldInfo

from nnstudio.core.registry import registry
from nnstudio.sdk import Choice, Text, show
from nnstudio.sdk.text import translate


def in_words(value: Any, info: FieldInfo) -> str:
    labels = _labels(info)
    if isinstance(value, Choice):
        return registry().title(value)
    if isinstance(value, list | tuple):
        return ", ".join(translate(in_words(item, info)) for item in value)
    if isinstance(value, bool):
        return Text("Yes") if value else Text("No")
    if value is None:
        return labels.get("", Text("Automatic"))
    if isinstance(value, str):
        return labels.get(value, value)
    return f"{value:.10g}" if isinstance(value, float | int) else show(value)  # the year 2024 is not 2,024


def step_title(step: Choice, among: Sequence[Choice]) -> str:
    """With what sets it apart, if there are others of its kind."""
    title, twins = registry().title(step), [each for each in among if each.id == step.id]
    if len(twins) < 2 or step not in twins or not registry().has(step):
        return title
    fields = registry().find(step.kind, step.id).Options.model_fields
    switches, values = list[str](), list[str]()
    for name, info in fields.items():
        own, *others = (each.options.get(name, info.default) for each in (step, *twins))
        if not info.title or own == info.default or all(other == own for other in others):
            continue
        if own is True or (isinstance(own, str) and own in _labels(info)):
            switches.insert(0, info.title if own is True else in_words(own, info))
        else:
            values.append(Text("{member}: {option}", member=info.title, option=in_words(own, info)))
    details = ", ".join(map(translate, [*values, *switches]))
    return Text("{column} ({phrase})", column=title, phrase=details) if details else title


def _labels(info: FieldInfo) -> dict[str, str]:
    extra: Any = info.json_schema_extra
    return extra.get("labels", {}) if isinstance(extra, dict) else {}
