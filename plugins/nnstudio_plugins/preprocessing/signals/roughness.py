"""How a sample follows from those before it: AR coefficients and the fractal dimension."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Text, option
from nnstudio.sdk.signals.batches import Usual, centred, ratio
from nnstudio.sdk.steps import columns_option
from nnstudio_plugins.preprocessing.signals.measuring import Features, Measuring


class Autoregression(Measuring):
    """x(t) = a1 x(t-1) + a2 x(t-2) + ... + noise, by the Yule-Walker equations and Levinson's recursion."""

    id = "autoregression"
    title = Text("AR coefficients")
    summary = Text("Fits each sample from those before it. The weights describe the recording's resonances.")
    order = 8

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        order: int = option(8, Text("Order"), Text("How many earlier samples: about two per resonance."), ge=1, le=100)

    def fewest(self, usual: Usual) -> int:
        return int(2 * self.options.order + 2)

    def measure(self, X: Array, usual: Usual) -> Features:
        order, rest = self.options.order, centred(X)
        sums = np.column_stack([np.vecdot(rest[:, lag:], rest[:, : -lag or None]) for lag in range(order + 1)])
        correlations, weights, left = ratio(sums, sums[:, :1]), np.empty((len(X), 0)), np.ones(len(X))
        for lag in range(1, order + 1):
            last = (correlations[:, lag] - np.vecdot(weights, correlations[:, lag - 1 : 0 : -1])) / left
            weights = np.column_stack([weights - last[:, None] * weights[:, ::-1], last])
            left = left * (1 - last**2)
        return {f"AR {n + 1}": weights[:, n] for n in range(order)} | {"AR unexplained share": left}


class FractalDimension(Measuring):
    """Higuchi's: a curve's length in steps of k samples goes as k to the power of minus the dimension."""

    id = "fractal-dimension"
    title = Text("Fractal dimension")
    summary = Text("Measures how rough a recording is, from 1 for a smooth curve to 2 for pure noise.")
    order = 4

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        longest: int = option(
            8, Text("Longest step"), Text("In samples (Higuchi's kmax). Keep it under half a period."), ge=2, le=256
        )

    def fewest(self, usual: Usual) -> int:
        return int(2 * self.options.longest)

    def measure(self, X: Array, usual: Usual) -> Features:
        rest, steps = centred(X), np.arange(1, self.options.longest + 1)
        moves = np.column_stack([np.abs(rest[:, k:] - rest[:, :-k]).mean(axis=1) for k in steps])
        # What repeats exactly within the longest step has no dimension by this rule.
        moves[moves <= 1e-9 * moves.max(axis=1, keepdims=True)] = np.nan
        scales = np.log(steps) - np.log(steps).mean()
        return {"fractal dimension": 2 - np.log(moves) @ scales / (scales @ scales)}
