"""Keeps a copy of unsaved work, and finds the copies that a crash left behind."""

from __future__ import annotations

import json
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from PySide6.QtCore import QLockFile, QObject, QTimer

from nnstudio.core.atomic import replacing, stamp
from nnstudio.core.folders import PROJECT_SUFFIX, home
from nnstudio.gui.banner import Button, Message
from nnstudio.gui.files import Files
from nnstudio.gui.worker import Worker
from nnstudio.sdk import Context, Text, UserError
from nnstudio.sdk.text import tr

if TYPE_CHECKING:
    from nnstudio.core.project import Project

DELAY_MILLISECONDS = 2000


@dataclass(frozen=True)
class Origin:
    """Whose copy it is. It lies in the copy's zip comment, so that no crash can part the two."""

    name: str
    time: str
    path: str  # of the work's own file, if it has one
    stamp: str  # of that file, so that saving the recovered work asks before replacing a later version


@dataclass(frozen=True)
class Slot:
    """One window's folder. Its lock tells the other windows that it is still alive."""

    folder: Path

    @property
    def project(self) -> Path:
        return self.folder / f"work{PROJECT_SUFFIX}"

    def lock(self) -> QLockFile | None:
        lock = QLockFile(str(self.folder.with_suffix(".lock")))
        lock.setStaleLockTime(0)  # never stale by age
        # Qt goes by the process id, which may have been reused. Removal fails only if the real owner is alive.
        return lock if lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0)) else None

    def write(self, project: Project, origin: Origin) -> None:
        from nnstudio.core.project_file import write_project

        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self.project) as temporary:
            write_project(project, temporary)
            with ZipFile(temporary, "a") as archive:
                archive.comment = json.dumps(asdict(origin)).encode()

    def origin(self) -> Origin | None:
        with suppress(OSError, BadZipFile, ValueError, TypeError), ZipFile(self.project) as archive:
            return Origin(**json.loads(archive.comment))
        return None

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


class Autosave(QObject):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._files, self._space, self._document = files, files.space, files.document
        self._root = home() / "autosave"
        self._root.mkdir(exist_ok=True)
        self._slot = Slot(self._root / secrets.token_hex(8))
        self._lock = self._slot.lock()
        self._recovered: list[Slot] = []  # removed once their work is safe here, saved or given up
        self.worker = Worker(self, self._failed)
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MILLISECONDS)
        self._timer.timeout.connect(self.save)
        self._wanted = False  # whether the work changed while a copy was being written
        self._document.changed.connect(self._schedule)
        self._document.replaced.connect(self._opened)
        # At once: a run is dear, and after Save or Discard the last copy is out of date.
        for signal in (self._space.trained, self._document.saved, self._document.replaced):
            signal.connect(self.save)
        self.worker.switched.connect(self._catch_up)

    def abandoned(self) -> list[tuple[Slot, Origin]]:
        """The work of windows that did not close properly, the latest first."""
        found = []
        for slot in {Slot(path.with_suffix("")) for path in self._root.glob("*")} - {self._slot, *self._recovered}:
            if lock := slot.lock():
                if origin := slot.origin():
                    found.append((slot, origin))
                elif not slot.project.exists():
                    slot.remove()
                lock.unlock()
        return sorted(found, key=lambda each: each[1].time, reverse=True)

    def offer(self, discarded: Callable[[], object], path: Path | None = None) -> Message | None:
        """Of the latest abandoned work, or the latest on the project at `path`."""
        found = [each for each in self.abandoned() if path is None or Path(each[1].path) == path]
        if not found:
            return None
        slot, origin = found[0]

        def discard() -> None:
            slot.remove()
            discarded()

        lines = [
            tr(
                "NN Studio did not close properly. Your work on “{name}” was kept, as of {time}.",
                name=origin.name,
                time=origin.time[:16],
            )
        ]
        if origin.path and stamp(Path(origin.path)) not in ("", origin.stamp):
            lines.append(tr("Its own file has been saved since, and may hold later work."))
        buttons: list[Button] = [(tr("Recover it"), partial(self.recover, slot, origin)), (tr("Discard it"), discard)]
        return Message(lines, "warning", buttons)

    def recover(self, slot: Slot, origin: Origin) -> None:
        def work(ctx: Context) -> Project:
            from nnstudio.core.project_file import open_project

            return open_project(slot.project)

        def done(project: Project) -> None:
            if self._files.may_close():
                self._recovered.append(slot)
                self._files.show(project, Path(origin.path) if origin.path else None, True, origin.stamp)

        self._space.chores.start(tr("Opening"), work, done)

    def save(self) -> None:
        self._wanted = self.worker.job is not None
        if self._wanted:
            return
        document, slot, recovered = self._document, self._slot, list(self._recovered)
        project = document.project if document.unsaved else None
        origin = Origin(document.name, str(datetime.now()), str(document.path or ""), document.stamp)

        def work(ctx: Context) -> None:
            slot.remove() if project is None else slot.write(project, origin)
            for each in recovered:
                each.remove()

        if project or recovered or slot.folder.exists():
            self.worker.start("", work, lambda _: None)

    def close(self) -> None:
        """The user has saved the work, or chosen not to."""
        self._timer.stop()
        self.worker.finish()
        for slot in (self._slot, *self._recovered):
            slot.remove()
        if self._lock:
            self._lock.unlock()

    def _opened(self) -> None:
        """Whoever starts the program by double-clicking a project never sees the Start page."""
        if self._document.path and not self._document.unsaved:
            self._space.said.emit(self.offer(self._space.say, self._document.path))

    def _catch_up(self) -> None:
        if self._wanted:
            self.save()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _failed(self, error: BaseException) -> None:
        reason = error.message if isinstance(error, UserError) else str(error)
        self._space.fail(UserError(Text("Autosave failed, so save your work now. {reason}", reason=reason)))
