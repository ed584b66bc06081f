"""How far a score from few rows can be trusted."""

import numpy as np

from nnstudio.sdk import Result, Text, percent

FEW_TESTED = 100


def caveat(result: Result) -> str:
    """A 95% interval for the headline figure, if few rows or periods were tested."""
    from scipy.special import betaincinv, stdtrit

    held = result.held_out
    if held is None or not 1 < (count := len(np.unique(held.rows))) < FEW_TESTED:
        return ""
    if result.task == "classification":
        right = int((held.actual.argmax(axis=1) == held.predicted.argmax(axis=1)).sum())
        low, high = betaincinv(right + 0.5, count - right + 0.5, [0.025, 0.975])  # Jeffreys' interval
        values = {"low": percent(low if right else 0, 0), "high": percent(high if right < count else 1, 0)}
        return Text("With so few, the true share right may be from {low} to {high}.", **values)
    target = next(iter(result.scores))
    tested = result.tested(target)
    errors = (tested["actual"] - tested["predicted"]).abs().groupby(tested["row"]).mean().to_numpy()
    if len(errors) < 2 or not errors.any():
        return ""
    # On a log scale, since an error cannot be negative.
    factor = np.exp(stdtrit(len(errors) - 1, 0.975) * errors.std(ddof=1) / errors.mean() / np.sqrt(len(errors)))
    low, high = (float(f"{result.scores[target]['mae'] * each:.2g}") for each in (1 / factor, factor))
    message = Text(
        "With so few, the true average error of “{name}” may be from {low} to {high}.", name=target, low=low, high=high
    )
    return message
