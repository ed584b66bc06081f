"""The contracts of what works on a finished run: an analysis shows it, and an exporter writes it to a file."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.dataset import Task
from nnstudio.sdk.errors import UserError
from nnstudio.sdk.plugin import Plugin
from nnstudio.sdk.result import HeldOut
from nnstudio.sdk.study import Slot, Study
from nnstudio.sdk.text import Label, Text
from nnstudio.sdk.views import View

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Entry:
    """One cell of a grid: selected, or typed into."""

    row: int
    column: int
    text: str = ""
    value: float | None = None  # the text as a number, if it is one; 5% is 0.05

    def number(self) -> float | None:
        """None for a cell that was emptied."""
        if self.text and self.value is None:
            raise UserError(Text("This cell needs a number, not “{text}”.", text=self.text))
        return self.value

    def number_of(self, name: str, largest: float) -> float | None:
        """As a value of the column whose values reach `largest`: 91% is 0.91 among shares, but 91 among percentages."""
        value = self.number()
        if value is None or not self.text.endswith(("%", "％")):
            return value
        headed = "%" in name or "％" in name
        return round(100 * value, 10) if largest > 2 or (headed and abs(100 * value) <= 2 * largest) else value


@dataclass(frozen=True)
class Event:
    """The user typed in the grid, or pressed the button, that has this id."""

    id: str
    cells: tuple[Entry, ...] = ()
    answer: str = ""  # to its question, if it has one


@dataclass(frozen=True)
class Response:
    """What an event changes in the project. It can be undone, and outlives retraining."""

    options: dict[str, Any] = field(default_factory=dict)  # of this analysis
    tables: dict[str, DataFrame | None] = field(default_factory=dict)  # by slot
    settings: dict[str, Any] = field(default_factory=dict)  # for the next run, with the keys of `--set`
    message: Label = ""


class Analysis(Plugin, ABC):
    """A tab. Its options become controls above its views, and the project keeps them from run to run."""

    kind = "analysis"
    tasks: ClassVar[tuple[Task, ...]] = ("regression", "classification")
    page: ClassVar[Literal["results", "use"]] = "results"
    group: ClassVar[Label] = ""  # analyses that share one share a tab
    leads: ClassVar[bool] = True  # False puts a domain's own tab after the page's first ones, such as “Many rows”
    in_report: ClassVar[bool] = True  # False for one that is slow, or that makes sense only on the screen
    report_each: ClassVar[str] = ""  # an option: the report repeats the tab for each of its first choices
    suits_media: ClassVar[bool] = True  # False for one that varies the inputs, as recordings and pictures cannot be
    slots: ClassVar[tuple[Slot, ...]] = ()  # the further tables that the user can load or paste here

    @abstractmethod
    def views(self, study: Study) -> list[View]:
        """It runs off the window's thread. A UserError is shown in place of the views, with the controls."""

    def applies(self, study: Study) -> bool:
        """Whether to show the tab. It must be instant."""
        return study.result.task in self.tasks

    def automatic(self, study: Study) -> dict[str, float]:
        """Where each slider stands while its option is unset."""
        return {}

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        """For options that depend on the run, such as which series to show: each value with its label.

        An option with no choices is hidden. A saved value may be one that is no longer among them.
        """
        return {}

    def respond(self, study: Study, event: Event) -> Response:
        """Needed if its views hold buttons or a grid to type in."""
        return Response()

    def columns(self, study: Study, rows: DataFrame, outputs: Array) -> dict[str, Any]:
        """What it adds to the predictions of these tidied rows, such as a grade. `outputs` is (rows, outputs)."""
        return {}


class StoredAnalysis(Analysis):
    """Shows the pictures that the run holds under this analysis's id."""

    tasks = ("regression", "classification", "clustering", "forecasting")

    def applies(self, study: Study) -> bool:
        return bool(study.result.pictures.get(self.id))

    def views(self, study: Study) -> list[View]:
        return list(study.result.pictures[self.id])


class HeldOutAnalysis(Analysis):
    """An analysis of the held-out rows, which a copy without data does not have."""

    @abstractmethod
    def held_out_views(self, study: Study, held: HeldOut) -> list[View]: ...

    def applies(self, study: Study) -> bool:
        return super().applies(study) and study.result.held_out is not None

    def views(self, study: Study) -> list[View]:
        return [] if study.result.held_out is None else self.held_out_views(study, study.result.held_out)


class Exporter(Plugin, ABC):
    """A format of `nnstudio export`."""

    kind = "exporter"
    suffix: ClassVar[str]  # with the dot

    @abstractmethod
    def export(self, study: Study, path: Path) -> None:
        """The user's text stays text. `path` is temporary, and takes its real name only if this returns."""

    def refusal(self, study: Study) -> Label | None:
        """Why this run cannot be written in this format, if it cannot."""
        return None
