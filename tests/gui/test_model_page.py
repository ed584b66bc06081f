import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from nnstudio.core.compare_all import offered_models
from nnstudio.core.registry import registry
from nnstudio.render.table import FrameView
from nnstudio.render.views import ViewCard
from nnstudio.sdk import Tree


def choose(robot, id):
    robot.go("model")
    robot.pick(robot.page.picker, registry().find("model", id).title)
    robot.settle()


def open_tab(robot, id):
    tabs = robot.page.tabs
    tabs.setCurrentIndex(next(at for at in range(tabs.count()) if tabs.widget(at).analysis.id == id))
    robot.settle()
    return tabs.currentWidget()


def test_every_models_form_and_every_steps_form_opens(opened):
    for cls in offered_models(opened.window.space.document.recipe, opened.window.space.document.table):
        choose(opened, cls.id)
        assert {key[0] for key in opened.page.form.fields} == set(cls.Options.model_fields)
    general = [cls for cls in registry().of_kind("preprocessor") if not cls.domains and not cls.needs]
    for index in range(len(general)):
        opened.page.steps.add.menu().actions()[index].trigger()
    assert len(opened.window.space.document.recipe.steps) == 4 + len(general)


def test_a_preset_sets_the_whole_page_and_reset_undoes_it(opened):
    choose(opened, "bp")
    before = opened.window.space.document.recipe
    opened.click("MATLAB classic")
    opened.settle()
    assert opened.page.validation.values["test_share"] == 0.15
    opened.click("Reset all to defaults")
    assert opened.window.space.document.recipe == before


def test_a_search_draws_its_trials_live_and_keeps_them(opened):
    choose(opened, "elm")
    opened.pick(opened.page.tuning.fields["search",], registry().find("search", "random").title)
    opened.type(opened.page.tuning.fields["trials",], "100000")
    opened.click("Train")
    opened.wait(lambda: opened.page.errors.view.title == "Search")
    opened.click(opened.page.stop)
    opened.settle()
    assert len(open_tab(opened, "search").views) == 2


def test_compare_all_ends_in_a_leaderboard(opened, monkeypatch):
    few = {
        key: cls for key, cls in registry()._classes.items() if key[0] != "model" or key[1] in ("ridge", "auto", "cart")
    }
    monkeypatch.setattr(registry(), "_classes", few)
    opened.go("model")
    opened.click("Compare all")
    opened.settle()
    board = opened.window.findChild(QDialog).findChild(ViewCard).view
    assert [row[1] for row in board.rows][::2] == ["Auto", "Linear regression"]
    opened.window.findChild(QDialog).close()
    assert opened.window.space.document.run.title == "Auto"


def test_a_tree_is_drawn(opened):
    choose(opened, "cart")
    opened.click("Train")
    opened.settle()
    (card,) = [card for card in open_tab(opened, "model").findChildren(ViewCard) if isinstance(card.view, Tree)]
    assert card.view.root.children and not card.grab().isNull()


def test_a_step_is_previewed_on_the_ticked_columns(opened, numbers):
    opened.go("model")
    steps = opened.page.steps
    next(
        action for action in steps.add.menu().actions() if action.text() == registry().find("preprocessor", "log").title
    ).trigger()
    steps.form.fields["columns",].item(1).setCheckState(Qt.CheckState.Checked)
    opened.click(steps.preview)
    opened.settle()
    shown = {view.accessibleName(): view.source.frame for view in opened.window.findChildren(FrameView)}
    before, after = shown["Before"], shown["After"]
    assert after.a.equals(before.a) and after.b.max() < 10 < before.b.max()
    opened.window.findChild(QDialog).close()


def test_clustering_from_table_to_labelled_rows(robot, tmp_path):
    cloud = np.repeat([0, 1], [60, 40])
    pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)) + 20 * cloud[:, None], columns=["a", "b"]).to_csv(
        tmp_path / "d.csv", index=False
    )
    robot.drop(tmp_path / "d.csv")
    robot.settle()
    robot.pick(robot.page.target.target, "Nothing: find groups")
    robot.click("Train")
    robot.settle()
    assert "2 clearly separate" in robot.page.verdict.text() and open_tab(robot, "clusters").views
    robot.go("use")
    robot.click("Use the open table")
    robot.settle()
    assert robot.page.batch.predictions.cluster.tolist() == (cloud + 1).tolist()
