"""What is on the screen can be read, and told apart."""

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

from nnstudio.core.option_words import step_title
from nnstudio.core.registry import registry
from nnstudio.gui.forms import OptionsForm
from nnstudio.render.axes import NumberAxis
from nnstudio.render.elided import TwoLines
from nnstudio.render.views import FiguresView
from nnstudio.render.widgets import Roomy
from nnstudio.sdk import Figure, Figures, StepChoice


@pytest.mark.parametrize("name", ["Average error of the crest", "default_payment_next_month"])
def test_a_long_title_takes_a_second_line_and_loses_nothing(qapp, name):
    title = TwoLines()
    title.setText(name)
    width = title.fontMetrics().horizontalAdvance(name)
    assert title.lines(width + 8) == [name]
    first, second = title.lines(3 * width // 4)
    assert first + second == name


def test_a_short_axis_has_three_numbers(qapp):
    for low, span in np.random.default_rng(0).uniform((-500, 1), (100, 900), (200, 2)):
        assert len(NumberAxis("left").tickValues(low, low + span, 120)[0][1]) >= 3


def test_epochs_are_not_cut_in_halves(qapp):
    axis = NumberAxis("bottom")
    axis.whole = True
    assert axis.tickValues(-0.1, 2.1, 800)[0][1] == [0, 1, 2]


def test_steps_of_one_kind_say_how_they_differ():
    settings = {"bands": 24, "log": False}, {"envelope": True, "log": False}
    steps = [*(StepChoice(id="spectrum-bands", options=each) for each in settings), StepChoice(id="fill")]
    titles = ["Power spectrum bands (Frequency bands: 24)", "Power spectrum bands (Of the envelope)", "Fill blanks"]
    assert [step_title(step, steps) for step in steps] == titles


def test_a_models_usual_trainer_comes_back_with_that_models_settings(robot):
    form = OptionsForm()
    form.show_options(registry().find("model", "cnn").Options, {"trainer": "sgdm"})
    robot.pick(form.fields["trainer",], "Adam")
    assert form.values["trainer"]["options"]["batch_size"] == 32


def test_the_key_figures_fold_away_to_give_the_tabs_room(trained):
    before = trained.page.tabs.height()
    trained.click("Enlarge")
    trained.wait(lambda: trained.page.tabs.height() > before + 80, 5)
    trained.click("Key figures")
    trained.wait(lambda: trained.page.tabs.height() == before, 5)


def test_a_narrow_tile_has_room_for_both_lines_of_its_title(qtbot):
    tiles = FiguresView(Figures((Figure("Average error of the crest pendulum", "1.2", ""),) * 3))
    qtbot.addWidget(tiles)
    tiles.resize(480, tiles.heightForWidth(480))
    tiles.show()
    title = tiles.findChild(TwoLines)
    assert len(title.lines(title.width())) == 2
    assert title.height() >= 2 * title.fontMetrics().height()


@pytest.mark.parametrize(
    ("language", "written", "shown"),
    [
        ("en", "12,345,678", "12.35M"),
        ("zh_CN", "-123,456 至 234,567,890", "-12.35万 至 2.346亿"),
        ("zh_CN", "12,345", "12,345"),
        ("zh_CN", "1,234,561 至 1,234,569", "1,234,561 至 1,234,569"),
    ],
)
def test_figures_count_large_numbers_as_the_language_does(qapp, monkeypatch, language, written, shown):
    monkeypatch.setattr("nnstudio.sdk.text._language", language)
    view = FiguresView(Figures((Figure("Load", written, ""),)))
    assert [written in each.toolTip() for each in view.findChildren(QLabel) if each.text() == shown] == [True]


def test_no_page_scrolls_sideways_on_a_small_screen_at_150_percent(trained):
    trained.go("data")
    trained.click("Kind of job")
    trained.window.resize(910, 480)
    for page in ("data", "model", "training", "results", "use"):
        trained.go(page)
        trained.pause(20)
        assert trained.page.findChild(Roomy).horizontalScrollBar().maximum() == 0, page
