"""What both kinds of machine share: the kernels, and predicting from support vectors."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Dataset, Diagram, Figure, Figures, Shape, Span, State, Text, View, kernels, option
from nnstudio.sdk.formula import Formula

KernelName = Literal["rbf", "linear", "poly", "mixed"]


@dataclass(frozen=True)
class Kernel:
    name: KernelName
    gamma: float
    degree: int
    slope: float
    mix: float

    def __call__(self, A: Array, B: Array) -> Array:
        """(a, b), between the rows of (a, inputs) and (b, inputs)."""
        if self.name == "mixed":
            return self.mix * self._radial(A, B) + (1 - self.mix) * self._polynomial(A, B)
        if self.name == "linear":
            return A @ B.T
        return self._radial(A, B) if self.name == "rbf" else self._polynomial(A, B)

    def _radial(self, A: Array, B: Array) -> Array:
        return kernels.gaussian(kernels.squared_distances(A, B), np.sqrt(np.log(2) / self.gamma))

    def _polynomial(self, A: Array, B: Array) -> Array:
        return (self.slope * A @ B.T + 1) ** self.degree


class KernelMachine(sdk.Model):
    """A subclass's state is a readout, with its `kernel`, support `vectors` and `cost`."""

    class Options(sdk.Options):
        kernel: KernelName = option(
            "rbf",
            Text("Kernel"),
            Text("How the likeness of two rows is measured. RBF suits most data."),
            labels={
                "rbf": Text("RBF (Gaussian)"),
                "linear": Text("Linear"),
                "poly": Text("Polynomial"),
                "mixed": Text("Mixed (RBF and polynomial)"),
            },
        )
        cost: float | None = option(
            None,
            Text("Cost (C)"),
            Text("How much an error on a training row costs. Larger follows the rows more closely."),
            ge=1e-9,
            le=1e12,
            tune=Span(0.1, 300.0),
        )
        gamma: float | None = option(
            None,
            Text("Gamma (g)"),
            Text("The RBF kernel is exp(−gamma × distance²). Larger makes a more wiggly model."),
            ge=1e-9,
            le=1e9,
            tune=Span(0.001, 10.0),
        )
        degree: int = option(
            2, Text("Degree"), Text("The highest power in the polynomial kernel."), ge=1, le=6, advanced=True
        )
        slope: float | None = option(
            None,
            Text("Polynomial scale"),
            Text("The polynomial kernel is (scale × x·z + 1) to the degree. Left empty, it is 1 / inputs."),
            gt=0,
            le=100,
            advanced=True,
        )
        mix: float = option(
            0.8,
            Text("RBF share"),
            Text("The weight of the RBF kernel in the mixed one. The polynomial has the rest."),
            ge=0,
            le=1,
            advanced=True,
        )

    def kernels_to_try(self, X: Array) -> list[Kernel]:
        options = self.options
        gammas = [float(np.log(2)) / spread**2 for spread in kernels.spreads_to_try(X)]
        gammas = list(kernels.given_or(options.gamma, gammas)) if options.kernel in ("rbf", "mixed") else [1.0]
        slope = options.slope or 1 / X.shape[1]
        return [Kernel(options.kernel, gamma, options.degree, slope, options.mix) for gamma in gammas]

    def predict(self, state: State, X: Array) -> Array:
        kernel = Kernel(**state["kernel"])
        return kernels.read_out(state, lambda rows: kernel(rows, state["vectors"]), X)

    def formula(self, state: State, X: Formula) -> Formula:
        return self.predict(state, X)

    def figures(self, state: State) -> list[Figure]:
        figures = [
            Figure(Text("Support vectors"), sdk.show(len(state["vectors"])), Text("The rows that the model keeps.")),
            Figure(Text("Cost (C)"), sdk.show(state["cost"]), Text("How much an error on a training row costs.")),
        ]
        if state["kernel"]["name"] in ("rbf", "mixed"):
            gamma = sdk.show(state["kernel"]["gamma"])
            figures.append(Figure(Text("Gamma (g)"), gamma, Text("How quickly the kernel falls with distance.")))
        return figures

    def views(self, state: State, data: Dataset) -> list[View]:
        return [Figures(tuple(self.figures(state)))]

    def diagram(self, shape: Shape, state: State | None) -> Diagram | None:
        return kernels.unit_diagram(shape, Text("Support vectors"), len(state["vectors"]) if state else None)

    def keeps_rows(self, state: State) -> bool:
        return True
