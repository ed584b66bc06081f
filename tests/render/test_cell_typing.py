import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from nnstudio.render.grid import GridView
from nnstudio.sdk import Cell, Entry, Grid


def grid(rows):
    return Grid("Plan", ("a", "b"), [[Cell(1.0, "open"), Cell(2.0, "open")]] * rows, id="plan")


@pytest.fixture
def typing(qtbot):
    """A grid in whose second row “45” has been typed, its editor, and what it has taken in."""
    qtbot.addWidget(view := GridView(grid(3)))
    view.show()
    view.cells.typed.connect((entries := []).extend)
    view.setCurrentIndex(view.cells.index(1, 0))
    QTest.keyClicks(view, "4")
    QTest.keyClicks(editor := view.findChild(QLineEdit), "5")
    return view, editor, entries


def test_typing_goes_on_when_the_result_of_an_earlier_entry_arrives(typing, qapp):
    view, editor, entries = typing
    view.show_grid(grid(3))
    QTest.keyClicks(editor, "7")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    qapp.processEvents()
    assert entries == [Entry(1, 0, "457")] and view.currentIndex().row() == 2


def test_an_entry_counts_even_if_the_table_changes_right_after_enter(typing, qapp):
    view, editor, entries = typing
    QTest.keyClick(editor, Qt.Key.Key_Return)
    view.show_grid(grid(4))
    qapp.processEvents()
    assert entries == [Entry(1, 0, "45")]
