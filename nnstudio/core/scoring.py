"""Scores and bands from what the splits predicted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnstudio.core.domains import domain_class
from nnstudio.core.evaluation import Trial
from nnstudio.core.forecasting.backtest import with_bands
from nnstudio.core.intervals import margin, unseen_margins
from nnstudio.core.plan import Plan
from nnstudio.core.run import Timeline
from nnstudio.core.verdict import loss
from nnstudio.sdk import Array, HeldOut, Result, Text, UserError
from nnstudio.sdk.result import Baseline, Scores
from nnstudio.sdk.scores import class_scores, regression_scores

NO_RANKING = {"auc": 0.5, "gini": 0.0, "ks": 0.0}


def score_trials(plan: Plan, trials: Sequence[Trial], first: Sequence[str]) -> tuple[Result, Timeline | None]:
    """The baselines named in `first` keep their place at the head."""
    test = np.concatenate([trial.test for trial in trials])
    order = np.argsort(test, kind="stable")

    def joined(parts: list[Array]) -> Array:
        return np.concatenate(parts)[order]

    test, predicted = test[order], joined([trial.predicted for trial in trials])
    actual = np.where(np.isnan(predicted), np.nan, plan.Y[test])

    def scores(values: Array) -> Scores:
        if plan.classes:
            return {plan.targets[0]: class_scores(actual, values)}
        each = {name: regression_scores(actual[:, k], values[:, k]) for k, name in enumerate(plan.targets)}
        return {name: found for name, found in each.items() if found}

    if not (ours := scores(predicted)):
        raise UserError(Text("No target has values in both the earlier and the later rows, so none can be tested."))
    titles = [title for title in trials[0].baselines if all(title in trial.baselines for trial in trials)]
    guesses = {title: joined([trial.baselines[title] for trial in trials]) for title in titles}
    baselines = [Baseline(title, scores(guesses[title])) for title in titles]
    if plan.classes:  # the last is a constant guess, which differs between folds but ranks nothing
        guess = baselines[-1].scores[plan.targets[0]]
        guess |= {id: value for id, value in NO_RANKING.items() if id in guess}
    if plan.lattice:
        baselines.sort(key=lambda each: 0 if each.title in first else loss(each.scores))
    times = None if plan.times is None else plan.times[test]
    held = HeldOut(plan.rows[test], actual, predicted, tuple(guesses[each.title] for each in baselines), times=times)
    timeline, margins, errors = plan.timeline, tuple[float, ...](), actual - predicted
    if timeline:
        steps = joined([trial.steps for trial in trials if trial.steps is not None])
        held, bands = with_bands(plan, replace(held, steps=steps), test)
        timeline = replace(timeline, bands=bands)
    elif not plan.classes:
        margins = _margins([each[~np.isnan(each)] for each in errors.T], plan.Y)
        held = replace(held, margins=np.column_stack([unseen_margins(each) for each in errors.T]))
    first_score = domain_class(plan.layout.recipe).score
    ours = {name: dict(sorted(each.items(), key=lambda item: item[0] != first_score)) for name, each in ours.items()}
    result = Result(plan.task, plan.targets, plan.outputs, ours, tuple(baselines), margins, held)
    return with_coverage(result, held.margins), timeline


def with_coverage(result: Result, unseen: Array | None) -> Result:
    """Judged by these half-widths: one for each held-out value, set without it, or NaN where there is none."""
    if unseen is None or (held := result.held_out) is None:
        return result
    spare = unseen - np.abs(held.actual - held.predicted)
    scores = {name: {id: own[id] for id in own if id != "coverage"} for name, own in result.scores.items()}
    for name, own in zip(result.targets, spare.T, strict=True):
        if len(judged := own[~np.isnan(own)]):
            scores[name]["coverage"] = float(np.mean(judged >= 0))
    return replace(result, scores=scores, held_out=replace(held, margins=unseen))


def _margins(errors: list[Array], Y: Array) -> tuple[float, ...]:
    """A target that could not be tested gets the band of a constant guess."""
    untested = (Y - np.nanmean(Y, axis=0)).T
    return tuple(margin(own if len(own) else rest[~np.isnan(rest)]) for own, rest in zip(errors, untested, strict=True))
