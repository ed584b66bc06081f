"""The checks for what works on whole runs: analyses, exporters and domains."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from pandas import DataFrame, date_range

from nnstudio.core import engine
from nnstudio.core.comparison import compare
from nnstudio.core.examples import example_project
from nnstudio.core.forecasting.panels import prepare_series
from nnstudio.core.pipeline import prepare
from nnstudio.core.plan import Plan, make_plan
from nnstudio.core.project import Project
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context, registry
from nnstudio.core.settings import with_preset, with_settings
from nnstudio.core.study import RunStudy
from nnstudio.sdk import Context, Task, View
from nnstudio.testing.comparing import require, saved
from nnstudio.testing.problems import easy_problem


def shows(plugin: Any) -> None:
    analysis = registry().make(plugin, {})
    projects = [project for project in _projects(plugin, plugin.tasks) if analysis.applies(_study(project))]
    for project in projects:
        before, views = saved(project), analysis.views(_study(project))
        require(saved(project) == before, "It changed the run that it was given. Work on a copy.")
        require(views and all(isinstance(view, View) for view in views), "Return a list of the SDK's views.")
        require(
            saved(analysis.views(_study(project))) == saved(views),
            "Its views differ from one call to the next. Use study.ctx.rng().",
        )
        require(
            set(analysis.choices(_study(project))) <= set(plugin.Options.model_fields),
            "choices must use the names of its options as keys.",
        )
    require(projects, "It applies to no ordinary run. Check its tasks and applies, or set its domains.")


def exports(plugin: Any) -> None:
    exporter = registry().make(plugin, {})
    studies = map(_study, _projects(plugin, ("regression", "classification", "forecasting")))
    study = next((each for each in studies if not exporter.refusal(each)), None)
    require(study, "It refuses every ordinary run. Check refusal, or set its domains.")
    with TemporaryDirectory() as folder:
        exporter.export(study, path := Path(folder, "file"))
        require(path.is_file() and path.stat().st_size, "Write to exactly the path that is given.")


def has_example(plugin: Any) -> None:
    example = plugin().example()
    require(
        saved(example.table) == saved(plugin().example().table),
        "Its example differs from one call to the next. Seed it.",
    )
    project = trained_example(plugin.id)
    assert project.table
    require(
        saved(project.table.frame) == saved(from_frame(example.table).frame), "tidy changed its table. Work on a copy."
    )
    compare(project.runs)
    study = _study(project)
    rows = study.forecast(future=study.future_from(from_frame(example.new_rows))) if study.clock else None
    require(
        len(study.predict(example.new_rows) if rows is None else rows),
        "The example has no new rows. Give it a few, without the targets.",
    )
    for preset in (*plugin.presets, *plugin.yardsticks):
        make_plan(project.table, with_settings(project.recipe, preset.settings))
    for id in plugin.comparison:
        with_preset(project.recipe, id)


def homes(plugin: Any) -> tuple[str, ...]:
    """The domains on whose examples a plugin is checked, if ordinary rows will not do."""
    domains = registry().of_kind("domain") if plugin.needs else []
    return plugin.domains or tuple(cls.id for cls in domains if cls.default_for == plugin.needs)


def trained_example(domain: str) -> Project:
    return _trained(registry().find("domain", domain))


def example_plan(domain: str) -> Plan:
    return _planned(registry().find("domain", domain))


@cache
def _trained(domain: Any) -> Project:
    project = example_project(domain.id)[0]
    assert project.table
    return project.with_run(engine.train(project.table, project.recipe, new_context()))


@cache
def _planned(domain: Any) -> Plan:
    project = example_project(domain.id)[0]
    assert project.table
    return make_plan(project.table, project.recipe)


def context_for(plugin: Any) -> Context:
    return new_context(setup=example_plan(homes(plugin)[0]).setup) if homes(plugin) else new_context()


def example_data(domain: str) -> Any:
    """The Dataset or Panel that a model meets in a domain's example."""
    plan = example_plan(domain)
    rows, ctx = np.arange(len(plan.rows)), new_context(setup=plan.setup)
    return (prepare_series if plan.lattice else prepare)(plan, rows, plan.layout.recipe, ctx).data


def _projects(plugin: Any, tasks: tuple[Task, ...]) -> list[Project]:
    return [*map(trained_example, homes(plugin))] or [*map(_ordinary, tasks)]


def _study(project: Project) -> RunStudy:
    return RunStudy(project, project.runs[0], new_context())


@cache
def _ordinary(task: Task) -> Project:
    data = easy_problem("regression" if task == "forecasting" else task, 2)
    frame, recipe = DataFrame(data.X, columns=list(data.inputs)), Recipe()
    if task != "clustering":
        frame["y"] = data.Y[:, 0]
        settings = {"model": "bp", "model.epochs": 5, "tuning.search": "random", "tuning.trials": 2}
        recipe = with_settings(Recipe(targets=("y",)), settings)
    project = Project(None, recipe)
    if task == "forecasting":
        frame["day"] = date_range("2024-01-01", periods=len(frame))
        project = Project(
            None,
            with_settings(recipe.changed(horizon=3), {"steps": ["holidays", "calendar", "fill", "encode", "scale"]}),
            attached={"future": from_frame(frame[-3:].drop(columns="y"))},
        )
        frame = frame[:-3]
    table = from_frame(frame)
    return replace(project, table=table).with_run(engine.train(table, project.recipe, new_context()))
