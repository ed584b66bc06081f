"""The contract of a domain: a card on the start page, and what it knows about its field's tables."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.columns import Kind, names_of
from nnstudio.sdk.formula import Columns, NoFormula
from nnstudio.sdk.model import Preset
from nnstudio.sdk.options import Options, option
from nnstudio.sdk.plugin import Plugin, State
from nnstudio.sdk.portable import Portable
from nnstudio.sdk.setup import Setup
from nnstudio.sdk.text import Label, Text, translate
from nnstudio.sdk.views import Figures, View

if TYPE_CHECKING:
    from pandas import DataFrame

    from nnstudio.sdk.study import Study


@dataclass(frozen=True)
class Role:
    """A column that the domain knows. The ids "target", "time" and "series" describe those three for this domain."""

    id: str
    title: Label
    help: Label = ""
    unit: Label = ""
    headers: tuple[str, ...] = ()  # usual names, English and Chinese, by which the column is found, as by its title
    kind: Kind | None = "number"  # None: any
    required: bool = False
    many: bool = False  # it may hold several columns
    input: bool = True  # False: the model never sees it
    filled_down: bool = False  # if over 30% of its cells are blank, each takes the value above
    together: bool = False  # rows that agree in all such roles are repeats, and stay on one side of every test

    @property
    def heading(self) -> str:
        return Text("{title} ({unit})", title=self.title, unit=self.unit) if self.unit else self.title


@dataclass(frozen=True)
class Example:
    name: str  # says so if the data are simulated
    table: DataFrame
    targets: tuple[str, ...]
    new_rows: DataFrame  # rows to predict, without the targets; for a forecast, the future drivers
    settings: dict[str, Any] = field(default_factory=dict)  # with the keys of `--set`: time, series, roles, ...
    tables: dict[str, DataFrame] = field(default_factory=dict)  # by slot, so that the analyses have something to show

    def translated(self, words: Iterable[Label]) -> Example:
        """With each heading, cell and setting that is one of these Texts in the user's language."""
        said = {str(word): translate(word) for word in words if translate(word) != word}

        def say(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: say(each) for key, each in value.items()}
            if isinstance(value, list | tuple):
                return type(value)(map(say, value))
            if hasattr(value, "columns"):
                cells = {name: value[name].map(say) for name in names_of(value, "text")}
                return value.assign(**cells).rename(columns=said)
            return said.get(value, value) if isinstance(value, str) else value

        return Example(**say(vars(self))) if said else self


@dataclass(frozen=True)
class Tidied:
    """A table as the engine should see it. Each row's index is that of the row, or last row, that it came from."""

    frame: DataFrame
    setup: Setup | None = None  # if it is not the one that was given
    learned: State = field(default_factory=dict)  # what is needed to tidy later rows in the same way
    ignored: dict[str, Label] = field(default_factory=dict)  # why, by column; the user can include them again
    notes: tuple[Label, ...] = ()
    warnings: tuple[Label, ...] = ()
    views: tuple[View, ...] = ()  # kept as `result.pictures["tidied"]`


@dataclass(frozen=True)
class Conclusion:
    """A domain's reading of a finished run. What is left empty is said in the usual way."""

    state: State = field(default_factory=dict)  # it stays in a copy without data, so it must hold no rows
    sentence: Label = ""
    warning: Label = ""
    figures: Figures | None = None
    margins: tuple[float, ...] = ()  # half the width of each target's band, in place of the engine's
    unseen_margins: Array | None = None  # with `margins`: what their rule gives in place of `HeldOut.margins`
    headline: Label = ""  # a few words for the list of runs, where no usual score says how good it is


class HolidayOptions(Options):
    """Where the data come from. The holidays step goes by a domain's, unless it has a country of its own."""

    country: str = option(
        "",
        Text("Country"),
        Text("For its holidays: a code or an English name, such as CN or Canada."),
        labels={"": Text("Such as CN")},
        max_length=60,
    )
    subdivision: str = option(
        "",
        Text("State or province"),
        Text("For its own holidays too, such as SK or Bayern."),
        labels={"": Text("Optional")},
        max_length=60,
    )


class Domain(Plugin, ABC):
    kind = "domain"
    group: ClassVar[Label] = Text("Other")  # its heading in the gallery
    guide: ClassVar[tuple[Label, ...]] = ()  # what it is for, what data it needs, what it cannot tell you
    roles: ClassVar[tuple[Role, ...]] = ()
    presets: ClassVar[tuple[Preset, ...]] = ()  # each starts from `settings()`
    comparison: ClassVar[tuple[str, ...]] = ()  # the presets that one click trains beside the recommended set-up
    yardsticks: ClassVar[tuple[Preset, ...]] = ()  # scored beside every run, the accepted one first; they must be quick
    tabs: ClassVar[tuple[str, ...]] = ()  # the ids of general analyses that come first here, as its own do
    without_tabs: ClassVar[tuple[str, ...]] = ()  # and of those that would only mislead here
    reading: ClassVar[Mapping[str, Any]] = {}  # how its files are read, with the keys of `--read`
    periods_across: ClassVar[bool] = False  # whether headings such as 2022-01 become rows of a month and an amount
    default_for: ClassVar[Kind | None] = None  # it takes the tables of recordings, or pictures, that name no domain
    headings: ClassVar[tuple[Text, ...]] = ()  # the names of the columns that `finish` adds, to show translated
    score: ClassVar[str] = ""  # the id of the score that heads the list of runs
    afterwards: ClassVar[str] = ""  # a pattern of the headings that are known only with the target, and so left out
    few_rows: ClassVar[int] = 0  # up to this many, the automatic test leaves out each row in turn

    @abstractmethod
    def example(self) -> Example:
        """The same example every time."""

    def settings(self) -> dict[str, Any]:
        """This domain's defaults, with the keys of `--set`. The user's own come after them."""
        return {}

    def choices(self, frame: DataFrame, setup: Setup) -> dict[str, Sequence[tuple[Any, Label]]]:
        """For options that depend on the table: each value with its label. One with no choices is hidden.

        It must be quick, and some roles may still be empty.
        """
        return {}

    def likely_roles(self, frame: DataFrame, setup: Setup) -> dict[str, tuple[str, ...]]:
        """Columns by role, going by what they hold. The window fills empty required roles from them, and says so.

        For a role that takes one column, the likeliest comes first.
        """
        return {}

    def tab_options(self, setup: Setup) -> dict[str, dict[str, Any]]:
        """This domain's defaults for general analyses, by id. What the user sets comes after them."""
        return {}

    def blank_sheet(self) -> DataFrame:
        """The headings that a user should fill in below: by default those of the example."""
        headings = {str(role.heading): translate(role.heading) for role in self.roles}
        return self.example().table[:0].rename(columns=headings)

    def tidy(self, frame: DataFrame, setup: Setup, learned: State | None) -> Tidied:
        """Mend or reshape the rows before the engine sees them, or raise UserError to say what is lacking.

        Rows that the user has excluded have blank targets.
        `learned` is None for the training table. Otherwise the rows are new, and may lack the targets and any column
        that is not an input; rows in time order come after those that the run has kept, as the user first gave them.
        Inputs must keep their names, `frame` must not be changed, and a row's values must not depend on later rows.
        """
        return Tidied(frame)

    def conclude(self, study: Study) -> Conclusion:
        """Called once, when training has ended."""
        return Conclusion()

    def finish(self, added: DataFrame, given: DataFrame, study: Study) -> DataFrame:
        """The columns to add to the `given` rows, such as a score, a grade or an alarm: one row for each.

        `added` has the usual predictions, and the index of the tidied rows.
        """
        return added

    def formula(self, study: Study, columns: Columns, predict: Callable[[Columns], Columns]) -> Columns:
        """`tidy` and `finish` for the exporters, where they work row by row: mend the columns, predict, add to that."""
        if self.portable(study):
            raise NoFormula(Text("“{domain}” tidies new rows, which only the Python export can do.", domain=self.title))
        return predict(columns)

    def portable(self, study: Study) -> Portable | None:
        """The same for the Python export, as a function of (Arrays, predict); None if new rows need nothing."""
        if type(self).tidy is not Domain.tidy:
            raise NoFormula.of(self.title)
        return None
