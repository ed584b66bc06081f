"""How the members' forecasts are averaged."""

import numpy as np

from nnstudio.sdk import Array, State

DIRECT_SHARE, HALFWAY_STEP = 0.6, 1.5  # far ahead, and how soon half of that is reached
MOST_UNAIDED = 0.75


def shares(members: list[State], horizon: int) -> Array:
    """(members, horizon). The first step is just what a recursive model is trained for; later its errors pile up."""
    direct, steps = np.array([member["strategy"] == "direct" for member in members]), np.arange(horizon)
    late = DIRECT_SHARE * steps / (steps + HALFWAY_STEP) if direct.any() and not direct.all() else np.full(horizon, 0.5)
    weights = np.array([member["share"] for member in members])[:, None] * np.where(direct[:, None], late, 1 - late)
    return np.asarray(weights / weights.sum(axis=0))


def blended(members: list[State], forecasts: list[Array]) -> Array:
    """Of each member's (series, origins, horizon, columns)."""
    return np.asarray(np.einsum("mh,msohc->sohc", shares(members, forecasts[0].shape[2]), forecasts))


def unaided_share(aided: Array, unaided: Array) -> float:
    """From the two members' errors: the share that makes their average best. It is small with a linear model."""
    known = np.isfinite(aided + unaided)
    gap = (aided - unaided)[known]
    return float(np.clip(aided[known] @ gap / max(gap @ gap, 1e-100), 0, MOST_UNAIDED))
