"""Auto beside our BP network with trainbr on simulated laws with little or no noise: `python benchmarks/laws.py`.

Errors are RMSE on 500 new rows against the law itself, as a share of its standard deviation. Auto's precise family was
designed on the first set of laws, and not on the second.
"""

import numpy as np
import pandas as pd
from measuring import geometric_mean

import nnstudio

# Each takes inputs between 0 and 1.
DESIGNED_ON = {
    "product": lambda a, b: (1 + 48 * a) * (1 + 48 * b),
    "square": lambda a: a**2,
    "humps": lambda a: 1 / ((a - 0.3) ** 2 + 0.01) + 1 / ((a - 0.9) ** 2 + 0.04),
    "sine": lambda a: np.sin(18 * a),
    "ideal gas": lambda a, b, c: (1 + a) * (270 + 100 * b) / (1 + 3 * c),
    "beam": lambda a, b, c, d: (1 + a) * (1 + b) ** 3 / ((1 + c) * (1 + d) ** 2),
    "annuity": lambda a, b, c: (1 + 9 * a) * (0.02 + 0.08 * b) / (1 - (1.02 + 0.08 * b) ** -(5 + 25 * c)),
    "Friedman": lambda a, b, c, d, e: 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e,
}
OTHERS = {
    "damped swing": lambda a: np.exp(-3 * a) * np.cos(12 * a),
    "hypotenuse": lambda a, b: np.hypot(a + 0.1, b + 0.1),
    "Arrhenius": lambda a, b: (1 + a) * np.exp(-2000 / (300 + 200 * b)),
    "Manning": lambda a, b, c: (0.5 + a) ** (2 / 3) * np.sqrt(0.1 + b) / (1 + c),
    "resistors": lambda a, b, c: 1 / (1 / (0.2 + a) + 1 / (0.2 + b)) + 0.3 * c,
    "weir": lambda a, b, c, d: (0.6 + 0.1 * a) * (1 + b) * (0.2 + c) ** 1.5 + 0.1 * d,
}
SIZES = ((40, 0), (150, 0), (150, 0.02), (800, 0))  # rows, and noise as a share of the deviation
MODELS = {"Auto": {}, "trainbr, 10 units": {"model": "bp", "options": {"model.trainer": "br", "model.hidden": [10]}}}


def errors(law, rows, noise):
    rng = np.random.default_rng(rows)
    X = rng.random((rows + 500, law.__code__.co_argcount))
    y = law(*X.T)
    table = pd.DataFrame(X).add_prefix("x").assign(y=y + noise * y.std() * rng.normal(size=len(y)))
    runs = (nnstudio.train(table[:rows], target="y", **model) for model in MODELS.values())
    misses = (run.predict(table[rows:])["y_predicted"].to_numpy() - y[rows:] for run in runs)
    return [np.sqrt(np.mean(each**2)) / y.std() for each in misses]


if __name__ == "__main__":
    for title, laws in (("Designed on", DESIGNED_ON), ("Others", OTHERS)):
        for rows, noise in SIZES:
            found = np.array([errors(law, rows, noise) for law in laws.values()])
            cells = (f"{name} {geometric_mean(each):.2g}" for name, each in zip(MODELS, found.T, strict=True))
            print(f"{title}: {rows} rows, noise {noise:.0%}:", "; ".join(cells), flush=True)
