"""Changes to the table, each made off the GUI thread and undone in one step."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from nnstudio.core.domain_roles import with_found_roles
from nnstudio.core.editing import (
    Append,
    ChangeKind,
    Edit,
    Exclude,
    Join,
    RemoveColumn,
    Rows,
    SetCells,
    apply_edit,
    reload,
)
from nnstudio.core.lookback import lookbacks
from nnstudio.core.reading.starting import default_domain, with_reading_of
from nnstudio.core.reading.unpivoting import periods_across
from nnstudio.core.registry import registry
from nnstudio.core.roles import for_columns
from nnstudio.core.settings import with_domain
from nnstudio.core.source import ReadChoices
from nnstudio.core.table import Table
from nnstudio.gui.pages.data.dialogs import FormulaDialog, JoinDialog
from nnstudio.gui.preview import PreviewDialog
from nnstudio.gui.reading import answers
from nnstudio.gui.worker import Failed
from nnstudio.gui.workspace import Workspace
from nnstudio.render.dialogs import ask_open, readable_filters
from nnstudio.sdk import Context, Kind, Text, UserError, media_names
from nnstudio.sdk.text import tr

Change = Callable[[Table, Context], tuple[Table, list[str]]]


class Changes:
    def __init__(self, space: Workspace) -> None:
        self._space, self.document = space, space.document

    def make(self, what: str, edit: Callable[[Table], Edit]) -> None:
        self._change(what, lambda table, ctx: apply_edit(table, edit(table), ctx))

    def set_cells(self, rows: list[int], columns: list[str], texts: list[list[str]]) -> None:
        self._make_on(tr("editing cells"), (rows, _setting(columns, texts)))

    def fill(self, blocks: list[tuple[list[int], list[str]]], text: str) -> None:
        """One value in every cell of these blocks of rows and columns."""
        self._make_on(tr("editing cells"), *((rows, _setting(names, [[text]] * len(names))) for rows, names in blocks))

    def remove_column(self, name: str) -> None:
        self.make(tr("removing a column"), lambda _: RemoveColumn(name=name))

    def exclude(self, rows: list[int], excluded: bool) -> None:
        what = tr("excluding rows") if excluded else tr("including rows")
        self._make_on(what, (rows, lambda found: Exclude(rows=found, excluded=excluded)))

    def set_kind(self, name: str, kind: Kind) -> None:
        self.make(tr("changing a type"), lambda _: ChangeKind(column=name, kind=kind))

    def add_column(self) -> None:
        assert self.document.table
        dialog = FormulaDialog(self._space.window, self.document.table)
        if dialog.ask():
            edit = dialog.edit()
            self.make(tr("adding a column"), lambda _: edit)

    def join(self) -> None:
        if self.document.table and (path := self._ask(tr("Choose the file to join"))):
            recipe = self.document.recipe  # steps that look back need the rows that have no target too
            every_row = not recipe.forecasts and bool(lookbacks([s for s in recipe.steps if registry().has(s)]))
            dialog = JoinDialog(self._space, path, self.document.table, every_row)
            if dialog.ask():
                edit = Join(
                    path=str(path), choices=dialog.choices, keys=dialog.keys(), every_row=dialog.every_row.isChecked()
                )
                self.make(tr("joining a file"), lambda _: edit)

    def append(self) -> None:
        if path := self._ask(tr("Choose the file with more rows")):
            taken = self.document.table.source.taken if self.document.table else None
            choices = taken.for_new_rows() if taken and taken.like else ReadChoices()
            dialog = PreviewDialog(self._space, path, choices, tr("Add rows"), tr("Add these rows"))
            if dialog.ask():
                edit = Append(path=str(path), choices=dialog.choices)
                self.make(tr("adding rows"), lambda _: edit)

    def reload(self) -> None:
        assert self.document.table
        self.reread(self.document.table.source.asked or ReadChoices(), said=tr("The file was read again."))

    def choose_domain(self, id: str) -> None:
        """A kind of job that reads its files in its own way has the table read again."""
        table, what = self.document.table, tr("choosing the kind of job")
        assert table
        asked = table.source.asked or ReadChoices()
        choices = with_reading_of(id, asked if asked.gathers else asked.changed(holds=None))

        def apply(choices: ReadChoices) -> None:
            def change(table: Table, ctx: Context) -> tuple[Table, list[str]]:
                return reload(table, self._keeping_roles(choices), ctx)

            self._change(
                what, change, lambda error: self._space.fail(error, *answers(error, choices, apply)), domain=id
            )

        if (
            (choices.gathers or (choices.unpivot and periods_across(table.frame)))
            and choices != asked
            and (table.pasted or (table.source.path and Path(table.source.path).exists()))
        ):
            apply(choices)
        else:
            self.document.set_recipe(what, with_found_roles(with_domain(self.document.recipe, id), table.frame))

    def reread(self, choices: ReadChoices, path: Path | None = None, said: str = "") -> None:
        def locate() -> None:
            if found := self._ask(tr("Find the file")):
                self.reread(choices, found, said)

        def failed(error: BaseException) -> None:
            buttons = answers(error, choices, lambda settled: self.reread(settled, path, said))
            known = self.document.table.source.path if self.document.table else None
            self._space.fail(
                error, *buttons, *[(tr("Find the file…"), locate)] * bool(known and not Path(known).exists())
            )

        self._change(
            tr("reading the file again"),
            lambda table, ctx: reload(table, self._keeping_roles(choices), ctx, path),
            failed,
            said,
        )

    def _make_on(self, what: str, *edits: tuple[list[int], Callable[[Rows], Edit]]) -> None:
        """If the file is read again before this edit's turn comes, other rows may stand in those places."""
        assert self.document.table
        source = self.document.table.source

        def change(table: Table, ctx: Context) -> tuple[Table, list[str]]:
            if table.source is not source or any(max(rows, default=0) >= len(table.frame) for rows, _ in edits):
                raise UserError(
                    Text("“{title}” changed meanwhile, so that was not entered. Try again.", title=source.name)
                )
            notes: list[str] = []
            for rows, edit in edits:
                table, more = apply_edit(table, edit(Rows.of(table.frame, rows)), ctx)
                notes += more
            return table, list(dict.fromkeys(notes))

        self._change(what, change)

    def _keeping_roles(self, choices: ReadChoices) -> ReadChoices:
        """Columns to which the user has given a part are not taken for samples or pixels."""
        recipe = self.document.recipe
        named = [*choices.keep, *recipe.targets, *recipe.ignore, *recipe.series]
        return choices.changed(keep=list(dict.fromkeys(named))) if choices.gathers else choices

    def _change(
        self, what: str, change: Change, failed: Failed | None = None, said: str = "", domain: str | None = None
    ) -> None:
        def work(ctx: Context) -> tuple[Table, Table, list[str]]:
            # Taken when the job's turn comes, so that quick edits build on one another.
            before = self.document.table
            assert before
            return before, *change(before, ctx)

        def done(outcome: tuple[Table, Table, list[str]]) -> None:
            (before, after, notes), project = outcome, self.document.project
            if project and project.table is before:  # else the user pressed Undo meanwhile
                recipe, general = project.recipe, project.recipe.domain_id in (None, "general")
                if job := domain or (general and not media_names(before.frame) and default_domain(after)):
                    recipe = with_domain(recipe, job)
                self.document.change(what, replace(project, table=after, recipe=for_columns(recipe, after.frame)))
                self._space.say(*filter(None, [said, *notes]))

        self._space.chores.start(tr("Changing the table"), work, done, failed)

    def _ask(self, title: str) -> Path | None:
        return ask_open(self._space.window, title, readable_filters())


def _setting(columns: list[str], texts: list[list[str]]) -> Callable[[Rows], Edit]:
    values: dict[str, Any] = {"columns": columns, "texts": texts}
    return lambda rows: SetCells(rows=rows, **values)
