"""The open project, with undo."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from nnstudio.sdk.text import tr, translate

if TYPE_CHECKING:
    from nnstudio.core.project import Project
    from nnstudio.core.recipe import Recipe
    from nnstudio.core.run import RunRecord
    from nnstudio.core.table import Table

UNDO_STEPS = 100


class Document(QObject):
    changed = Signal()
    saved = Signal()
    replaced = Signal()  # another project has taken the place of the last; `changed` follows

    def __init__(self) -> None:
        super().__init__()
        self.project: Project | None = None
        self.path: Path | None = None
        self.stamp = ""  # of that file, as it was when this work was read from it or written to it
        self._saved: Project | None = None
        self._last: object = None
        self.undos: deque[tuple[str, Project]] = deque(maxlen=UNDO_STEPS)
        self.redos: deque[tuple[str, Project]] = deque()

    @property
    def table(self) -> Table | None:
        return self.project.table if self.project else None

    @property
    def run(self) -> RunRecord | None:
        return self.project.run if self.project else None

    @property
    def recipe(self) -> Recipe:
        assert self.project
        return self.project.recipe

    @property
    def unsaved(self) -> bool:
        return self.project is not self._saved

    @property
    def name(self) -> str:
        if self.path:
            return self.path.stem
        source = self.table.source if self.table else None
        return tr("Untitled") if source is None else Path(source.path).stem if source.path else translate(source.name)

    def open(self, project: Project | None, path: Path | None = None, unsaved: bool = False, stamp: str = "") -> None:
        self.project, self.path, self._saved = project, path, None if unsaved else project
        self.stamp, self._last = stamp, None
        self.undos.clear()
        self.redos.clear()
        self.replaced.emit()
        self.changed.emit()

    def change(self, what: str, project: Project, sequel: object = None) -> None:
        """`what` names the step in the Edit menu. Changes in a row with one `sequel` are one step, as in a drag."""
        assert self.project
        if sequel is None or (sequel, self.project) != self._last:
            self.undos.append((what, self.project))
        self.redos.clear()
        self.project, self._last = project, (sequel, project)
        self.changed.emit()

    def set_recipe(self, what: str, recipe: Recipe) -> None:
        if self.project and recipe != self.project.recipe:
            self.change(what, replace(self.project, recipe=recipe))

    def mark_saved(self, project: Project, path: Path, stamp: str) -> None:
        self._saved, self.path, self.stamp = project, path, stamp
        self.saved.emit()
        self.changed.emit()

    def undo(self) -> None:
        self._step(self.undos, self.redos)

    def redo(self) -> None:
        self._step(self.redos, self.undos)

    def _step(self, source: deque[tuple[str, Project]], sink: deque[tuple[str, Project]]) -> None:
        if source and self.project:
            what, project = source.pop()
            sink.append((what, self.project))
            self.project = project
            self.changed.emit()
