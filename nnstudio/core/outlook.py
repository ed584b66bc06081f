"""What training would do, worked out beforehand for the Data and Model pages."""

from dataclasses import dataclass, field, replace

import numpy as np
from pandas import DataFrame

from nnstudio.core.domain_roles import with_found_roles
from nnstudio.core.forecasting.panels import forecaster_for
from nnstudio.core.lookback import lookbacks
from nnstudio.core.pipeline import fit_steps, planned_shape, some_rows
from nnstudio.core.plan import make_plan, plan_of
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import blame, registry
from nnstudio.core.roles import Role, column_roles
from nnstudio.core.run import Timeline
from nnstudio.core.splits import describe, make_splits
from nnstudio.core.table import Table
from nnstudio.core.tuning import check_tunable
from nnstudio.sdk import Array, Context, Diagram, Model, Task, UserError, View
from nnstudio.sdk.threads import own_threads

STRIP_CELLS = 60


@dataclass(eq=False)
class Outlook:
    """Filled in as far as it could be; `obstacle` says why no further."""

    roles: dict[str, Role]
    obstacle: str = ""
    task: Task | None = None
    leaks: dict[str, str] = field(default_factory=dict)
    tidying: tuple[str, ...] = ()  # what the domain did to the table
    warnings: tuple[str, ...] = ()
    horizon: int | None = None
    timeline: Timeline | None = None
    tested: str = ""
    strips: Array | None = None  # (splits, some of the rows): 0 unused, 1 trains, 2 is scored
    unsuitable: dict[str, str] = field(default_factory=dict)  # why, by the id of each model that is for another task
    diagram: Diagram | None = None
    seconds: float | None = None


def look_ahead(table: Table, recipe: Recipe, ctx: Context) -> Outlook:
    recipe = with_found_roles(recipe, table.frame)
    outlook = Outlook(column_roles(table, recipe))
    try:
        with own_threads():  # this also loads SciPy, so that the first Train does not wait for it
            _fill(outlook, table, recipe, ctx)
    except UserError as error:
        outlook.obstacle = error.message
    return outlook


def _fill(outlook: Outlook, table: Table, recipe: Recipe, ctx: Context) -> None:
    if not recipe.has_goal:
        return
    ctx.check()
    plan = make_plan(table, recipe)
    outlook.task, outlook.leaks, outlook.roles = plan.task, plan.leaks, plan.layout.roles
    outlook.tidying, outlook.warnings = plan.layout.tidied.notes, plan.warnings
    outlook.horizon, outlook.timeline = plan.setup.horizon, plan.timeline
    ctx = replace(ctx, setup=plan.setup)
    ctx.check()
    splits = [] if plan.task == "clustering" else make_splits(plan, recipe)
    if splits:
        shown = np.linspace(0, len(plan.rows) - 1, min(STRIP_CELLS, len(plan.rows))).astype(int)
        outlook.strips = np.array([np.isin(shown, each.train) + 2 * np.isin(shown, each.test) for each in splits[:10]])
        outlook.tested = describe([split.test for split in splits], plan, recipe)
    shape = planned_shape(plan, recipe.steps, ctx)
    for cls in registry().of_kind(Model.kind):
        if reason := cls.wrong_task(shape.task):
            outlook.unsuitable[cls.id] = reason
    model = ctx.create(forecaster_for(recipe) if plan.lattice else recipe.model)
    with blame(model):
        if reason := model.refusal(shape, ctx):
            raise UserError(reason)
        outlook.diagram = model.diagram(shape, None)
        seconds = model.seconds(shape, ctx)
    fits = sum(len(split.train) for split in splits) / shape.rows + (recipe.validation.refit or not splits)
    outlook.seconds = None if seconds is None else seconds * fits
    if (tuning := recipe.tuning).search:
        check_tunable(recipe.model, plan.task)
        if outlook.seconds is not None:
            outlook.seconds += min(outlook.seconds * tuning.trials * (tuning.folds - 1), tuning.seconds or np.inf)


def preview_step(
    table: Table, recipe: Recipe, field: str, index: int, ctx: Context
) -> tuple[DataFrame, DataFrame, list[View]]:
    """The columns before and after one of the recipe's `steps` or `target_steps`, and what that step found."""
    plan, steps = make_plan(table, recipe), getattr(recipe, field)
    inputs, answers, ctx = some_rows(plan, replace(ctx, setup=plan.setup))
    if lookbacks(steps[index : index + 1]):
        plans = (plan_of(plan.layout, recipe.changed(steps=steps[:count])) for count in (index, index + 1))
        before, after = (some_rows(each, ctx)[0] for each in plans)
        return before, after, []
    before = fit_steps(steps[:index], inputs if field == "steps" else answers, answers, ctx)[1]
    (fitted,), after = fit_steps(steps[index : index + 1], before, answers, ctx)
    step = ctx.create(fitted.choice)
    with blame(step):
        return before, after, step.views(fitted.state)
