"""The public verbs. See docs/python.md."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from pandas import DataFrame

from nnstudio.api.run import Run
from nnstudio.api.tables import FilePath, Rows, Settings, choices_of, table_of, with_labels
from nnstudio.core import analysing, engine
from nnstudio.core.compare_all import compare_all, compare_presets
from nnstudio.core.project import Project
from nnstudio.core.project_file import open_trained
from nnstudio.core.reading.starting import first_reading
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context, registry
from nnstudio.core.settings import start_recipe, with_preset, with_settings
from nnstudio.sdk import Text, UserError
from nnstudio.sdk.context import Progress
from nnstudio.sdk.options import AnalysisChoice

__all__ = ["Run", "UserError", "load", "read", "train"]

Names = str | Sequence[str]


def read(path: FilePath, **reading: Any) -> DataFrame:
    """A file's table, as training would understand it. The keywords are those of docs/data-files.md."""
    return table_of(path, choices_of(path, reading)).frame


def train(
    table: Rows,
    *,
    target: Names = (),
    task: str | None = None,
    time: str | None = None,
    series: Names = (),
    horizon: int | None = None,
    roles: Mapping[str, Names] | None = None,
    ignore: Names = (),
    include: Names = (),
    domain: str | None = None,
    model: str | None = None,
    preset: str | None = None,
    options: Settings | None = None,
    seed: int = 0,
    progress: Callable[[Progress], None] = lambda progress: None,
    **reading: Any,
) -> Run:
    """Train a model to predict the `target` columns from the others or, with no target, to find groups of rows.

    `options` takes the keys of `--set`. `model="all"` trains every suitable model and gives the best, and
    `preset="all"` does so with a domain's recommended and classic set-ups.
    """
    given: dict[str, Any] = {
        "targets": _names(target),
        "task": task,
        "ignore": _names(ignore),
        "include": _names(include),
    }
    given |= {"time": None if time is None else str(time), "series": _names(series)}
    given |= {"roles": {role: _names(names) for role, names in (roles or {}).items()}, "model": model}
    given = {key: value for key, value in given.items() if value and (key, value) != ("model", "all")}
    choices, labels = choices_of(table, reading), tuple(_names(series) or _names((options or {}).get("series")))
    named = [*_names(target), *_names(ignore), *_names(include), *labels, *chain(*given.get("roles", {}).values())]
    choices = choices.changed(keep=[*choices.keep, *named]) if domain or choices.gathers else choices
    rows, domain = first_reading(lambda chosen: with_labels(table, chosen, labels), choices, domain)
    recipe = with_settings(
        start_recipe(domain), given | {"seed": seed} | ({} if horizon is None else {"horizon": horizon})
    )
    # What is not the recipe's belongs to an analysis, such as a cut-off or a design limit.
    later = {
        key: value
        for key, value in (options or {}).items()
        if (head := key.partition(".")[0]) not in Recipe.model_fields and registry().has(AnalysisChoice(id=head))
    }
    recipe = with_preset(recipe, preset) if preset and preset != "all" else recipe
    recipe = with_settings(recipe, {key: value for key, value in (options or {}).items() if key not in later})
    if recipe.validation.column and not recipe.split_column:
        raise UserError(Text("“validation.column” needs “validation.method” to be “column” or “groups”. Set that too."))
    project = analysing.with_analysis_options(Project(rows, recipe), later)
    assert project.table
    several = compare_all if model == "all" else compare_presets if preset == "all" else None
    ctx = new_context(listener=progress)
    runs, notes = several(project.table, recipe, ctx) if several else ([engine.train(project.table, recipe, ctx)], [])
    project = replace(project, recipe=runs[0].recipe).with_runs(runs)
    assert project.run
    return Run(project, replace(project.run, notes=(*project.run.notes, *notes)))


def load(path: FilePath) -> Run:
    """The run that was chosen when the project was saved."""
    return Run(*open_trained(Path(path)))


def _names(names: Any) -> list[str]:
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return [] if names is None else [str(name) for name in (names if several else [names])]
