"""Training several models on the same splits."""

from nnstudio.core import engine
from nnstudio.core.domains import domain_of
from nnstudio.core.layout import spelled
from nnstudio.core.outlook import look_ahead
from nnstudio.core.plan import make_plan
from nnstudio.core.recipe import Recipe, Tuning
from nnstudio.core.registry import registry
from nnstudio.core.run import RunRecord
from nnstudio.core.settings import preset_title, with_defaults, with_preset
from nnstudio.core.splits import make_splits
from nnstudio.core.table import Table
from nnstudio.sdk import Cancelled, Context, Stopped, Text, UserError
from nnstudio.sdk.model import Learner

LONGEST_SECONDS = 60


def compare_all(table: Table, recipe: Recipe, ctx: Context) -> tuple[list[RunRecord], list[str]]:
    """Each model at its defaults, and why any was left out. After Stop, the runs that were finished."""
    recipe = spelled(recipe, table).changed(tuning=Tuning())
    plan = make_plan(table, recipe)
    if plan.task != "clustering":
        make_splits(plan, recipe)  # a fault here is the table's, not that of each model in turn
    models = [cls for cls in offered_models(recipe, table) if not cls.wrong_task(plan.task)]
    return _train_each(table, [recipe.changed(model=cls.id, task=plan.task) for cls in models], recipe.model.id, ctx)


def compare_presets(table: Table, recipe: Recipe, ctx: Context) -> tuple[list[RunRecord], list[str]]:
    """The domain's recommended set-up, and the classic ones that it names."""
    domain, recipe = domain_of(recipe), spelled(recipe, table)
    if domain is None or not domain.comparison:
        raise UserError(Text("There are no classic set-ups to compare here. Choose a domain that has them."))
    recommended = with_defaults(recipe).changed(validation=recipe.validation)
    make_splits(make_plan(table, recommended), recommended)
    return _train_each(table, [recommended, *(with_preset(recipe, id) for id in domain.comparison)], None, ctx)


def offered_models(recipe: Recipe, table: Table | None) -> list[type[Learner]]:
    media = table.media if table else ()
    return [cls for cls in registry().of_kind("model") if cls.offered and cls.serves(recipe.domain_id, media)]


def _train_each(
    table: Table, recipes: list[Recipe], patient_with: str | None, ctx: Context
) -> tuple[list[RunRecord], list[str]]:
    """Slow models are left out, except the one that is named. If none is named, all are waited for."""
    runs: list[RunRecord] = []
    notes: list[str] = []
    for index, own in enumerate(recipes):
        title = preset_title(own) or registry().title(own.model)
        stage = Text("{model} ({number} of {count})", model=title, number=index + 1, count=len(recipes))
        try:
            outlook = look_ahead(table, own, ctx.silent())
            if outlook.obstacle:
                raise UserError(outlook.obstacle)
            if patient_with not in (None, own.model.id) and (outlook.seconds or 0) > LONGEST_SECONDS:
                raise UserError(Text("It would take over a minute; you can train it by itself."))
            run = engine.train(table, own, ctx.part(index, len(recipes), stage))
            ctx.check()  # a stopped run has other test rows than the rest
            runs.append(run)
        except UserError as error:
            notes.append(Text("{model} was left out. {reason}", model=title, reason=error.message))
        except (Stopped, Cancelled):
            if ctx.control.cancel or not runs:
                raise Cancelled from None
            break
    if not runs:
        raise UserError(notes[0] if notes else Text("No installed model suits this task."))
    return runs, notes
