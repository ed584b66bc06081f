"""Crashes, rival writers and careless clicking lose nothing."""

import gc
import os
import subprocess
import sys
import time
import weakref
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from nnstudio.core import project_file
from nnstudio.core.atomic import replacing
from nnstudio.core.project_file import open_project, save_project
from nnstudio.core.registry import new_context
from nnstudio.gui.forms import ask_text
from nnstudio.render.board import Board
from nnstudio.render.table import FrameView
from nnstudio.render.views import ViewCard
from nnstudio.sdk import Plot, Series, UserError

STRESS = Path(__file__).parents[2] / "benchmarks" / "stress"


def answer(name, asked):
    return lambda box: (asked.append(box.text()), box.button(getattr(box.StandardButton, name)).click())


def with_seed(project, seed):
    return replace(project, recipe=project.recipe.changed(seed=seed))


def edit(robot, seed):
    document = robot.window.space.document
    document.change("", with_seed(document.project, seed))


def write_elsewhere(path, seed):
    """As the command line or another window would, on a disk whose times are too coarse to show it."""
    before = path.stat()
    save_project(with_seed(open_project(path), seed), path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def crash(robot):
    """Leaves the autosave, and a lock whose process id now belongs to another NN Studio."""
    autosave = robot.window.autosave
    autosave.save()
    robot.settle()
    lock = Path(autosave._lock.fileName())
    content = lock.read_bytes()
    autosave._lock.unlock()
    lock.write_bytes(content)
    autosave._timer.stop()


@pytest.fixture
def saved(opened, tmp_path):
    opened.expect_dialog(opened.file_named(tmp_path / "work.nnstudio"))
    opened.window.files.save()
    opened.settle()
    return tmp_path / "work.nnstudio"


@pytest.mark.parametrize("how", ["save", "save_as"])
def test_a_file_changed_elsewhere_is_not_replaced_silently(opened, saved, how):
    write_elsewhere(saved, 7)
    edit(opened, 8)
    asked = []
    first = [opened.file_named(saved), answer("Yes", [])] * (how == "save_as")
    opened.expect_dialog(*first, answer("No", asked), lambda dialog: dialog.reject())
    opened.window.menus.actions[how].trigger()
    opened.settle()
    assert "another window" in asked[0] and open_project(saved).recipe.seed == 7


def test_closing_notices_that_the_saved_work_was_overwritten(opened, saved):
    write_elsewhere(saved, 7)
    opened.expect_dialog(answer("Save", asked := []), answer("Yes", []))
    opened.window.files.close()
    assert "replaced" in asked[0] and open_project(saved).recipe.seed == 0


def test_a_file_written_elsewhere_during_a_save_stays(opened, saved, monkeypatch):
    write = project_file.write_project

    def overtaken(project, path):
        monkeypatch.setattr(project_file, "write_project", write)
        write_elsewhere(saved, 7)
        write(project, path)

    monkeypatch.setattr(project_file, "write_project", overtaken)
    edit(opened, 8)
    opened.window.files.save()
    opened.settle()
    assert "same time" in opened.window.banner.text() and opened.window.isWindowModified()
    assert open_project(saved).recipe.seed == 7


def test_of_two_writers_at_once_the_loser_is_told(tmp_path):
    with pytest.raises(UserError, match="same time"), replacing(tmp_path / "a.csv") as first:
        first.write_text("first")
        with replacing(tmp_path / "a.csv") as second:
            second.write_text("second")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["second"]


def test_old_half_written_files_are_swept_but_not_those_of_a_living_save(tmp_path):
    old, living = (tmp_path / f".nnstudio-0000000{number}-00.csv" for number in range(2))
    old.touch()
    living.touch()
    os.utime(old, (time.time() - 86400,) * 2)
    with replacing(tmp_path / "a.csv"):
        pass
    assert living.exists() and not old.exists()


def test_opening_the_project_offers_its_recovery_which_does_not_replace_later_work(opened, saved, launch):
    edit(opened, 8)
    crash(opened)
    write_elsewhere(saved, 7)
    again = launch()
    again.drop(saved)
    again.settle()
    assert "saved since" in again.window.banner.text()
    again.click("Recover it")
    again.settle()
    again.expect_dialog(answer("No", asked := []), lambda dialog: dialog.reject())
    again.window.files.save()
    assert again.window.space.document.recipe.seed == 8 and asked and open_project(saved).recipe.seed == 7


def test_a_run_is_autosaved_at_once_and_saving_removes_the_copy_at_once(opened, saved, tmp_path):
    opened.window.autosave._timer.timeout.disconnect()
    opened.go("model")
    opened.pick(opened.page.picker, "BP network")
    opened.click("Train")
    opened.settle()
    (copy,) = tmp_path.glob("home/autosave/*/work.nnstudio")
    assert open_project(copy).run
    opened.window.files.save()
    opened.settle()
    assert not copy.exists()


def test_a_file_that_is_read_meanwhile_does_not_replace_the_project_under_a_dialog(opened, saved, tmp_path):
    space, seen = opened.window.space, []
    project = space.document.project

    def linger(dialog):
        opened.wait(lambda: not space.chores.job or space.chores.job.wait(0))
        opened.pause(80)
        seen.append(space.document.project)
        dialog.reject()

    opened.drop(tmp_path / "data.csv")
    opened.expect_dialog(linger)
    opened.window.files.choose()
    opened.settle()
    assert seen == [project] and space.document.project is not project


def test_a_dialog_outlives_the_widget_that_opened_it(robot, qapp):
    opener = QWidget(robot.window)

    def delete_opener(dialog):
        opener.deleteLater()
        qapp.sendPostedEvents(opener, QEvent.Type.DeferredDelete)
        dialog.accept()

    robot.expect_dialog(delete_opener)
    assert ask_text(opener, "Title", "Question") == ""


def test_a_plot_that_is_replaced_while_its_name_is_typed_is_still_saved(robot, qapp, tmp_path):
    line = Series("line", "y", np.arange(9.0), np.arange(9.0) ** 2)
    card = ViewCard(Plot("Squares", "x", "y", (line,)), None)
    robot.page.layout().addWidget(card)
    card.body.setFixedSize(400, 300)

    def replace_plot(dialog):
        card.deleteLater()
        qapp.sendPostedEvents(card, QEvent.Type.DeferredDelete)
        robot.file_named(tmp_path / "plot.png")(dialog)

    robot.expect_dialog(replace_plot)
    card.save_image()
    pixels = np.asarray(Image.open(tmp_path / "plot.png").convert("RGB"), int)
    assert pixels.shape == (600, 800, 3) and (pixels[:, 600:, 2] - pixels[:, 600:, 0] > 100).any()  # the blue line


def test_a_report_is_dropped_if_a_file_that_was_being_read_replaces_its_project(trained, tmp_path):
    trained.window.files.open(tmp_path / "data.csv")
    trained.expect_dialog(answer("Discard", []))
    trained.click("Report…")
    assert trained.window.space.document.run is None and not trained.window.banner.text()


def test_tabs_let_go_of_a_closed_project(trained, qapp):
    project = weakref.ref(trained.window.space.document.project)
    models = [weakref.ref(view.source) for view in trained.open_tab("scores").findChildren(FrameView)]
    tabs = trained.page.tabs.findChildren(Board)
    trained.window.space.document.open(None)
    trained.wait(lambda: not any(board.widgets for board in tabs))
    trained.settle()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert project() is None and models and not any(model() for model in models)


@pytest.mark.parametrize(("script", "count"), [("walk.py", 120), ("kills.py", 3)])
def test_a_short_walk_and_a_few_kills(script, count):
    if script == "kills.py" and not hasattr(os, "fork"):
        pytest.skip("it forks")
    done = subprocess.run([sys.executable, STRESS / script, str(count)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_plots_use_no_freed_memory():
    """With this seed, a scene that keeps Qt's index of its items crashes."""
    poisoned = os.environ | {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    done = subprocess.run([sys.executable, STRESS / "plots.py", "400", "7"], env=poisoned, capture_output=True)
    assert done.returncode == 0, done.stdout


def test_a_job_waits_for_the_window_to_have_its_turn():
    ctx, turns = new_context(), []
    ctx.control.allow(0)
    ctx.control._allowed.wait = lambda seconds: turns.append(seconds) or ctx.control.allow(60) or True
    ctx.check()
    ctx.check()
    assert len(turns) == 1
