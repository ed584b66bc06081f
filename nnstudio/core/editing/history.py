"""Making an edit, and making them all again on a file that is read anew."""

from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from pydantic import ValidationError

from nnstudio.core.editing.appending import Append
from nnstudio.core.editing.cells import ChangeKind, Exclude, SetCells
from nnstudio.core.editing.combining import Join
from nnstudio.core.editing.edit import Edit
from nnstudio.core.editing.formula_columns import AddColumn, RemoveColumn, formulas, with_formulas
from nnstudio.core.reading import read_pasted, read_table
from nnstudio.core.source import ReadChoices
from nnstudio.core.table import Table
from nnstudio.sdk import Context, Text, UserError

EDITS: dict[str, type[Edit]] = {
    cls.model_fields["edit"].default: cls
    for cls in (SetCells, Exclude, ChangeKind, AddColumn, RemoveColumn, Append, Join)
}


def apply_edit(table: Table, edit: Edit, ctx: Context) -> tuple[Table, list[str]]:
    """The changed table, and what the user should know about it."""
    notes: list[str] = []
    changed, edit = edit.made(table, notes, ctx)
    for name, dtype in changed.frame.dtypes.items():
        if dtype.name == "object" and not changed.frame[str(name)].count():  # only its cells tell such a column's kind
            raise UserError(
                Text("That would leave no recording or picture in “{name}”. Remove the column instead.", name=name)
            )
    frame = (
        changed.frame
        if isinstance(edit, Exclude | AddColumn | RemoveColumn)
        else with_formulas(changed.frame, formulas(table))
    )
    return replace(
        changed, frame=frame, edits=(*table.edits, edit.model_dump(mode="json")), revision=uuid4().hex
    ), notes


def paste(text: str, choices: ReadChoices, ctx: Context) -> Table:
    """Pasted rows, which keep their text so that they can be read in another way."""
    return replace(read_pasted(text, choices, ctx), pasted=text)


def reload(table: Table, choices: ReadChoices, ctx: Context, path: Path | None = None) -> tuple[Table, list[str]]:
    """Read the table's file, or another, with these choices, and make each edit again that still can be made."""
    _check_added_once(table)
    if path or table.source.path:
        fresh = read_table(path or Path(str(table.source.path)), choices, ctx)
    elif table.pasted:
        fresh = paste(table.pasted, choices, ctx)
    else:
        raise UserError(Text("This table did not come from a file, so there is nothing to read again."))
    notes: list[str] = []
    for stored in table.edits:
        ctx.check()
        try:
            edit = EDITS[stored["edit"]].model_validate(stored)
        except (KeyError, TypeError, ValidationError) as error:
            raise UserError(Text("The project's list of edits is damaged, so the file was not read again.")) from error
        if isinstance(edit, Append | Join) and not Path(edit.path).exists():
            raise UserError(
                Text("The table also takes data from “{path}”, which is missing. Put it back there.", path=edit.path)
            )
        try:
            fresh, said = apply_edit(fresh, edit.again(fresh, table, notes), ctx)
        except UserError as error:
            said = [
                Text("One of your changes could not be made again. {reason} Undo brings it back.", reason=error.message)
            ]
        notes += said
    return fresh, list(dict.fromkeys(notes))


def _check_added_once(table: Table) -> None:
    """Each month's export often has the same name, so that only the latest could be read again."""
    added = [(stored.get("path"), stored.get("choices")) for stored in table.edits if stored.get("edit") == "append"]
    if twice := [each[0] for each in added if added.count(each) > 1]:
        message = Text(
            "Rows were added from “{path}” more than once, so reading again would lose the earlier ones. "
            "Save this table as a file, and open that instead.",
            path=twice[0],
        )
        raise UserError(message)
