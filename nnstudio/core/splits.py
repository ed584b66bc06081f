"""Which rows train and which are scored."""

from dataclasses import dataclass

import numpy as np

from nnstudio.core.domains import domain_class
from nnstudio.core.marks import marked_rows
from nnstudio.core.names import listed
from nnstudio.core.plan import Plan
from nnstudio.core.recipe import Recipe, Validation
from nnstudio.sdk import Array, Text, UserError
from nnstudio.sdk.dataset import deal, hold_out

FEW_ROWS, FEW_GROUPS = 1000, 50
ENOUGH_TO_SCORE = 30_000


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in the plan's rows."""

    train: Array
    test: Array


def make_splits(plan: Plan, recipe: Recipe) -> list[Split]:
    count, validation, groups = len(plan.rows), recipe.validation, group_numbers(plan, recipe)
    if validation.method in ("groups", "column") and plan.lattice:
        raise UserError(Text("A forecast is always tested on later periods. Set “Test on” to Automatic."))
    if validation.method in ("groups", "column") and not recipe.split_column:
        raise UserError(Text("Choose the column that splits the rows."))
    if validation.method == "column":
        assert plan.marks is not None
        return [_split(count, marked_rows(plan.marks))]
    tiny = validation.method == "auto" and plan.times is None and count <= domain_class(recipe).few_rows
    if validation.method == "each" or tiny:
        validation = validation.changed(method="kfold", folds=min(count, 100))
    if plan.lattice:
        return _backtests(plan, validation)
    if plan.windows and plan.windows.scarce().any():
        train, test = plan.windows.split(validation.test_share, np.random.default_rng(recipe.seed))
        if min(len(train), len(test)) < 2:
            raise UserError(Text("The recordings are too short to test on. Give more of them, or use shorter windows."))
        return [Split(train, test)]
    few = count < FEW_ROWS or (groups is not None and groups.max() < FEW_GROUPS)
    folded = validation.method == "kfold" or (validation.method != "holdout" and few)
    held = min(max(round(count * validation.test_share), 2), count - 4)
    if validation.method == "auto":
        held = min(held, ENOUGH_TO_SCORE)
    if plan.times is not None and not plan.windows:
        if groups is not None:
            raise UserError(Text("Rows can be split by time or by groups, but not by both. Choose one."))
        cuts = np.linspace(count / 2, count, validation.folds + 1) if folded else np.array([count - held, count])
        return _forward(plan.times, cuts.astype(int), plan.time)
    labels, rng = plan.Y.argmax(axis=1) if plan.classes else None, np.random.default_rng(recipe.seed)
    tests = (
        deal(count, validation.folds, labels, groups, rng) if folded else [hold_out(count, held, labels, groups, rng)]
    )
    return [_split(count, test) for test in tests]


def group_numbers(plan: Plan, recipe: Recipe) -> Array | None:
    if plan.windows:
        return plan.windows.sources
    if plan.marks is None or recipe.validation.method == "column":
        return None
    groups = plan.marks.factorize(use_na_sentinel=False)[0]
    if groups.max() < 1:
        raise UserError(Text("All the rows are in one group of “{name}”. Choose another column.", name=plan.marks.name))
    return groups


def _split(count: int, test: Array) -> Split:
    if count - len(test) < 4:
        raise UserError(Text("That split leaves {count} rows to learn from. Test on fewer.", count=count - len(test)))
    return Split(np.delete(np.arange(count), test), test)


def _forward(times: Array, cuts: Array, column: str | None) -> list[Split]:
    """Each stretch is predicted from the rows before it. Rows that share a time stay on one side."""
    starts = np.unique(np.searchsorted(times, times[cuts[:-1]]))
    starts = starts[starts >= 4]
    if not len(starts) or len(times) - starts[0] < 2:
        message = Text("“{name}” has too few different times to test on later rows than were learned.", name=column)
        raise UserError(message)
    ends = [*starts[1:], len(times)]
    return [Split(np.arange(start), np.arange(start, end)) for start, end in zip(starts, ends, strict=True)]


def _backtests(plan: Plan, validation: Validation) -> list[Split]:
    """The latest periods, and enough of them to see the last step of the horizon a few times."""
    assert plan.lattice and plan.cells is not None
    count, horizon, periods = plan.lattice.periods, plan.lattice.horizon, plan.cells % plan.lattice.periods
    folded = validation.method == "kfold" or (validation.method == "auto" and len(periods) < FEW_ROWS)
    share = max(validation.test_share, 1 / 3 if folded else 0)
    tested = min(max(round(share * count), min(horizon + 3, count // 2), 2), count - 4)
    cuts = np.linspace(count - tested, count, (min(validation.folds, tested) if folded else 1) + 1).astype(int)
    return _forward(periods, np.searchsorted(periods, cuts), plan.time)


def describe(tests: list[Array], plan: Plan, recipe: Recipe) -> str:
    tested = sum(map(len, tests))
    if plan.lattice and plan.timeline and plan.times is not None:
        count = len(np.unique(plan.times[np.concatenate(tests)]))
        values = {"count": count, "periods": plan.lattice.clock.plural, "horizon": min(plan.lattice.horizon, count)}
        if plan.timeline.drivers:
            return Text(
                "Tested by forecasting the last {count} {periods}, up to {horizon} at a time, with the values of "
                "{names} that really came. Errors in forecasting those will add to these.",
                names=listed(plan.timeline.drivers, most=3),
                **values,
            )
        return Text("Tested by forecasting the last {count} {periods}, up to {horizon} at a time.", **values)
    if recipe.split_column and recipe.validation.method == "column":
        return Text("Tested on the {count} rows that “{name}” marks.", count=tested, name=recipe.split_column)
    if plan.windows and plan.windows.scarce().any():
        return Text(
            "Tested on {count} windows. A class with only one recording was tested on its end, after a gap, so "
            "another machine or day may score lower.",
            count=tested,
        )
    if plan.windows:
        return Text("Tested on {count} windows, from recordings that were not learned.", count=tested)
    if plan.marks is not None and plan.marks.name is None:
        return Text("Tested on {count} rows. Copies of a tested row were not learned either.", count=tested)
    if plan.marks is not None:
        return Text(
            "Tested on {count} rows, from groups of “{name}” that were not learned.",
            count=tested,
            name=plan.marks.name,
        )
    if plan.time:
        return Text("Tested on the latest {count} rows, each predicted from earlier ones.", count=tested)
    if len(tests) == tested:
        return Text("Tested on {count} rows, each left out in turn.", count=tested)
    if len(tests) > 1:
        return Text("Tested on {count} rows, by cross-validation in {folds} folds.", count=tested, folds=len(tests))
    return Text("Tested on {count} rows that were set aside at random.", count=tested)
