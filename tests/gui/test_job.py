"""The main job, clicked through."""

import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QComboBox, QLabel

import nnstudio
from nnstudio.gui.navigation import PAGES
from nnstudio.render.views import ViewCard
from nnstudio.sdk import Model


def texts(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def train_for_ever(robot):
    robot.go("model")
    robot.pick(robot.page.picker, "BP network")
    form = robot.page.form
    robot.pick(form.fields["trainer",], "Adam")
    robot.click("More options", form)
    robot.type(form.fields["epochs",], "1000000")
    robot.type(form.fields["max_fail",], "0")
    robot.click("Train")
    robot.wait(lambda: robot.page.shown and len(robot.page.shown.history) > 5)


@pytest.mark.parametrize(("file", "target"), [("power/combined_cycle_plant.xlsx", "EP"), ("credit/hmeq.csv", "BAD")])
def test_real_table_gives_results_in_three_actions(robot, real_data, file, target):
    robot.drop(real_data / file)
    robot.settle()
    robot.click_column(target)
    robot.click("Train")
    robot.settle()
    assert robot.window.page_name == "results" and "rows it has not seen" in robot.page.verdict.text()
    assert not robot.page.warnings.isVisible()


def test_window_gives_the_scores_of_the_api(trained, tmp_path):
    assert (
        trained.window.space.document.run.result.scores
        == nnstudio.train(tmp_path / "data.csv", target="y", model="bp").scores
    )


def test_example_gives_results_in_one_click(robot):
    robot.click("Try the example", next(card for cls, card in robot.page.gallery.cards.items() if cls.id == "general"))
    robot.wait(lambda: robot.window.page_name == "results")
    assert "better than" in robot.page.verdict.text() and "simulated" in robot.window.windowTitle()


def test_empty_pages_say_what_to_do(robot):
    for page in list(PAGES)[1:]:
        robot.go(page)
        assert "Open a table" in texts(robot.page)
    assert not robot.window.train.isEnabled() and "Open a table" in robot.window.train.toolTip()


def test_curve_grows_live_and_stop_keeps_the_model(opened):
    train_for_ever(opened)
    drawn = len(opened.page.errors.view.series[0].x)
    opened.wait(lambda: len(opened.page.errors.view.series[0].x) > drawn)
    opened.click(opened.page.stop)
    opened.settle()
    assert opened.window.page_name == "results" and "stopped this run" in opened.page.warnings.text()


def test_cancel_keeps_nothing(opened):
    train_for_ever(opened)
    job = opened.window.space.training.job
    opened.click(opened.page.cancel)
    assert opened.window.train.isEnabled() and job.wait(10)
    opened.pause(100)
    assert opened.window.space.document.run is None


def test_closing_during_training_asks_and_ends_it(opened):
    train_for_ever(opened)
    job = opened.window.space.training.job
    opened.expect_dialog(lambda box: box.button(box.StandardButton.Discard).click())
    assert opened.window.close() and job.wait(10)


def test_a_wrong_option_is_explained_beside_it_and_blocks_training(opened):
    opened.go("model")
    opened.pick(opened.page.picker, "BP network")
    opened.type(opened.page.form.fields["hidden",], "ten")
    assert "whole number" in texts(opened.page.form)
    opened.click("Train")
    assert opened.window.page_name == "model" and "marked in red" in opened.window.banner.text()
    opened.type(opened.page.form.fields["hidden",], "7, 3")
    opened.settle()
    assert [layer.size for layer in opened.page.diagram.diagram.layers[1:]] == [7, 3, 1]


def test_steps_can_be_removed_and_the_trouble_is_shown_before_training(opened):
    opened.go("model")
    opened.page.steps.list.setCurrentRow(2)
    opened.click(opened.page.steps.remove)
    opened.settle()
    assert "“site” holds text" in opened.page.obstacle.text()
    opened.window.menus.actions["undo"].trigger()
    opened.settle()
    assert not opened.page.obstacle.isVisible()


def test_undo_and_redo_cover_targets_and_runs(trained):
    document, actions = trained.window.space.document, trained.window.menus.actions
    run = document.run
    for _ in range(3):
        actions["undo"].trigger()
    assert (document.run, document.recipe.targets) == (None, ())
    for _ in range(3):
        actions["redo"].trigger()
    assert document.run is run


def test_control_click_adds_a_second_target(opened):
    opened.click_column("a", Qt.KeyboardModifier.ControlModifier)
    assert opened.window.space.document.recipe.targets == ("y", "a")


def test_runs_can_be_chosen_and_compared(trained):
    trained.go("model")
    trained.type(trained.page.form.fields["hidden",], "1")
    trained.click("Train")
    trained.settle()
    runs, second = trained.window.runs, trained.page.verdict.text()
    assert ["★" in runs.list.item(at).text() for at in (0, 1)] == [False, True]
    runs.list.setCurrentRow(1)
    assert trained.page.verdict.text() != second
    trained.click("Compare")
    grid = trained.window.findChildren(ViewCard)[-1].view
    assert [row[-1] for row in grid.rows] == ["model.hidden=10", "model.hidden=1"]


def test_a_plot_can_be_copied_and_saved(trained, tmp_path):
    card = trained.page.findChild(ViewCard)
    trained.click("Copy", card)
    assert not QGuiApplication.clipboard().image().isNull()
    for button, name in (("Save image", "p.png"), ("Save image", "p.svg"), ("Save data", "p.xlsx")):
        trained.expect_dialog(trained.file_named(tmp_path / name))
        trained.click(button, card)
    trained.settle()
    assert QImage(tmp_path / "p.png").width() == 2 * card.body.width()
    assert QSvgRenderer(str(tmp_path / "p.svg")).isValid() and "Predicted y" in (tmp_path / "p.svg").read_text()
    assert len(nnstudio.read(tmp_path / "p.xlsx")) == 400


def test_a_renamed_column_opens_the_mapping_dialog(trained, numbers, tmp_path):
    def match(dialog):
        assert not dialog.ok.isEnabled()
        trained.pick(dialog.findChild(QComboBox), "alpha")
        trained.click(dialog.ok)

    numbers.rename(columns={"a": "alpha"}).to_csv(tmp_path / "new.csv", index=False)
    trained.go("use")
    trained.expect_dialog(match)
    trained.drop(tmp_path / "new.csv")
    trained.wait(lambda: trained.page.batch.predictions is not None)
    assert trained.page.batch.predictions.y_predicted.corr(numbers.y) > 0.98


def test_pasted_rows_and_a_typed_case_agree(trained):
    trained.go("use")
    QGuiApplication.clipboard().setText("a\tb\tsite\n0.5\t30\tsouth\n")
    trained.click("Paste rows")
    trained.settle()
    expected = trained.page.batch.predictions.y_predicted[0]
    trained.page.tabs.setCurrentIndex(1)
    case = trained.page.one_case
    trained.type(case.fields["a"], "0.5")
    trained.type(case.fields["b"], "30")
    trained.pick(case.fields["site"], "south")
    trained.settle()
    assert f"{expected:.4g}" in texts(case)
    trained.type(case.fields["b"], "thirty")
    trained.settle()
    assert "needs a number" in case.doubts.text() and f"{expected:.4g}" not in texts(case)


class Crashing(Model):
    id, title = "crashing", "Crashing model"

    def fit(self, data, ctx):
        raise KeyError("oops")

    def predict(self, state, X):
        return X


def test_a_plugin_that_raises_in_fit_gets_a_message_with_details(install, opened):
    install(Crashing)
    opened.go("model")
    opened.pick(opened.page.picker, "Crashing model")
    opened.click("Train")
    opened.settle()
    assert "“Crashing model” failed" in opened.window.banner.text()
    opened.click("Copy details")
    assert "Traceback" in QGuiApplication.clipboard().text()


def test_first_paint_waits_for_no_large_library():
    code = (
        "import sys; from nnstudio.gui.application import *; start_application(); open_window();"
        "print([name for name in ('pandas', 'scipy', 'pyqtgraph') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
