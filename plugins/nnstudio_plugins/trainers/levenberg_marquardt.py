"""Levenberg-Marquardt (Hagan and Menhaj, 1994), and with Bayesian regularisation (Foresee and Hagan, 1997)."""

from math import nan

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Text, hookimpl, option
from nnstudio.sdk.neural import Criterion, Curvature, Epoch, Epochs, Network, Objective, approaching
from nnstudio.sdk.neural.descent import FLAT, STALLED, GradientTrainer, min_gradient_option
from nnstudio.sdk.neural.jacobian import product_cost

LARGEST_SYSTEM = 2500  # one factorisation of this size takes a fifth of a second, and cannot be stopped
LARGEST_JACOBIAN = 5e7  # cells; it is held whole only when there are fewer residuals than weights
FLOAT32_FLOOR = 1e-5  # a mean squared error, of scaled targets, below which rounding holds the steps back
# The share of its promised gain that a step must keep for mu to fall (Fletcher, 1971). Lowering mu after every step
# makes nearly every epoch begin with a trial that fails.
GOOD_STEP = 0.9

MU = Text("Damping at the start (mu)"), Text("Larger values take smaller, safer first steps.")


class LevenbergMarquardt(GradientTrainer):
    id = "lm"
    title = Text("Levenberg-Marquardt (trainlm)")
    summary = Text("The quickest and most exact for networks of up to about a thousand weights.")
    order = 1
    descends = True
    needs_curvature = True

    class Options(sdk.Options):
        mu: float = option(0.001, *MU, gt=0, advanced=True)
        mu_down: float = option(
            0.1, Text("Damping decrease"), Text("Multiplies mu after a good step."), gt=0, lt=1, advanced=True
        )
        mu_up: float = option(
            10, Text("Damping increase"), Text("Multiplies mu after a failed step."), ge=1.1, advanced=True
        )
        mu_max: float = option(
            1e10, Text("Largest damping"), Text("Training stops when mu passes this."), gt=0, advanced=True
        )
        min_gradient: float = min_gradient_option(1e-7)
        min_gain: float = option(
            0,
            Text("Smallest gain"),
            Text("Training stops when five epochs in a row each lower the error by less than this share."),
            ge=0,
            lt=1,
            advanced=True,
        )

    def epochs(self, objective: Objective, weights: Array, limit: int, rng: np.random.Generator) -> Epochs:
        options, decay = self.options, self.first_decay(objective)
        mu, loss, slow = options.mu, objective.total(weights), 0
        while slow < 5:
            if loss < FLOAT32_FLOOR * objective.count and objective.sharpen():
                loss = objective.total(weights)
            curvature = objective.curvature(weights)
            decay, effective = self.next_decay(decay, objective, curvature, weights, loss)
            pull = decay * weights
            slope, cost = curvature.slope + pull, loss + pull @ weights
            gradient = 2 * float(np.sqrt(slope @ slope)) / objective.count
            if gradient <= options.min_gradient:
                return FLAT
            first_mu = mu
            while mu <= options.mu_max:
                objective.check()
                step = curvature.step(weights, decay, mu * objective.count)  # mu is on the scale of the mean error
                if step is not None:
                    trial = weights + step
                    trial_loss = objective.total(trial)
                    gain = 1 - (trial_loss + (decay * trial) @ trial) / cost
                    if gain > 0:
                        promised = (mu * objective.count * step - slope) @ step
                        if gain * cost > GOOD_STEP * promised:
                            mu = max(mu * options.mu_down, 1e-20)
                        weights, loss = trial, trial_loss
                        slow = slow + 1 if gain < options.min_gain else 0
                        yield Epoch(weights, loss, gradient, mu, effective)
                        break
                mu *= options.mu_up
            else:
                if options.min_gain or not objective.sharpen():
                    break
                mu, loss = min(first_mu, options.mu), objective.total(weights)
        return STALLED

    def first_decay(self, objective: Objective) -> Array | float:
        return objective.decay

    def next_decay(
        self, decay: Array | float, objective: Objective, curvature: Curvature, weights: Array, loss: float
    ) -> tuple[Array | float, float]:
        """The decay for this epoch, and the effective number of parameters if it is known."""
        return decay, nan

    def criteria(self, latest: Epoch) -> tuple[Criterion, ...]:
        return (
            *super().criteria(latest),
            approaching(Text("Damping (mu)"), self.options.mu, latest.mu, self.options.mu_max),
        )

    def unsuitable(self, network: Network, rows: int) -> str | None:
        system = min(network.size, rows * network.outputs)
        if system <= LARGEST_SYSTEM and system * network.size <= LARGEST_JACOBIAN:
            return None
        return Text(
            "{count} weights are too many for {trainer}. Use fewer hidden units, or the Adam trainer.",
            count=network.size,
            trainer=self.title,
        )

    def epoch_seconds(self, network: Network, rows: int) -> float:
        system = min(network.size, rows * network.outputs)
        product = rows * (product_cost(network) + 5000) if system == network.size else network.size * system**2 / 2
        return 2e-4 + 2.5e-11 * product + 1.5e-11 * system**3


class BayesianRegularisation(LevenbergMarquardt):
    id = "br"
    title = Text("Bayesian regularisation (trainbr)")
    summary = Text("Finds for itself how smooth the network should be. Good for few or noisy rows.")
    order = 2
    validates = False

    class Options(LevenbergMarquardt.Options):
        mu: float = option(0.005, *MU, gt=0, advanced=True)
        per_input: bool = option(
            False, Text("Weigh each input"), Text("Give each input its own decay, so that useless ones fade away.")
        )

    def first_decay(self, objective: Objective) -> Array | float:
        decay = objective.decay or (1.0 if objective.network.classes else 0.01)
        return np.full(objective.network.size, decay) if self.options.per_input else decay

    def next_decay(
        self, decay: Array | float, objective: Objective, curvature: Curvature, weights: Array, loss: float
    ) -> tuple[Array | float, float]:
        """MacKay's (1992) re-estimate: noise variance over weight variance, each by its degrees of freedom."""
        determined = curvature.determined(decay)
        if determined is None:
            return decay * 10, nan
        effective = float(determined.sum())
        noise = 1.0 if objective.network.classes else loss / max(objective.count - effective, 1)
        if self.options.per_input:
            groups = objective.network.groups
            # Each group leans a little on the rest, so that one with few weights is not switched off by chance.
            squares = np.bincount(groups, weights**2) + 0.1 * (weights @ weights) / max(effective, 1e-3)
            wanted = (noise * (np.bincount(groups, determined) + 0.1) / squares)[groups]
        else:
            wanted = noise * effective / max(float(weights @ weights), 1e-12)
        # The first errors are all misfit, not noise. Taken at their word they would crush the network to a constant.
        return np.clip(np.clip(wanted, decay / 10, decay * 1.5), 1e-14, 1e6), effective


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [LevenbergMarquardt, BayesianRegularisation]
