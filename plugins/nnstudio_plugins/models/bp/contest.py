"""Several networks learn the same rows and are judged on the same validation rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nnstudio.sdk import Array, Context, Dataset, Plot, Series, State, Stopped, Text
from nnstudio.sdk.learning import Learning
from nnstudio.sdk.neural import Limits, Network, Objective
from nnstudio_plugins.models.bp.population import mean_factor

Train = Callable[[Network, Dataset, Limits, Context], tuple[Array, State]]


@dataclass(frozen=True)
class Division:
    """Rows to learn from and to validate on, and the `data` and `limits` that make training use just those."""

    learned: Dataset
    held: Dataset
    data: Dataset
    limits: Limits


def divide(data: Dataset, limits: Limits, rng: np.random.Generator) -> Division:
    learned, held = data.split(limits.validation_share, rng)
    # Left to itself, training draws other validation rows for each network. Of rows in order it takes the last.
    lined_up = replace(data.take(np.concatenate([learned, held])), ordered=True)
    first, last = (lined_up.take(rows) for rows in np.split(np.arange(len(data.X)), [len(learned)]))
    limits = replace(limits, validation_share=len(held) / len(data.X))
    return Division(first, last, lined_up if limits.max_fail else first, limits)


@dataclass(frozen=True)
class Entry:
    network: Network
    weights: Array
    extra: State
    learning: Learning | None  # still to be put in the run
    train_error: float
    validation_error: float


def contest(
    networks: list[Network], train: Train, data: Dataset, limits: Limits, ctx: Context
) -> tuple[list[Entry], Entry]:
    """Every network that was trained, and the best. After Stop these are the ones so far, unless there is none."""
    rows = divide(data, limits, ctx.rng())
    entries: list[Entry] = []
    try:
        for index, network in enumerate(networks):
            finished: list[Learning] = []
            stage = Text("Network {number} of {count}", number=index + 1, count=len(networks))
            part = ctx.part(index, len(networks), stage).keeping(finished)
            weights, extra = train(network, rows.data, rows.limits, part)
            errors = (_error(network, weights, some) for some in (rows.learned, rows.held))
            entries.append(Entry(network, weights, extra, finished[0] if finished else None, *errors))
            ctx.check()
    except Stopped:
        if not entries:
            raise
    return entries, min(entries, key=lambda entry: entry.validation_error)


def _error(network: Network, weights: Array, data: Dataset) -> float:
    with np.errstate(all="ignore"):
        total = Objective(network, data.X, data.Y).total(weights) / (2 if network.classes else 1)
    return total * mean_factor(data) if np.isfinite(total) else np.inf


def figures(entries: list[Entry]) -> Array:
    """(3, networks): the size of the first hidden layer, the training error and the validation error."""
    return np.array([(sum(each.network.hidden[:1]), each.train_error, each.validation_error) for each in entries]).T


def contest_plot(tried: Array, data: Dataset) -> Plot:
    """Error against size, by the best start of each size; or against the start, if there is one size."""
    sizes, train, validation = tried
    kept, by_size = [validation.argmin()], sizes[0] != sizes[-1]
    x = sizes if by_size else np.arange(1.0, len(sizes) + 1)
    ranked = np.argsort(validation, kind="stable")
    shown = ranked[np.unique(x[ranked], return_index=True)[1]]
    series = (
        Series("line" if by_size else "points", Text("Training rows"), x[shown], train[shown]),
        Series("line" if by_size else "points", Text("Validation rows"), x[shown], validation[shown]),
        Series("marks", Text("Kept"), x[kept], validation[kept]),
    )
    if by_size:
        return Plot(Text("Error by hidden size"), Text("Hidden units"), data.error_name, series)
    return Plot(Text("Error of each start"), Text("Start number"), data.error_name, series)
