"""A domain's accepted methods, tried on the same splits as the user's model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nnstudio.core.domains import domain_of
from nnstudio.core.evaluation import Fit, Trial
from nnstudio.core.plan import Plan, plan_of
from nnstudio.core.recipe import LONGEST_HORIZON, Recipe
from nnstudio.core.registry import PluginFailure, blame
from nnstudio.core.settings import from_preset
from nnstudio.core.splits import Split
from nnstudio.sdk import Array, Context, UserError, View

TrySplit = Callable[[Plan, Recipe, Split, Context, bool], Trial]


class Yardsticks:
    def __init__(self, plan: Plan, recipe: Recipe, try_split: TrySplit) -> None:
        domain = domain_of(recipe)
        recipes = [(each, from_preset(recipe, each)) for each in (domain.yardsticks if domain else ())]
        self._rivals = [(preset, own, plan_of(plan.layout, own)) for preset, own in recipes if own != recipe]
        self._plan, self._try, self._fits = plan, try_split, dict[str, Fit]()
        self.titles = [preset.title for preset, _, _ in self._rivals]

    def beside(self, recipe: Recipe, split: Split, ctx: Context) -> Trial:
        """The recipe's trial, with the yardsticks among its baselines. They go first, as those do."""
        others = {}
        for preset, own, plan in self._rivals:
            try:
                others[preset.title] = tried = self._try(plan, own, split, ctx.silent(), True)
                self._fits[preset.id] = tried.fit
            except PluginFailure:
                raise
            except UserError:
                continue  # such as too short a history for it, which is no reason to refuse the user's model
            ctx.check()
        trial = self._try(self._plan, recipe, split, ctx, False)
        # After Stop only some of the cases are predicted.
        theirs = {title: other.predicted[np.isin(_cases(other), _cases(trial))] for title, other in others.items()}
        return replace(trial, baselines=theirs | trial.baselines)

    def pictures(self) -> dict[str, tuple[View, ...]]:
        """Of each one's model, as it was fitted for the last split."""
        pictures = {}
        for id, fit in self._fits.items():
            with blame(fit.model):
                pictures[id] = tuple(fit.model.views(fit.state, fit.prepared.data))
        return pictures


def _cases(trial: Trial) -> Array:
    """A number for each test row or, in a backtest, for each row and step ahead."""
    return trial.test if trial.steps is None else trial.test * LONGEST_HORIZON + trial.steps
