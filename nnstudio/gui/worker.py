"""Runs jobs off the GUI thread, one after another, and brings their outcomes back to it."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import Any

from PySide6.QtCore import QEventLoop, QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from nnstudio.core.jobs import Job
from nnstudio.gui import warm_up
from nnstudio.sdk import Context

TICK = 0.03  # seconds between two showings of progress
BEAT = 8  # milliseconds between two looks at a job
TURN = 0.012  # seconds for which a job runs without hearing from the window, and so the longest that it can shut it out
Work = Callable[[Context], Any]
Failed = Callable[[BaseException], object]


@dataclass(frozen=True)
class _Order:
    title: str
    work: Work
    done: Callable[[Any], object]
    failed: Failed


class Worker(QObject):
    ticked = Signal()  # about thirty times a second while a job runs
    switched = Signal()  # a job began or ended

    def __init__(self, parent: QObject, failed: Failed, patient: bool = False) -> None:
        """A `patient` one holds its outcomes back while a dialog or menu is open, which they might make untrue."""
        super().__init__(parent)
        self.job: Job | None = None
        self._failed, self._began, self._patient, self._awaited = failed, 0.0, patient, 0
        self._ticked = 0.0
        self._orders: deque[_Order] = deque()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)

    @property
    def title(self) -> str:
        return self._orders[0].title if self._orders else ""

    @property
    def young(self) -> bool:
        """Whether the job began too lately for anyone to wonder at it."""
        return time.monotonic() - self._began < 0.25

    def start(self, title: str, work: Work, done: Callable[[Any], object], failed: Failed | None = None) -> None:
        """`work` runs in a thread when its turn comes; `done` or `failed` is then called in this one."""
        self._orders.append(_Order(title, work, done, failed or self._failed))
        self._next()

    def restart(self, work: Work, done: Callable[[Any], object], failed: Failed | None = None) -> None:
        """For work of which only the latest matters."""
        self.cancel()
        self.start("", work, done, failed)

    def cancel(self) -> None:
        """At once, as the user sees it. The thread ends at its next check, and its result can no longer land."""
        self._orders.clear()
        if self.job:
            self.job.control.cancel = True
            self.job = None
            self._next()

    def finish(self) -> None:
        """Return when every job has ended. The window goes on painting, but takes no input."""
        while self.job:
            loop = QEventLoop()
            self.switched.connect(loop.quit)
            self._awaited += 1
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            self._awaited -= 1

    def _next(self) -> None:
        if self.job:
            return
        if self._orders:
            work, painted = self._orders[0].work, Event()
            QTimer.singleShot(0, painted.set)

            def warmed(ctx: Context) -> Any:
                painted.wait(0.2)  # or it would vie with the rest of the change that started it
                warm_up.finish()
                return work(ctx)

            self.job, self._began = Job(warmed), time.monotonic()
            self.job.control.allow(TICK + TURN)
            self._timer.start(2)  # most jobs are over before a frame is
        else:
            self._timer.stop()
        self.switched.emit()

    def _tick(self) -> None:
        job = self.job
        if job is None:
            return
        if not job.wait(0):
            if (now := time.monotonic()) - self._began < TICK:
                return
            self._timer.setInterval(BEAT)
            job.control.allow(0)
            if due := self.young or now - self._ticked >= TICK:
                self._ticked = now
                self.ticked.emit()
            # A plot asks to be painted only on the event loop's next round, which a timer of 0 ms would overtake.
            QTimer.singleShot(1 if due else 0, lambda: job.control.allow(TURN))
            return
        if (
            self._patient
            and not self._awaited
            and (QApplication.activeModalWidget() or QApplication.activePopupWidget())
        ):
            self._timer.setInterval(BEAT)
            return
        order, self.job = self._orders.popleft(), None
        try:
            order.done(job.result) if job.error is None else order.failed(job.error)
        finally:
            self._next()
