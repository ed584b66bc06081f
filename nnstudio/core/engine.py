"""A table and a recipe in, a run out."""

import hashlib
import sys
import time
from dataclasses import dataclass, replace
from platform import python_version

import numpy as np

from nnstudio import __version__
from nnstudio.core.clustering import CLUSTER, cluster_scores
from nnstudio.core.domains import domain_of
from nnstudio.core.evaluation import Fit, Trial, fit_rows, run_trial
from nnstudio.core.forecasting.backtest import backtest, fit_series
from nnstudio.core.inputs import other_columns, remember
from nnstudio.core.layout import spelled
from nnstudio.core.leaks import in_brief
from nnstudio.core.lookback import lookbacks
from nnstudio.core.plan import Plan, make_plan
from nnstudio.core.project import Project
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import blame, registry
from nnstudio.core.run import Check, RunRecord, Timeline
from nnstudio.core.scoring import score_trials, with_coverage
from nnstudio.core.settings import complete, preset_title
from nnstudio.core.source import ReadChoices
from nnstudio.core.splits import describe, make_splits
from nnstudio.core.stacking import latest
from nnstudio.core.study import RunStudy
from nnstudio.core.table import Table
from nnstudio.core.uncertainty import caveat
from nnstudio.core.yardsticks import Yardsticks
from nnstudio.sdk import Cancelled, Context, Result, Stopped, Text
from nnstudio.sdk.profiles import cluster_profiles
from nnstudio.sdk.threads import own_threads

MOST_CHECKS = 5


@dataclass(frozen=True)
class _Outcome:
    fit: Fit  # the one to deliver
    result: Result
    tested: str
    stopped: bool
    timeline: Timeline | None = None
    checks: tuple[Check, ...] = ()


def train(table: Table, recipe: Recipe, ctx: Context) -> RunRecord:
    """Split, fit, score, then fit on all rows. After Stop it delivers what it has, or is Cancelled if nothing."""
    began = time.perf_counter()
    plan = make_plan(table, complete(spelled(recipe, table)))
    recipe, tidied, domain = plan.layout.recipe, plan.layout.tidied, domain_of(recipe)
    ctx = replace(ctx, seed=(recipe.seed,), setup=plan.setup)
    inputs = remember(table, plan.given)  # now, so that Stop does not wait for it
    with own_threads():
        try:
            outcome = _cluster(plan, recipe, ctx) if plan.task == "clustering" else _learn(plan, recipe, ctx)
        except Stopped:
            raise Cancelled from None
        fit, data, result = outcome.fit, outcome.fit.prepared.data, outcome.result
        with blame(fit.model):
            pictures = {"model": tuple(fit.model.views(fit.state, data)), "search": fit.search, "tidied": tidied.views}
            diagram, keeps_rows = fit.model.diagram(data.shape, fit.state), fit.model.keeps_rows(fit.state)
    result = replace(result, diagram=diagram, pictures=result.pictures | pictures, score=domain.score if domain else "")
    warnings, held = [*plan.warnings, *in_brief(plan.leaks)], result.held_out
    if outcome.stopped:
        warnings.append(Text("You stopped this run early. The scores are those of the model as it was then."))
    elif len(fit.rows) < len(plan.rows):
        inputs = remember(table, plan.given.iloc[fit.rows])
    others, past = other_columns(plan.layout, inputs), None
    if recipe.time and (plan.lattice or lookbacks(recipe.steps)):
        past = latest(plan.layout.given[[seen.name for seen in (*inputs, *others)]], recipe.time)
    choices = filter(None, [recipe.domain, *recipe.steps, *recipe.target_steps, recipe.model])
    plugins = [registry().find(choice.kind, choice.id) for choice in choices]
    scored = held.rows.tobytes() + held.actual.tobytes() if held else data.X.tobytes()
    run = RunRecord(
        title=preset_title(recipe) or registry().title(recipe.model),
        recipe=recipe,
        revision=table.revision,
        reading=(table.source.taken or ReadChoices(join_dates=False)).for_new_rows(),
        inputs=inputs,
        others=others,
        setup=plan.setup,
        learned=tidied.learned,
        past=past,
        timeline=outcome.timeline,
        classes=plan.classes,
        preparation=fit.prepared.preparation,
        model=fit.choice,
        state=fit.state,
        checks=outcome.checks,
        keeps_rows=keeps_rows,
        result=result,
        tested=Text("{how} {caveat}", how=outcome.tested, caveat=doubt)
        if (doubt := caveat(result))
        else outcome.tested,
        test_id=hashlib.sha256(scored).hexdigest()[:16],
        notes=plan.notes,
        warnings=tuple(warnings),
        seconds=time.perf_counter() - began,
        versions=_versions() | {f"{cls.kind} {cls.id}": cls.version for cls in plugins},
    )
    if domain is None:
        return run
    study = RunStudy(Project(table, recipe, (run,)), run, replace(ctx.silent(), stoppable=False), tidied.frame)
    with blame(domain):
        conclusion = domain.conclude(study)
    result = with_coverage(replace(result, margins=conclusion.margins or result.margins), conclusion.unseen_margins)
    return replace(run, conclusion=replace(conclusion, unseen_margins=None), result=result)


def _versions() -> dict[str, str]:
    """Of the program, and of the libraries that it has used."""
    loaded = [name for name in ("numpy", "scipy", "pandas", "sklearn", "holidays") if name in sys.modules]
    return {"nnstudio": __version__, "Python": python_version()} | {
        name: sys.modules[name].__version__ for name in loaded
    }


def _learn(plan: Plan, recipe: Recipe, ctx: Context) -> _Outcome:
    splits = make_splits(plan, recipe)
    parts = len(splits) + recipe.validation.refit
    try_split, fit_on = (backtest, fit_series) if plan.lattice else (run_trial, fit_rows)
    yardsticks = Yardsticks(plan, recipe, try_split)
    recipe = recipe.changed(tuning=recipe.tuning.changed(seconds=recipe.tuning.seconds / parts))
    trials: list[Trial] = []
    try:
        for index, split in enumerate(splits):
            stage = Text("Fold {number} of {count}", number=index + 1, count=len(splits))
            part = ctx.part(index, parts, stage if len(splits) > 1 else Text("Learning from the training rows"))
            trial = yardsticks.beside(recipe, split, part)
            if trials:
                ctx.check()  # a half-trained fold would spoil the scores of those that are finished
            trials.append(trial)
        ctx.check()
        fit, stopped = trials[-1].fit, False
        if recipe.validation.refit:
            last = ctx.part(len(splits), parts, Text("Finishing on all rows"))
            fit = fit_on(plan, recipe, np.arange(len(plan.rows)), last)
            ctx.check()  # the scores would not hold for a half-trained model
    except Stopped:
        if not trials:
            raise
        fit, stopped = trials[-1].fit, True
    result, timeline = score_trials(plan, trials, yardsticks.titles)
    result = replace(result, learning=fit.learning, pictures=yardsticks.pictures())
    checks = tuple(
        Check(t.fit.prepared.preparation, t.fit.choice, t.fit.state)
        for t in trials[: MOST_CHECKS if len(plan.rows) > 100 else None]
    )
    return _Outcome(fit, result, describe([trial.test for trial in trials], plan, recipe), stopped, timeline, checks)


def _cluster(plan: Plan, recipe: Recipe, ctx: Context) -> _Outcome:
    fit = fit_rows(plan, recipe, np.arange(len(plan.rows)), ctx.between(0, 0.9, Text("Finding groups")))
    X, stopped = fit.prepared.data.X, ctx.control.stop
    memberships = fit.predict(X)
    labels, names = memberships.argmax(axis=1), tuple(str(k + 1) for k in range(memberships.shape[1]))
    scores = {CLUSTER: cluster_scores(X, labels, ctx.rng())}
    pictures = {"clusters": cluster_profiles(plan.given, X, labels, ctx.rng())}
    result = Result(plan.task, (), names, scores, (), (), None, fit.learning, None, pictures)
    return _Outcome(
        fit, result, Text("With no target to test against, all {count} rows were used.", count=len(X)), stopped
    )
