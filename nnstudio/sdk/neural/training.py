"""The one loop that trains every network: epochs, stop criteria, best weights and progress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.context import Context
from nnstudio.sdk.dataset import Dataset
from nnstudio.sdk.errors import Stopped
from nnstudio.sdk.learning import Learning
from nnstudio.sdk.neural.network import Network
from nnstudio.sdk.neural.objective import Objective
from nnstudio.sdk.neural.record import Limits, Record
from nnstudio.sdk.neural.trainer import Epoch, Epochs, Trainer
from nnstudio.sdk.text import Text
from nnstudio.sdk.threads import own_threads

REPORT_SECONDS = 0.03


def train_network(
    network: Network,
    data: Dataset,
    trainer: Trainer,
    limits: Limits,
    ctx: Context,
    decay: float = 0.0,
    start: Array | None = None,
) -> Array:
    """The best weights found. After Stop it still returns them, unless no epoch had ended."""

    def objective(part: Dataset, threads: int) -> Objective:
        return Objective(network, part.X, part.Y, decay, ctx.check, threads)

    return train_on(objective, network, data, trainer, limits, ctx, start)


def train_on(
    objective: Callable[[Dataset, int], Objective],
    network: Network,
    data: Dataset,
    trainer: Trainer,
    limits: Limits,
    ctx: Context,
    start: Array | None = None,
) -> Array:
    """The same, for a network with its own kind of objective, which is made from some rows and a number of threads."""
    rng = ctx.rng()
    drawn = trainer.start(network, rng)  # even if unused, so that the validation rows are the same either way
    if not trainer.validates:
        limits = replace(limits, max_fail=0)
    parts = [data.take(rows) for rows in data.split(limits.validation_share, rng)] if limits.max_fail else [data]
    with fast_arithmetic() as threads:
        objectives = [objective(part, threads) for part in parts]
        weights = drawn if start is None else start
        epochs = trainer.epochs(objectives[0], weights, limits.epochs, rng)
        return run_epochs(epochs, weights, objectives, trainer, limits, data, ctx)


@contextmanager
def fast_arithmetic() -> Iterator[int]:
    """Yields the number of threads to use."""
    # A trial step may overflow. It is then refused, or ends training with a reason.
    with own_threads() as threads, np.errstate(all="ignore"):
        np.setbufsize(256)  # or NumPy copies rows of a few hundred numbers together before it multiplies them
        yield threads


def run_epochs(
    epochs: Epochs,
    weights: Array,
    objectives: Sequence[Objective],
    trainer: Trainer,
    limits: Limits,
    data: Dataset,
    ctx: Context,
) -> Array:
    """Follow `epochs` from `weights`. `objectives` are those of the training rows and of any validation rows."""
    record, (objective, *validation) = Record(limits, trainer.descends), objectives
    network, name = objective.network, data.error_name

    def error(loss: float, on: Objective) -> float:
        return loss / (2 * on.rows) if network.classes else loss / on.count * data.error_scale

    def note(epoch: Epoch) -> str | None:
        checked = error(validation[0].total(epoch.weights), validation[0]) if validation else None
        return record.add(epoch, error(epoch.loss, objective), checked)

    def report(reason: str | None) -> None:
        criteria = record.criteria(bool(validation)) + trainer.criteria(latest)
        diagram = network.diagram(data.shape, (record.best_weights if reason else latest.weights)[: network.size])
        learning = Learning(record.history, name, record.best_epoch, limits.goal, criteria, diagram, reason)
        ctx.report(1 if reason else record.fraction(), learning)

    latest = Epoch(weights, objective.total(weights))
    reason, reported = note(latest), -REPORT_SECONDS
    try:
        while reason is None:
            if record.seconds - reported >= REPORT_SECONDS:
                report(None)
                reported = record.seconds
            latest = next(epochs)
            reason = note(latest)
    except StopIteration as end:
        reason = end.value
    except Stopped:
        if record.epoch == 0:
            raise
        reason = Text("You stopped training. The best weights so far were kept.")
    report(reason)
    return record.best_weights.astype(float)
