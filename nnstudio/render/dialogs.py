"""Asking for a file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from nnstudio.core.folders import PROJECT_SUFFIX
from nnstudio.core.registry import registry
from nnstudio.sdk import Importer, TableWriter
from nnstudio.sdk.text import tr, translate

Filters = Mapping[str, Sequence[str]]  # a title: its suffixes, with the dot


class Place:
    """The folder in which the next dialog opens."""

    folder = Path.home()


def ask_open(parent: QWidget, title: str, filters: Filters) -> Path | None:
    dialog = _dialog(parent, title, filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _answer(dialog)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent.window(), title, str(Place.folder))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _answer(dialog)


def ask_save(parent: QWidget, title: str, name: str, filters: Filters) -> Path | None:
    dialog = _dialog(parent, title, filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    suffixes = dict(zip(dialog.nameFilters(), (each[0] for each in filters.values()), strict=True))
    # The dialog adds the suffix itself, so that it asks before replacing the file that will really be written.
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.selectFile(
        "".join("_" if letter in '\\/:*?"<>|\n' else letter for letter in name) + f".{dialog.defaultSuffix()}"
    )
    return _answer(dialog)


def readable_filters(projects: bool = False) -> Filters:
    suffixes = [suffix for cls in registry().of_kind(Importer.kind) for suffix in cls.suffixes] + [".zip"]
    known = {tr("Data and projects"): [*suffixes, PROJECT_SUFFIX]} if projects else {tr("Data"): suffixes}
    return known | {tr("All files"): [""]}


def table_filters() -> Filters:
    """Excel's first."""
    writers = sorted(registry().of_kind(TableWriter.kind), key=lambda cls: cls.id != "xlsx")
    return {cls.title: cls.suffixes for cls in writers}


def _dialog(parent: QWidget, title: str, filters: Filters) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(Place.folder))
    dialog.setNameFilters([f"{translate(name)} ({' '.join(f'*{s}' for s in ends)})" for name, ends in filters.items()])
    return dialog


def _answer(dialog: QFileDialog) -> Path | None:
    # Qt's own catalogue lacks these two.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("&Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("Files of &type:"))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        Place.folder = path.parent
    return path
