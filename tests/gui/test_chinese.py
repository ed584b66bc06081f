import re
from dataclasses import fields, is_dataclass

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QMessageBox, QTableView, QTabWidget, QWidget

from nnstudio.core.language import remembered
from nnstudio.core.registry import new_context
from nnstudio.core.report import report_of
from nnstudio.core.study import RunStudy
from nnstudio.gui.help import Help
from nnstudio.gui.navigation import PAGES
from nnstudio.sdk import Text
from nnstudio.sdk.text import set_language, translate

NOT_SHOWN = {"id", "style", "look", "level", "grid", "option"}  # fields of views
FIXED = {"predicted", "lower", "upper", "probability", "flags", "score", "grade", "decision", "Language", "English"}


def texts_of_views(node):
    if isinstance(node, str):
        yield translate(node)
    elif isinstance(node, list | tuple):
        for each in node:
            yield from texts_of_views(each)
    elif is_dataclass(node):
        yield from texts_of_views([getattr(node, f.name) for f in fields(node) if f.name not in NOT_SHOWN])


def texts_of_widgets(window):
    for each in (*window.findChildren(QWidget), *window.findChildren(QAction)):
        for name in ("text", "title", "toolTip", "placeholderText", "accessibleName", "suffix"):
            if isinstance(text := each.property(name), str):
                yield re.sub(r"</?div>|&\w+;", " ", text)
        if isinstance(each, QComboBox):
            yield from map(each.itemText, range(each.count()))
        if isinstance(each, QTabWidget):
            yield from map(each.tabText, range(each.count()))
        if isinstance(each, QTableView) and (cells := each.model()):
            for column in range(cells.columnCount()):
                yield str(cells.headerData(column, Qt.Orientation.Horizontal) or "")
                yield from (str(cells.data(cells.index(row, column)) or "") for row in range(min(3, cells.rowCount())))
        yield from texts_of_views(getattr(each, "views", ()))


def walk(robot):
    """Every text on every tab of every page, and in the report."""
    for page in PAGES:
        robot.go(page)
        for tabs in robot.page.findChildren(QTabWidget):
            for index in range(tabs.count()):
                tabs.setCurrentIndex(index)
                robot.settle()
        robot.window.show_help()
    yield from texts_of_widgets(robot.window)
    project = robot.window.space.document.project
    yield from texts_of_views(
        report_of(RunStudy(project, project.run, new_context()), "").sections[:-1]
    )  # it lists ids


def english_in(text):
    """Two English words in a row, or one that is the whole text."""
    found = re.findall(r"[A-Za-z][a-z]+ [a-z]{2,}|^[A-Za-z][a-z]{2,}$", text)
    return [words for words in found if words not in FIXED]


def test_no_english_is_left_in_a_project_that_was_trained_before_the_switch(robot):
    set_language("zh_CN")
    robot.window.training.try_example("general")
    robot.wait(lambda: robot.window.space.training.job or robot.window.space.document.run)
    set_language("en")
    robot.settle()
    robot.window.menus.languages["zh_CN"].trigger()
    robot.settle()
    texts = set(walk(robot))
    assert len(texts) > 300
    assert translate(Text("Strength (MPa)")) in texts
    names = {
        "Auto",
        "Python",
        "Word",
        "Excel",
        "Adam",
        "Export",
    }  # the last is in pyqtgraph's unused menu
    assert {text for text in texts if set(english_in(text)) - names} == set()


def test_switching_keeps_the_work_and_is_remembered(opened):
    window, document = opened.window, opened.window.space.document
    opened.click("Train")
    window.menus.languages["zh_CN"].trigger()
    opened.settle()
    assert document.run
    assert window.page_name == "results"
    assert window.navigation.steps["data"].text().strip() == "数据"
    assert remembered() == "zh_CN"
    box = QMessageBox(QMessageBox.Icon.NoIcon, "", "", QMessageBox.StandardButton.Cancel, window)
    assert "取消" in box.buttons()[0].text()

    window.menus.languages["en"].trigger()
    opened.settle()
    assert window.menus.actions["undo"].text() == "&Undo training"
    QTest.keyClick(window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert document.run is None
    assert document.recipe.targets == ("y",)


@pytest.mark.parametrize(
    ("language", "start", "model"), [("en", "Blank sheet", "Hidden layer"), ("zh_CN", "神经网络", "隐含层")]
)
def test_help_follows_the_page(robot, language, start, model):
    robot.window.menus.languages[language].trigger()
    robot.settle()
    QTest.keyClick(robot.window, Qt.Key.Key_F1)
    shown = robot.window.findChild(Help).text
    assert start in shown.toPlainText()
    robot.go("model")
    assert model in shown.toPlainText()
