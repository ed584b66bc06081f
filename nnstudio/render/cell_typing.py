"""Typing in a table whose cells can change meanwhile, as when the last entry's result comes back from its job."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtWidgets import QStyledItemDelegate, QWidget

from nnstudio.render.table_model import Index


class CellTyping(QStyledItemDelegate):
    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Qt would put the cell's value back over what has been typed so far."""
        if not editor.property("modified"):
            super().setEditorData(editor, index)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Qt takes in an entry one turn after Enter, by when the table may be another."""
        taken = super().eventFilter(editor, event)
        if event.type() == QEvent.Type.KeyPress:
            QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)
        return taken
