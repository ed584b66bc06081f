"""Finding the variances, and whether there is a trend and a season, by likelihood."""

from itertools import product
from math import prod

import numpy as np

from nnstudio.sdk import Array, Context, State
from nnstudio_plugins.models.kalman.filter import LEVEL, PERSISTENCE, SEASON, SLOPE, loadings, run_filter

# The first tries, as multiples of the noise variance.
LEVELS, SLOPES, SEASONS, PERSISTENCES = (0.01, 0.1, 1, 10, 1000), (1e-6, 1e-3, 1), (1e-5, 1e-2), (0.2, 0.8)
STEPS = (1.2, 0.6, 0.6, 0.3, 0.15, 0.07)  # powers of ten, of each round of the search around the best so far
NO_ORIGINS = np.empty(0, int)


def likeliest(
    forms: Array,
    jacobians: Array,
    periods: Array,
    seasons: list[list[float]],
    trends: list[bool],
    fades: bool,
    ctx: Context,
) -> State:
    """The best of some forms (forms, series, periods) of the same series, of some sets of seasons and of the trends.

    `jacobians` are the logarithms of each form's slope against the values, by which their likelihoods compare.
    The series share one law, but each has its own scale.
    """
    # The errors that only serve to find the states say nothing of a law. Every rival skips as many.
    skipped = loadings(periods[:1], max(seasons, key=len)).shape[1]
    scored = ~np.isnan(forms[0]) & (np.cumsum(~np.isnan(forms[0]), axis=1) > skipped)
    tried = []
    for own in seasons:
        ctx.check()
        slopes = [slope for trend in trends for slope in (SLOPES if trend else [0])]
        ratios = np.array([*product([1], LEVELS, slopes, SEASONS if own else [0], PERSISTENCES if fades else [1])])
        losses = deviances(forms, scored, loadings(periods, own), ratios) - 2 * (jacobians * scored).sum(axis=(1, 2))
        losses += 2 * np.count_nonzero(ratios, axis=1)[:, None]  # Akaike's penalty
        law, form = np.unravel_index(losses.argmin(), losses.shape)
        tried.append((losses[law, form], int(form), own, ratios[law]))
    _, form, own, best = min(tried, key=lambda each: each[0])
    for step in STEPS:
        ctx.check()
        ratios = _around(best, step)
        best = ratios[deviances(forms[[form]], scored, loadings(periods, own), ratios).argmin()]
    return {"form": form, "seasons": own, "law": _laws(best[None])[0]}


def deviances(forms: Array, scored: Array, Z: Array, ratios: Array) -> Array:
    """(laws, forms) minus twice the log likelihood, but for a constant, with each series' scale at its best."""
    found = run_filter(forms.reshape(prod(forms.shape[:2]), len(Z)), Z, _laws(ratios), NO_ORIGINS)
    errors, variances = (each.reshape(len(ratios), *forms.shape) for each in (found.errors, found.variances))
    counts = scored.sum(axis=1)
    scales = np.where(scored, errors**2 / variances, 0).sum(axis=3) / np.maximum(counts, 1)
    return np.asarray(np.log(scales + 1e-300) @ counts + np.log(np.where(scored, variances, 1)).sum(axis=(2, 3)))


def _around(ratios: Array, step: float) -> Array:
    """The same first, so that it wins a tie. A variance of 0 and a persistence of 1 are fixed."""
    factors = np.array([1, 10**-step, 10**step])
    axes = [ratios[k] * factors if ratios[k] else [0] for k in (LEVEL, SLOPE, SEASON)]
    persistence = ratios[PERSISTENCE]
    persistences = np.clip(persistence + np.log10(factors) / 8, 0, 0.99) if persistence < 1 else [1]
    return np.array([*product([1], *axes, persistences)])


def _laws(ratios: Array) -> Array:
    laws = ratios.astype(float)
    laws[:, :PERSISTENCE] /= laws[:, :PERSISTENCE].sum(axis=1, keepdims=True)
    return laws
