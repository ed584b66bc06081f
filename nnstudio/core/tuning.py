"""Searching a model's options by cross-validation within the training rows."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnstudio.core.recipe import Tuning
from nnstudio.core.registry import registry
from nnstudio.core.settings import complete
from nnstudio.sdk import Array, Choice, Context, Dataset, Grid, ModelChoice, Panel, Span, Text, UserError, View, show
from nnstudio.sdk.members import mean_loss, member_unsuitable
from nnstudio.sdk.scores import SCORES
from nnstudio.sdk.search import minimise

MOST_LISTED = 200


@dataclass(frozen=True)
class Dial:
    """One option that a search may turn."""

    path: tuple[str, ...]
    title: str
    values: Span | Sequence[Any]

    def at(self, place: float) -> Any:
        """The value at a place from 0 to 1."""
        if not isinstance(self.values, Span):
            return self.values[min(int(place * len(self.values)), len(self.values) - 1)]
        low, high = self.values.low, self.values.high
        value = low * (high / low) ** place if 0 < 10 * low <= high else low + place * (high - low)
        return round(value) if isinstance(low, int) and isinstance(high, int) else float(f"{value:.3g}")


def dials(choice: Choice, within: tuple[str, ...] = ()) -> Iterator[Dial]:
    plugin = registry().create(choice)
    for name, field in plugin.Options.model_fields.items():
        if values := (field.json_schema_extra or {}).get("tune"):
            yield Dial((*within, name), field.title, values)
        elif isinstance(inner := getattr(plugin.options, name), Choice):
            yield from dials(inner, (*within, name, "options"))


def check_tunable(choice: ModelChoice, task: str) -> None:
    if task == "clustering":
        raise UserError(Text("A search needs a target to judge its trials by. Set the search to None."))
    if not list(dials(choice)):
        raise UserError(
            Text("{model} has no options to search. Set the search to None.", model=registry().title(choice))
        )


def tune(
    choice: ModelChoice, tuning: Tuning, data: Dataset | Panel, ctx: Context
) -> tuple[ModelChoice, tuple[View, ...]]:
    """The best options found, which are the given ones unless others do better, and the record of the search."""
    assert tuning.search
    check_tunable(choice, data.shape.task)
    turned, name = list(dials(choice)), data.error_name if isinstance(data, Dataset) else SCORES["mae"].title
    splits = _splits(data, tuning.folds, ctx) if isinstance(data, Dataset) else []

    def loss(candidate: ModelChoice) -> float:
        error = _loss(candidate, splits, ctx) if isinstance(data, Dataset) else _backtest_loss(candidate, data, ctx)
        return float(np.nan_to_num(error, nan=np.inf, posinf=np.inf))

    tried: dict[str, tuple[float, ModelChoice, list[Any]]] = {}

    def judge(candidate: ModelChoice, values: list[Any]) -> float:
        if (key := repr(values)) not in tried:
            unsuitable = member_unsuitable(candidate, data.shape, ctx)
            tried[key] = np.inf if unsuitable else loss(candidate), candidate, values
        return tried[key][0]

    def evaluate(points: Array) -> Array:
        values = [dial.at(float(place)) for dial, place in zip(turned, points[0], strict=True)]
        try:
            return np.array([judge(_with(choice, turned, values), values)])
        except UserError:  # values that do not go together
            return np.array([np.inf])

    judge(choice, [Text("As given")] * len(turned))
    found = minimise(
        ctx.create(tuning.search), evaluate, len(turned), tuning.trials, ctx, name, tuning.seconds, batch=1
    )
    ranked = sorted(tried.values(), key=lambda trial: trial[0])
    rows: Any = tuple((*(show(value) for value in values), loss) for loss, _, values in ranked[:MOST_LISTED])
    table = Grid(Text("Settings tried, the best first"), (*(dial.title for dial in turned), name), rows)
    return ranked[0][1], (found.plot(name), table)


def _with(choice: ModelChoice, turned: list[Dial], values: list[Any]) -> ModelChoice:
    options = deepcopy(choice.options)
    for dial, value in zip(turned, values, strict=True):
        node = options
        for part in dial.path[:-1]:
            node = node[part]
        node[dial.path[-1]] = value
    return complete(choice.changed(options=options))


def _splits(data: Dataset, count: int, ctx: Context) -> list[tuple[Dataset, Dataset]]:
    """In time order, each stretch is predicted from those before it."""
    folds, everything = data.folds(count + data.ordered, ctx.rng()), np.arange(len(data.X))
    if data.ordered:
        return [(data.take(everything[: fold[0]]), data.take(fold)) for fold in folds[1:]]
    return [(data.take(np.delete(everything, fold)), data.take(fold)) for fold in folds]


def _loss(choice: ModelChoice, splits: list[tuple[Dataset, Dataset]], ctx: Context) -> float:
    model, losses = ctx.create(choice), []
    for index, (learned, judged) in enumerate(splits):
        state = model.fit(learned, ctx.part(index, len(splits)).silent())
        ctx.check()  # after Stop, a model returns half trained
        with np.errstate(all="ignore"):
            losses.append(mean_loss(model.predict(state, judged.X), judged))
    return float(np.mean(losses))


def _backtest_loss(choice: ModelChoice, panel: Panel, ctx: Context) -> float:
    """The average error of forecasts through the last quarter of the training periods."""
    model, first = ctx.create(choice), panel.periods - max(panel.periods // 4, 1)
    state, origins = model.fit(panel.before(first), ctx.silent()), panel.origins(first, 100)
    ctx.check()
    with np.errstate(all="ignore"):
        errors = np.abs(model.backtest(state, panel, origins, ctx.silent()) - panel.outcomes(origins))
        return float(np.nansum(errors) / np.count_nonzero(~np.isnan(errors)))
