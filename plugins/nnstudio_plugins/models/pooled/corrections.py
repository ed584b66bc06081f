"""What the outline gets wrong in the same way in many series, learned from its own forecasts of earlier periods."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array, Context, Dataset, ModelChoice, Plugin, State, Text
from nnstudio.sdk.members import fit_member, predict_member
from nnstudio_plugins.models.pooled.outline import CLUES, FEWEST_SERIES, Outline, outline, year_of
from nnstudio_plugins.models.pooled.robust import median

ORIGINS, MOST_SERIES, FEWEST_CASES, NETWORK_CASES = 12, 300, 300, 4000
CAUTION = 1000.0  # the ridge penalty, against errors in units of their median
GAINS = (0.002, 0.02)  # by which the weights, and then the network, must lower the error on the latest periods


@dataclass(frozen=True)
class Cases:
    """One row for each series, origin and step ahead."""

    clues: Array
    noise: Array
    ahead: Array  # years
    error: Array
    weight: Array
    period: Array

    def take(self, rows: Array) -> Self:
        return type(self)(*(each[rows] for each in vars(self).values()))


def learn(Y: Array, season: int, horizon: int, groups: list[Array], network: ModelChoice | None, ctx: Context) -> State:
    """Each of the two corrections is kept only if, learned from the earlier cases, it helps on the later."""
    state: State = {"weights": np.zeros(CLUES), "network": None, "errors": []}
    cases = _cases(Y, season, horizon, groups, ctx.between(0, 0.6))
    if cases is None:
        return state
    later = cases.period > np.quantile(cases.period, 0.6)
    if min(later.sum(), (~later).sum()) < FEWEST_CASES / 3:
        return state
    past, test = cases.take(~later), cases.take(later)
    weights = _weights(past)
    errors = [_error(test, 0.0), _error(test, test.clues @ weights)]
    if errors[1] < errors[0] * (1 - GAINS[0]):
        state["weights"] = _weights(cases)
    else:
        weights = state["weights"]
    if network:
        tried = _network(past, weights, network, ctx.between(0.6, 0.8).keeping([]))
        outputs = ctx.create(network).predict(tried["state"], _inputs(test.clues, test.noise, test.ahead))
        errors.append(_error(test, test.clues @ weights + _bounded(outputs, test.noise)))
        if errors[2] < min(errors[:2]) * (1 - GAINS[1]):
            state["network"] = _network(cases, state["weights"], network, ctx.between(0.8, 1))
    return state | {"errors": [error / max(errors[0], 1e-300) for error in errors]}


def correction(owner: Plugin, state: State, drawn: Outline, season: int) -> Array:
    """Like `drawn.path`."""
    found = drawn.clues @ state["weights"]
    if state["network"]:
        count, horizon = found.shape
        noise, ahead = drawn.noise.repeat(horizon), np.tile(np.arange(1, horizon + 1) / year_of(season), count)
        outputs = predict_member(owner, state["network"], _inputs(drawn.clues.reshape(-1, CLUES), noise, ahead))
        found = found + _bounded(outputs, noise).reshape(found.shape) * drawn.units.logged
    return found


def _cases(Y: Array, season: int, horizon: int, groups: list[Array], ctx: Context) -> Cases | None:
    year, periods = year_of(season), Y.shape[1]
    first = max(year + year // 2, periods - 5 * year)
    if len(Y) < FEWEST_SERIES or first >= periods:
        return None
    some = np.sort(ctx.rng().permutation(len(Y))[:MOST_SERIES])
    Y, groups, parts = Y[some], [group[some] for group in groups], []
    for origin in np.unique(np.linspace(first, periods - 1, ORIGINS).astype(int)):
        ctx.check()
        steps = np.arange(min(horizon, periods - origin, 2 * year))
        drawn = outline(Y[:, :origin], season, len(steps), groups)
        errors = drawn.units.forward(Y[:, origin + steps]) - drawn.path
        errors = np.where(drawn.units.logged & ~drawn.closed[:, None], errors, np.nan)
        series, step = np.nonzero(~np.isnan(errors))
        # What befell all the series at once, such as an epidemic, is one event and no pattern to learn.
        errors, clues = errors - median(errors, 0), drawn.clues - median(drawn.clues, 0)
        size = np.sqrt(np.abs(drawn.units.size[series, 0]))
        parts.append(
            (clues[series, step], drawn.noise[series], (step + 1) / year, errors[series, step], size, origin + step)
        )
    cases = Cases(*map(np.concatenate, zip(*parts, strict=True)))
    return cases if len(cases.error) >= FEWEST_CASES else None


def _weights(cases: Cases) -> Array:
    """Least absolute errors with a ridge penalty, by reweighting."""
    X, weights, usual = cases.clues, np.zeros(CLUES), max(float(np.median(np.abs(cases.error))), 1e-4)
    for _ in range(12):
        trust = cases.weight / cases.weight.mean() / np.maximum(np.abs(cases.error - X @ weights), 0.3 * usual) / usual
        weights = np.linalg.solve(X.T @ (X * trust[:, None]) + CAUTION * np.eye(CLUES), X.T @ (trust * cases.error))
    return weights


def _network(cases: Cases, weights: Array, choice: ModelChoice, ctx: Context) -> State:
    rows = ctx.rng().permutation(len(cases.error))[:NETWORK_CASES]
    cases = cases.take(rows[np.argsort(cases.period[rows], kind="stable")])
    X = _inputs(cases.clues, cases.noise, cases.ahead)
    left = np.clip((cases.error - cases.clues @ weights) / cases.noise, -2, 2)[:, None] / 2
    names = tuple(Text("Clue {number}", number=k + 1) for k in range(X.shape[1]))
    return fit_member(choice, Dataset(X, left, "regression", names, (Text("Correction"),), ordered=True), ctx)


def _inputs(clues: Array, noise: Array, ahead: Array) -> Array:
    return (
        np.column_stack([np.arcsinh(clues / noise[:, None]), np.clip(np.log(noise) + 3, -2, 2), np.minimum(ahead, 2)])
        / 2
    )


def _bounded(outputs: Array, noise: Array) -> Array:
    return 2 * np.clip(outputs[:, 0], -1, 1) * noise


def _error(cases: Cases, corrections: Array | float) -> float:
    return float(np.minimum(np.abs(cases.error - corrections), 1) @ cases.weight)
