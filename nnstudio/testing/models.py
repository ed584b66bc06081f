"""The checks for models and trainers."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from nnstudio.core.registry import new_context, registry
from nnstudio.sdk import Array, Cancelled, Dataset, Stopped, Task, View
from nnstudio.sdk.neural import Limits, Network, predict_network, train_network
from nnstudio.testing.comparing import reopened, require, saved
from nnstudio.testing.problems import easy_problem
from nnstudio.testing.runs import context_for, example_data, homes

SHAPES: tuple[tuple[Task, int], ...] = (
    ("regression", 1),
    ("regression", 2),
    ("classification", 2),
    ("classification", 3),
    ("clustering", 3),
)


def learns(plugin: Any) -> None:
    """Fits are the cost, so each serves every check that it can."""
    for number, data in enumerate(_problems(plugin)):
        before, model = saved([data.X, data.Y]), _new(plugin)
        unseen = data if homes(plugin) else easy_problem(data.task, len(data.outputs) or 3, seed=1)
        state = model.fit(data, context_for(plugin))
        require(saved([data.X, data.Y]) == before, "fit changed its data. Work on a copy.")
        kept, rows = saved(state), unseen.X.copy()
        predicted = model.predict(state, rows)
        unchanged = saved(state) == kept and np.array_equal(rows, unseen.X)
        require(unchanged, "predict changed its state or its rows. Work on a copy.")
        _judge(predicted, unseen, easy=not homes(plugin))
        views = _new(plugin).views(state, data)
        require(all(isinstance(view, View) for view in views) and saved(views), "views must return the SDK's views.")
        alone = model.predict(state, rows[:1])
        require(np.allclose(alone, predicted[:1]), "A row's prediction depends on the other rows. Learn in fit only.")
        same = False
        with suppress(AttributeError):
            same = np.array_equal(predicted, _new(plugin).predict(reopened(state), rows))
        require(same, "It predicts other values after saving. Keep all that fit learns in the state, none on self.")
        if number == 0:
            same = saved(_new(plugin).fit(data, context_for(plugin))) == kept
            require(same, "Two fits with one seed differ. Take all randomness from ctx.rng().")


def stops(plugin: Any) -> None:
    data, ctx = next(_problems(plugin)), context_for(plugin)
    ctx.control.stop = True
    with suppress(Stopped):
        predicted = _new(plugin).predict(_new(plugin).fit(data, ctx), data.X)
        require(np.isfinite(predicted).all(), "After Stop it gave a model that predicts NaN. Let Stopped pass instead.")
    ctx.control.cancel = True
    with suppress(Cancelled):
        _new(plugin).fit(data, ctx)
        require(False, "It cannot be cancelled. Call ctx.check() in fit, and in each long loop.")


def trains(plugin: Any) -> None:
    for task, outputs in SHAPES[1:4:2]:
        data = easy_problem(task, outputs)
        network, limits, before = Network.for_shape(data.shape, (3,)), Limits(epochs=400, max_fail=0), saved(data)
        weights, again = (train_network(network, data, _new(plugin), limits, new_context()) for _ in range(2))
        require(saved(data) == before, "It changed its data. Work on a copy.")
        require(np.array_equal(weights, again), "Two runs with one seed differ. Take all randomness from rng.")
        _judge(predict_network(network, weights, data.X), data)


def _new(plugin: Any) -> Any:
    return registry().make(plugin, {})


def _problems(plugin: Any) -> Iterator[Dataset]:
    if homes(plugin):
        return iter([example_data(homes(plugin)[0])])
    problems = [easy_problem(task, outputs) for task, outputs in SHAPES if task in plugin.tasks]
    suitable = [data for data in problems if not _new(plugin).unsuitable(data.shape, new_context())]
    require(
        suitable, "At its defaults it suits none of the easy problems. Check its tasks, and what unsuitable returns."
    )
    return iter(suitable)


def _judge(predicted: Array, data: Dataset, easy: bool = True) -> None:
    if data.task == "clustering":
        require(np.allclose(np.sum(predicted, axis=1), 1), "predict must return memberships that add up to 1.")
        clouds = predicted.argmax(axis=1) * 3 + np.arange(len(predicted)) % 3
        counts = np.bincount(clouds, minlength=3 * predicted.shape[1]).reshape(-1, 3)
        require(
            counts.max(axis=1).sum() > 0.9 * len(predicted),
            "Its clusters mix three well-separated clouds. Check fit and its defaults.",
        )
        return
    require(np.shape(predicted) == data.Y.shape, f"predict must return (rows, outputs), here {data.Y.shape}.")
    require(np.isfinite(predicted).all(), "It predicts NaN or infinity. Guard each division and logarithm.")
    if data.task == "regression":
        learned = np.nanmean((predicted - data.Y) ** 2) < (0.3 if easy else 1) * np.nanvar(data.Y)
    else:
        require(
            (predicted >= 0).all() and np.allclose(predicted.sum(axis=1), 1),
            "For classes, predict must return probabilities that add up to 1.",
        )
        learned = np.mean(predicted.argmax(axis=1) == data.Y.argmax(axis=1)) > (0.9 if easy else 0.5)
    problem = f"an easy {data.task} problem with {len(data.outputs)} outputs"
    require(learned, f"It did not learn {problem}. Mend fit or its defaults, or leave that out of its tasks.")
