"""A second design, with no response: the model learns the inputs' effects itself, from few and plain columns.

Given enough rows a network does that better than the response does, and the two err in different ways.
"""

import numpy as np

from nnstudio.sdk import Array, Panel
from nnstudio.sdk.forms import mean_of
from nnstudio_plugins.models.narx.design import Design
from nnstudio_plugins.models.narx.response import Response, graded, trending
from nnstudio_plugins.models.narx.rows import CHANGE, MEAN, VALUE, Layout

FEWEST_ROWS, MOST_FOLLOWED, MOST_AVERAGED = 500, 4, 3


def unaided(panel: Panel, like: Design) -> Design | None:
    """Recursive. None if there are too few rows, or no input that moves from period to period."""
    form, anchor = like.form, min(like.layout.anchor, 1)
    names, z, drifts = panel.inputs, form.forward(panel.Y), trending(panel)
    # What steps made of another input is for the response's sake. It would only distract a network.
    plain = [k for k, name in enumerate(names) if not any(name.startswith(f"{other} (") for other in names)]
    moving = [k for k in plain if graded(panel, k) and not drifts[k]]
    season = min(panel.seasons, default=4)
    if not moving or panel.shape.rows < FEWEST_ROWS or panel.periods < 8 * season:
        return None
    moving = [moving[k] for k in np.argsort(-_strengths(panel.X[..., moving], z[..., 0]), kind="stable")]
    inputs = [[k, 0, CHANGE if anchor and drifts[k] else VALUE] for k in plain]
    inputs += [[k, 1, VALUE] for k in moving[:MOST_FOLLOWED]] + [[moving[0], 2, VALUE]]
    inputs += [[k, span, MEAN] for k in moving[:MOST_AVERAGED] for span in (season, 4 * season)]
    cycles = [m for m in panel.seasons[:2] if 7 < m <= min(panel.periods / 8, 336)]
    own, targets = {1, 2, 3, *cycles, *(m + 1 for m in cycles)}, len(panel.targets)
    lags = [[k, lag, 0] for k in like.layout.followed(targets) for lag in (sorted(own) if k < targets else [1])]
    means = [[k, span, 1] for k in range(targets) for span in (season, 4 * season)]
    return Design(form, Response.none(panel), mean_of(z), Layout(lags, means, inputs, anchor, 1, False))


def _strengths(X: Array, z: Array) -> Array:
    """(inputs,) how closely each one's changes go with the target's, but for a common factor."""
    steps, change = np.diff(X, axis=1).reshape(-1, X.shape[2]), np.nan_to_num(np.diff(z, axis=1)).ravel()
    return np.asarray(np.abs(change @ steps) / np.maximum(np.linalg.norm(steps, axis=0), 1e-100))
