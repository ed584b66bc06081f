"""Saving, reopening, and never losing work."""

import errno
import os
import subprocess
import sys

import pytest

import nnstudio


def press(name):
    return lambda box: box.button(getattr(box.StandardButton, name)).click()


def save(robot, path, action="save"):
    robot.expect_dialog(robot.file_named(path))
    robot.window.menus.actions[action].trigger()
    robot.settle()


def test_a_saved_project_reopens_from_the_recent_list(trained, launch, tmp_path):
    verdict = trained.page.verdict.text()
    save(trained, tmp_path / "first try")
    assert not trained.window.isWindowModified() and trained.window.close()
    again = launch()
    again.click("first try")
    again.settle()
    assert again.page.verdict.text() == verdict


def test_closing_with_unsaved_work_can_be_cancelled_or_saved(trained, tmp_path):
    trained.expect_dialog(press("Cancel"))
    assert not trained.window.close()
    trained.expect_dialog(press("Save"), trained.file_named(tmp_path / "kept.nnstudio"))
    assert trained.window.close()
    assert nnstudio.load(tmp_path / "kept.nnstudio").scores


def test_a_failed_save_keeps_the_window_open(trained, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    trained.expect_dialog(press("Save"), trained.file_named(tmp_path / "kept.nnstudio"))
    assert not trained.window.close()
    assert "disk is full" in trained.window.banner.text()


@pytest.mark.parametrize(("name", "words"), [("empty.csv", "empty"), ("broken.nnstudio", "damaged")])
def test_a_bad_file_leaves_the_open_work_alone(trained, tmp_path, name, words):
    project = trained.window.space.document.project
    (tmp_path / name).touch()
    trained.drop(tmp_path / name)
    trained.settle()
    assert words in trained.window.banner.text() and trained.window.space.document.project is project


def test_a_copy_without_data_opens_and_predicts(trained, launch, tmp_path):
    save(trained, tmp_path / "model.nnstudio", "save_copy")
    again = launch()
    again.drop(tmp_path / "model.nnstudio")
    again.settle()
    assert again.page.verdict.text() == trained.page.verdict.text() and not again.window.train.isEnabled()
    again.go("use")
    again.drop(tmp_path / "data.csv")
    again.settle()
    assert len(again.page.batch.predictions) == 400


CRASH = """
import os
from nnstudio.gui.application import open_window, start_application
from nnstudio.gui.robot import Robot
from nnstudio.core.folders import home
start_application()
robot = Robot(open_window())
robot.window.training.try_example("general")
robot.wait(lambda: robot.window.space.document.run and list(home().glob("autosave/*/work.nnstudio")))
robot.window.autosave.save()
robot.settle()
os._exit(9)
"""


def test_work_is_recovered_after_a_crash(launch, tmp_path):
    assert subprocess.run([sys.executable, "-c", CRASH]).returncode == 9
    robot = launch()
    assert "Concrete strength" in robot.page.recovery.text()
    robot.click("Recover it")
    robot.settle()
    assert "better than" in robot.page.verdict.text() and robot.window.isWindowModified()
    save(robot, tmp_path / "recovered.nnstudio")
    robot.window.close()
    assert not launch().page.recovery.isVisible()


def test_a_living_windows_autosave_is_not_offered_to_another(trained, launch, tmp_path):
    trained.wait(lambda: list((tmp_path / "home").glob("autosave/*/work.nnstudio")))
    assert not launch().page.recovery.isVisible()
