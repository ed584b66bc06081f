"""The bar along the bottom: the state of the project, and the job that is running."""

import time

from PySide6.QtWidgets import QProgressBar, QStatusBar

from nnstudio.gui.files import Files
from nnstudio.gui.training import Training
from nnstudio.gui.worker import Worker
from nnstudio.render.elided import Elided
from nnstudio.render.widgets import box, button, label, row
from nnstudio.sdk import Text
from nnstudio.sdk.text import tr, translate

QUIET_SECONDS = 0.1  # a shorter job shows nothing


class Status(QStatusBar):
    def __init__(self, files: Files, training: Training) -> None:
        super().__init__(sizeGripEnabled=False)
        self._files, self._space, self._training = files, files.space, training
        self._state, self._doing, self._bar = Elided("muted"), label(), QProgressBar(textVisible=False, maximum=1000)
        self._bar.setFixedWidth(160)
        self.stop = button(
            tr("Stop"), training.stop, "quiet", "stop", tr("End training now and keep the best weights.")
        )
        self.cancel = button(tr("Cancel"), self._cancel, "quiet", "close", tr("End this job and keep nothing of it."))
        self._job = box(row(self._doing, self._bar, self.stop, self.cancel))
        self._job.hide()
        self.addWidget(self._state, 1)
        self.addPermanentWidget(self._job)
        self.setContentsMargins(16, 0, 8, 0)
        self.setMinimumHeight(36)
        self._workers = (self._space.saving, self._space.chores, self._space.training)
        for worker in self._workers:
            worker.ticked.connect(self._show_job)
            worker.switched.connect(self._show_job)
        files.document.changed.connect(self._show_state)
        self._show_state()

    def _busy(self) -> Worker | None:
        running = (worker for worker in self._workers if worker.job)
        return next((w for w in running if w is self._space.training or _age(w) > QUIET_SECONDS), None)

    def _cancel(self) -> None:
        if worker := self._busy():
            (self._training if worker is self._space.training else worker).cancel()

    def _show_job(self) -> None:
        worker = self._busy()
        self._job.setVisible(worker is not None)
        if worker is None or worker.job is None:
            return
        fraction, age = worker.job.progress.fraction, _age(worker)
        left = duration(age * (1 - fraction) / fraction) if fraction > 0.02 and age > 1 else ""
        self._doing.setText(
            tr("{job}: about {time} left", job=worker.title, time=left) if left else translate(worker.title)
        )
        self._bar.setValue(round(1000 * fraction))
        self.stop.setVisible(worker is self._space.training)
        self.cancel.setVisible(worker is not self._space.saving)

    def _show_state(self) -> None:
        document, phrases = self._files.document, []
        if table := document.table:
            phrases.append(tr("{count} rows", count=len(table.frame)))
            phrases += [tr("{count} excluded", count=len(table.excluded))] * bool(table.excluded)
        if document.unsaved:
            phrases.append(tr("not saved"))
        elif self._files.saved_at:
            phrases.append(tr("saved {time}", time=self._files.saved_at))
        self._state.setText(" · ".join(phrases))


def duration(seconds: float) -> str:
    if seconds < 90:
        return Text("{count} s", count=max(1, round(seconds)))
    return (
        Text("{count} min", count=round(seconds / 60))
        if seconds < 5400
        else Text("{count} h", count=round(seconds / 3600))
    )


def _age(worker: Worker) -> float:
    return time.monotonic() - worker.job.began if worker.job else 0
