import pytest
from PySide6.QtWidgets import QMessageBox

from nnstudio.core.plugin_folder import plugin_folder, switched_off
from nnstudio.core.plugin_template import new_package
from nnstudio.core.registry import registry
from nnstudio.gui import plugin_manager, plugin_rows
from nnstudio.gui.plugin_manager import PluginManager

SOUND = """
from nnstudio import sdk
class Guess(sdk.Search):
    id, title, version, proposals = "guess", "Guesswork", "3", None
nnstudio_plugins = sdk.hookimpl(lambda: [Guess])
"""


@pytest.fixture
def manager(robot, monkeypatch):
    """Opened after a start with one plugin that loads and one that does not."""
    plugin_folder().mkdir(parents=True)
    (plugin_folder() / "guess.py").write_text(SOUND)
    (plugin_folder() / "needy.py").write_text("import no_such_library" + SOUND)
    started = registry.__wrapped__()
    monkeypatch.setattr(plugin_rows, "registry", lambda: started)
    monkeypatch.setattr(plugin_rows, "changed", set())
    robot.window.menus.actions["plugins"].trigger()
    return robot.window.findChild(PluginManager)


def press(robot, name):
    return lambda dialog: robot.click(name, dialog)


def test_it_opens_on_the_fault_and_shows_what_each_plugin_adds(manager):
    assert "needs the library “no_such_library”" in manager.error.text()
    manager.search.setText("guessw")
    name, state, version, origin, seconds, adds = manager.chosen.cells()
    assert (name, state, version, origin, adds) == ("guess", "Loaded", "3", "Added by you", "Guesswork")
    assert seconds.endswith(" ms") and len(manager.rows) == 1


def test_a_plugin_is_disabled_enabled_and_removed(robot, manager):
    manager.table.selectRow(0)
    robot.click("Disable", manager)
    robot.settle()
    assert switched_off() == {"guess": "user"} and "next starts" in manager.banner.text()
    robot.click("Enable", manager)
    robot.settle()
    assert switched_off() == {} and manager.banner.text() == ""
    robot.expect_dialog(press(robot, "Remove"))
    robot.click("Remove", manager)
    robot.settle()
    assert not (plugin_folder() / "guess.py").exists() and manager.chosen.state == "Removed after a restart"
    manager.search.setText("ridge")
    with pytest.raises(LookupError):
        robot.click("Remove", manager)


def test_it_asks_before_installing_and_offers_a_restart(robot, manager, tmp_path, monkeypatch):
    new_package(tmp_path / "curve", "model")
    for answer in ("Cancel", "Install"):
        assert not (plugin_folder() / "curve").exists()
        manager.install(tmp_path / "curve")

        def decide(dialog, answer=answer):
            assert isinstance(dialog, QMessageBox) and "is program code" in dialog.informativeText()
            assert dialog.defaultButton().text() == "Cancel"
            robot.click(answer, dialog)

        robot.expect_dialog(decide)
        robot.settle()
    assert manager.chosen.cells()[:3] == ["curve", "Loads after a restart", "0.1.0"]
    commands = []
    monkeypatch.setattr(plugin_manager.subprocess, "Popen", lambda command, **_: commands.append(command))
    robot.click("Restart now", manager)
    assert commands[0][-1] == "nnstudio" and not robot.window.isVisible()
