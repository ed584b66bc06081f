"""Reading a table for the window, and asking the user when that takes a decision."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nnstudio.core.folders import is_project
from nnstudio.core.registry import registry
from nnstudio.core.source import ENCODINGS, FOLDER, Ambiguous, ReadChoices, Source
from nnstudio.gui.banner import MOST_LINES, Button
from nnstudio.gui.fields import Choices
from nnstudio.gui.workspace import Workspace
from nnstudio.sdk import Context, Text, UserError
from nnstudio.sdk.text import tr

if TYPE_CHECKING:
    from nnstudio.core.table import Table

    _LocalPath = Path
else:
    _LocalPath = type(Path())  # Path itself cannot be subclassed before Python 3.12

Retry = Callable[[ReadChoices], object]


class Several(_LocalPath):
    """The folder from which these files were dropped together. It passes from page to page as any path does."""

    files: list[Path]


def dropped(files: list[Path]) -> Path:
    if len(files) == 1 or any(map(is_project, files)) or len({file.parent for file in files}) > 1:
        return files[0]
    several = Several(files[0].parent)
    several.files = files
    return several


def read_source(source: Path | str, choices: ReadChoices, ctx: Context) -> Table:
    """A file, a folder, or pasted text."""
    from nnstudio.core.editing import paste
    from nnstudio.core.reading import read_table

    if isinstance(source, Several):
        tables = {suffix for cls in registry().of_kind("importer") if not cls.holds for suffix in cls.suffixes}
        if not choices.gathers and all(file.suffix.lower() in tables for file in source.files):
            raise UserError(
                Text("Drop one table at a time. For several recordings, choose their kind of job or drop their folder.")
            )
        choices = choices.changed(only=[file.name for file in source.files])
    return read_table(source.absolute(), choices, ctx) if isinstance(source, Path) else paste(source, choices, ctx)


def read_then(
    space: Workspace,
    source: Path | str,
    choices: ReadChoices,
    done: Callable[[Table], object],
    domain: str | None = None,
    first: bool = False,
) -> None:
    """The `first` table of a job is read as its domain asks."""

    def work(ctx: Context) -> Table:
        from nnstudio.core.reading.starting import first_reading

        read = partial(read_source, source, ctx=ctx)
        return first_reading(read, choices, domain)[0] if first else read(choices)

    def preview() -> None:
        from nnstudio.core.reading.starting import with_reading_of
        from nnstudio.gui.preview import PreviewDialog

        dialog = PreviewDialog(
            space, source, with_reading_of(domain, choices), tr("Reading options"), tr("Use this table")
        )
        if dialog.ask() and dialog.table:
            done(dialog.table)

    def failed(error: BaseException) -> None:
        buttons = answers(error, choices, lambda settled: read_then(space, source, settled, done, domain, first))
        exists = isinstance(source, str) or source.exists()
        space.fail(error, *buttons or [(tr("Reading options…"), preview)] * exists)

    space.said.emit(None)
    space.chores.start(tr("Reading…"), work, done, failed)


def answers(error: BaseException, choices: ReadChoices, retry: Retry) -> list[Button]:
    """A button for each way to settle an ambiguous file."""
    if not isinstance(error, Ambiguous):
        return []
    return [(text, partial(retry, choices.changed(**{error.option: value}))) for value, text in error.answers]


def offers(source: Source, retry: Retry) -> list[Button]:
    choices = source.asked or ReadChoices()
    return [(offer.button, partial(retry, choices.changed(**offer.values))) for offer in source.offers]


def remarks(source: Source) -> list[str]:
    """What was done, then what could be done instead; but a button's reason must not be folded away."""
    doubts = [offer.message for offer in source.offers]
    return [*source.notes, *doubts] if len(source.notes) + len(doubts) <= MOST_LINES else [*doubts, *source.notes]


def choice_lists(source: Source | None) -> dict[str, Choices]:
    """For the form of ReadChoices. What cannot apply to this file is hidden."""
    lists: dict[str, Choices] = {"encoding": list(ENCODINGS.items())}
    if source is not None:
        lists |= {name: [] for name in _beside_the_point(source)}
        lists["sheet"] = [(name, name) for name in source.sheets] if len(source.sheets) > 1 else []
        if not (source.taken and source.taken.encoding):
            lists["encoding"] = []
    return lists


def _beside_the_point(source: Source) -> set[str]:
    asked, taken = source.asked or ReadChoices(), source.taken or ReadChoices()
    holds = taken.holds if taken.gathers else asked.holds
    media = {"layout", "rate", "window", "picture_side", "classes"}
    if source.format != FOLDER and (taken.encoding or taken.sheet or not taken.gathers):  # one table
        hidden = media - ({"layout", "rate", "window"} if holds == "recordings" else set())
        return hidden | ({"holds"} if asked.like else set())
    shown = {"picture_side"} if holds == "pictures" else {"rate", "window"}
    shown |= {"classes"} if source.format == FOLDER else set()
    shown |= {"layout", "header", "columns", "decimal"} if taken.layout else set()
    return ReadChoices.model_fields.keys() - shown
