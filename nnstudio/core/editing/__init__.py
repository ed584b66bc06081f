"""Changes to a table. Each is plain data, so that Reload can make it again on a newer copy of the file."""

from nnstudio.core.editing.appending import Append
from nnstudio.core.editing.cells import ChangeKind, Exclude, SetCells
from nnstudio.core.editing.combining import Join
from nnstudio.core.editing.edit import Edit, Rows
from nnstudio.core.editing.formula_columns import AddColumn, RemoveColumn
from nnstudio.core.editing.history import apply_edit, paste, reload

__all__ = [
    "AddColumn",
    "Append",
    "ChangeKind",
    "Edit",
    "Exclude",
    "Join",
    "RemoveColumn",
    "Rows",
    "SetCells",
    "apply_edit",
    "paste",
    "reload",
]
