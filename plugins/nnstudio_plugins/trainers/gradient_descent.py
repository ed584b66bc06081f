"""Gradient descent on all rows at once: plain, with momentum, with an adaptive rate (Vogl et al., 1988), or both."""

from itertools import count
from typing import Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Text, hookimpl, option
from nnstudio.sdk.neural import Epochs, Objective
from nnstudio.sdk.neural.descent import FLAT, STALLED, GradientTrainer, Momentum, Point, min_gradient_option

RISES = 4  # in a row, far above the first error: soon enough to be said before the validation rows end training
SMALLEST_RATE = 1e-30


class Descent(sdk.Options):
    rate: float = option(0.01, Text("Learning rate (lr)"), Text("How far each step follows the slope."), gt=0)
    min_gradient: float = min_gradient_option(1e-5)


class Scheduled(Descent):
    schedule: Literal["constant", "inverse", "linear"] = option(
        "constant",
        Text("Rate over time"),
        Text("A falling rate takes long steps at first and fine ones at the end."),
        labels={
            "constant": Text("Stays the same"),
            "inverse": Text("Falls as 1/t"),
            "linear": Text("Falls evenly to zero"),
        },
        advanced=True,
    )
    halving: int = option(
        100,
        Text("Epochs to half the rate"),
        Text("For the 1/t rule only. With 1, the rate is divided by the number of the epoch."),
        ge=1,
        advanced=True,
    )


class Adaptive(Descent):
    rate_up: float = option(
        1.05, Text("Rate increase (lr_inc)"), Text("Multiplies the rate when the error falls."), ge=1, advanced=True
    )
    rate_down: float = option(
        0.7, Text("Rate decrease (lr_dec)"), Text("Multiplies the rate after a bad step."), gt=0, lt=1, advanced=True
    )
    max_growth: float = option(
        1.04,
        Text("Largest rise (max_perf_inc)"),
        Text("A step is undone if it multiplies the error by more than this."),
        ge=1,
        advanced=True,
    )


class GradientDescent(GradientTrainer):
    id = "gd"
    title = Text("Gradient descent (traingd)")
    summary = Text("The textbook rule. Very slow: pick it to reproduce a published network.")
    order = 12

    class Options(Scheduled):
        pass

    def epochs(self, objective: Objective, weights: Array, limit: int, rng: np.random.Generator) -> Epochs:
        momentum = getattr(self.options, "momentum", 0)
        here = first = Point.at(objective, weights)
        step, rises = -self.options.rate * here.slope, 0
        for epoch in count():
            if here.gradient <= self.options.min_gradient:
                break
            step = momentum * step - (1 - momentum) * self._rate(epoch, limit) * here.slope
            here, before = Point.at(objective, here.weights + step), here
            rises = rises + 1 if here.error > max(before.error, 10 * first.error) else 0
            if rises == RISES or not np.isfinite(here.error):
                return Text("The error kept growing, so the best weights were kept. Try a lower learning rate.")
            yield here.epoch
        return FLAT

    def _rate(self, epoch: int, limit: int) -> float:
        shares = {"constant": 1, "inverse": 1 / (1 + epoch / self.options.halving), "linear": 1 - epoch / limit}
        return self.options.rate * shares[self.options.schedule]


class WithMomentum(GradientDescent):
    id = "gdm"
    title = Text("Gradient descent with momentum (traingdm)")
    summary = Text("The textbook rule with smoothed steps, which bears a higher rate. Common in older papers.")
    order = 11

    class Options(Momentum, GradientDescent.Options):
        pass


class AdaptiveRate(GradientDescent):
    id = "gda"
    title = Text("Adaptive rate (traingda)")
    summary = Text("Gradient descent that finds its own learning rate. Slow, but it cannot run away.")
    order = 10

    class Options(Adaptive):
        pass

    def epochs(self, objective: Objective, weights: Array, limit: int, rng: np.random.Generator) -> Epochs:
        options, momentum = self.options, getattr(self.options, "momentum", 0)
        here = Point.at(objective, weights)
        rate, step = options.rate, -options.rate * here.slope
        while here.gradient > options.min_gradient:
            step = momentum * step - (1 - momentum) * rate * here.slope
            trial = Point.at(objective, here.weights + step)
            if trial.error <= options.max_growth * here.error:
                rate *= options.rate_up if trial.error < here.error else 1
                here = trial
                yield here.epoch
            elif rate < SMALLEST_RATE:
                return STALLED
            else:  # An undone step is no epoch, or a few in a row would use up the patience of the validation rows.
                rate *= options.rate_down
                step = -rate * here.slope
        return FLAT


class AdaptiveWithMomentum(AdaptiveRate):
    id = "gdx"
    title = Text("Adaptive rate with momentum (traingdx)")
    summary = Text("The quickest of the gradient-descent rules, and the one that most older papers use.")
    order = 9

    class Options(Momentum, AdaptiveRate.Options):
        pass


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [GradientDescent, WithMomentum, AdaptiveRate, AdaptiveWithMomentum]
