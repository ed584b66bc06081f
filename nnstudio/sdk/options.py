"""Options, declared once for the form, `--set`, validation and the saved file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator


class Options(BaseModel):
    """Frozen settings. Declare each field with `option`."""

    # JSON has no infinity, and building validators on first use keeps plugin discovery cheap.
    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True, allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _typed_list(cls, value: Any, info: ValidationInfo) -> Any:
        """People type a list as `10`, `20, 10` or `[20 10]`."""
        field = cls.model_fields[info.field_name or ""]
        if not isinstance(value, str | int | float):
            return value
        if field.annotation in (list[str], list[str] | None):  # names may have spaces in them
            return [name for part in re.split(r"[,;，；、]", str(value)) if (name := part.strip())]
        if get_origin(field.annotation) is list:
            return re.findall(r"[^\s,;，；、\[\]]+", str(value))
        return value

    def changed(self, **values: Any) -> Self:
        """A copy with other values. Unlike `model_copy`, it validates them."""
        return self.model_validate({**dict(self), **values})


@dataclass(frozen=True)
class Span:
    """Whole numbers if both ends are; on a log scale if it is positive and wide."""

    low: float
    high: float


def option(
    default: Any,
    title: str,
    help: str,
    *,
    advanced: bool = False,
    labels: Mapping[str, str] | None = None,
    tune: Span | Sequence[Any] | None = None,
    slider: float | None = None,
    **limits: Any,
) -> Any:
    """One field of an `Options` class.

    `help` is its tooltip, `advanced` folds it away in the form, `labels` name the values of a Literal
    (and under "", None or the hint in an empty field),
    `tune` is the Span or the list of values that a search may try,
    `slider` is the step of a slider from `ge` to `le`,
    and `limits` are pydantic's (`ge`, `le`, `max_length`, ...).
    """
    extra: dict[str, Any] = {"advanced": advanced, "labels": dict(labels or {}), "tune": tune, "slider": slider}
    return Field(default, title=title, description=help, json_schema_extra=extra, **limits)


def kept(default: Any, *, part_of_model: bool = False) -> Any:
    """A field that has no control, but is saved like the rest: overrides, locks, scenarios. It holds JSON values.

    A copy without data drops it, unless it is `part_of_model`, as limits and grade bands are.
    """
    return Field(default, json_schema_extra={"part_of_model": True} if part_of_model else None)


class Choice(Options):
    """A plugin named by id, with its options. A bare id stands for the plugin at its defaults."""

    kind: ClassVar[str]
    id: str
    options: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_id(cls, value: Any) -> Any:
        return {"id": value} if isinstance(value, str) else value


class ModelChoice(Choice):
    kind = "model"


class TrainerChoice(Choice):
    kind = "trainer"


class StepChoice(Choice):
    kind = "preprocessor"


class SearchChoice(Choice):
    kind = "search"


class DomainChoice(Choice):
    kind = "domain"


class AnalysisChoice(Choice):
    kind = "analysis"


class WriterChoice(Choice):
    kind = "writer"
