"""Predicting one case as it is typed."""

import numpy as np
from pandas import DataFrame
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from nnstudio.core.clustering import CLUSTER
from nnstudio.core.editing.cells import typed_values
from nnstudio.core.headings import headings
from nnstudio.core.prediction import FLAGS, Prediction
from nnstudio.core.reading import from_frame
from nnstudio.core.run import RunRecord
from nnstudio.core.study import RunStudy
from nnstudio.gui.banner import Banner, Message, failure
from nnstudio.gui.worker import Worker
from nnstudio.gui.workspace import Workspace
from nnstudio.render.elided import Elided
from nnstudio.render.widgets import STRETCH, Picker, card, clear, column, label, line_edit, row, scrolled
from nnstudio.sdk import Context, Input, percent, show
from nnstudio.sdk.text import date_text, tr

MOST_CLASSES = 8


class OneCase(QWidget):
    def __init__(self, space: Workspace) -> None:
        super().__init__()
        self._document = space.document
        self._project: object = None
        self._run: RunRecord | None = None
        self.fields: dict[str, QLineEdit | Picker] = {}
        self._worker, self._form = Worker(self, self._failed), column()
        self.answer, self.doubts = column(spacing=2), Banner(closable=False)
        inputs = scrolled(column(card(tr("Inputs"), self._form), STRETCH))
        outputs = scrolled(column(card(tr("Prediction"), self.answer), self.doubts, STRETCH))
        self.setLayout(row(inputs, outputs))
        space.document.replaced.connect(self._forget)

    def show_run(self, run: RunRecord) -> None:
        if self._document.project is self._project:
            return
        self._project = self._document.project
        if self._run is None or run.given != self._run.given:
            typed, rows = self._texts(), QFormLayout(horizontalSpacing=16)
            clear(self._form)
            self.fields = {seen.name: self._field(seen, typed.get(seen.name, "")) for seen in run.given}
            for name, field in self.fields.items():
                rows.addRow(label(name, wrap=len(name) > 24), field)
            self._form.addLayout(rows)
        self._run = run
        self._predict()

    def _forget(self) -> None:
        self._project, self._run, self.fields = None, None, {}

    def _texts(self) -> dict[str, str]:
        return {name: f.value() if isinstance(f, Picker) else f.text() for name, f in self.fields.items()}

    def _field(self, seen: Input, typed: str) -> QLineEdit | Picker:
        if seen.kind == "text":
            picker = Picker(seen.name, lambda _: self._predict())
            picker.offer([("", ""), *((text, text) for text in sorted(seen.labels))], typed)
            return picker
        low, high = (
            date_text(np.datetime64(int(end), "us")) if seen.kind == "date" else end for end in (seen.low, seen.high)
        )
        line = line_edit(seen.name, tr("{low} to {high}", low=low, high=high))
        line.setText(typed)
        line.textEdited.connect(self._predict)
        return line

    def _predict(self) -> None:
        run, project = self._run, self._document.project
        assert run and project
        texts = self._texts()
        if not any(texts.values()):
            self._worker.cancel()
            self._clear(None)
            self.answer.addWidget(label(tr("Type the values that you know."), "muted"))
            return

        def work(ctx: Context) -> Prediction:
            values = {
                seen.name: typed_values([texts[seen.name]], seen.name, seen.kind, run.reading) for seen in run.given
            }
            case = from_frame(DataFrame(values), {seen.name: seen.kind for seen in run.given})
            return RunStudy(project, run, ctx).prediction(case, {})

        self._worker.restart(work, lambda prediction: self._show(run, prediction))

    def _show(self, run: RunRecord, prediction: Prediction) -> None:
        added, result = prediction.added.iloc[0], run.result
        self._clear(Message([text for text in added[FLAGS].split("; ") if text], "warning"))
        if result.task == "clustering":
            self.answer.addWidget(label(tr("Cluster {number}", number=added[CLUSTER]), "figure"))
        usual = {f"{target}_{part}" for target in result.targets for part in ("predicted", "lower", "upper")}
        usual |= {f"probability_{name}" for name in result.outputs} | {FLAGS, CLUSTER, "membership"}
        rest, titles = QFormLayout(horizontalSpacing=16), headings(run, prediction.added.columns)
        for key, value in added.dropna().items():  # the domain's own
            if key not in usual and value != "":
                title = titles[str(key)].replace("_", " ")
                rest.addRow(label(title[:1].upper() + title[1:], "muted"), label(show(value), "heading", wrap=True))
        self.answer.addLayout(rest)
        self.answer.addSpacing(8 * bool(rest.rowCount()))
        for target in (name for name in result.targets if f"{name}_predicted" in added):
            value, figure = added[f"{target}_predicted"], Elided("figure")
            figure.setText(str(value) if run.classes else show(value))
            if run.classes:
                shares = sorted(((added[f"probability_{name}"], name) for name in result.outputs), reverse=True)
                details = [
                    tr("Chance of {name}: {share}", name=name, share=percent(share))
                    for share, name in shares[:MOST_CLASSES]
                ]
            else:
                details = [tr("95% band: {low} to {high}", low=added[f"{target}_lower"], high=added[f"{target}_upper"])]
            # Beside a decision or a grade, the likelier class would only confuse.
            parts = label(target, "muted", wrap=True), figure, label("\n".join(details), wrap=True)
            for widget in parts[::2] if run.classes and rest.rowCount() else parts:
                self.answer.addWidget(widget)
            self.answer.addSpacing(8)

    def _failed(self, error: BaseException) -> None:
        self._clear(failure(error))

    def _clear(self, message: Message | None) -> None:
        clear(self.answer)
        self.doubts.say(message)
