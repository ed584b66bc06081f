"""Small simulated problems for the checks."""

import numpy as np
import pandas as pd

from nnstudio.sdk import Dataset, Picture, Recording, Task, media_column


def easy_problem(task: Task, outputs: int, rows: int = 300, seed: int = 0) -> Dataset:
    """Nearly linear: targets with a little noise, or classes or clusters in separate clouds."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    if task == "regression":
        Y = 0.7 * (X[:, :outputs] + X[:, 2:]) + 0.05 * rng.normal(size=(rows, outputs))
    else:
        Y = np.eye(outputs)[np.arange(rows) % outputs]
        X = 0.4 * X + 2.5 * (Y @ np.eye(3)[:outputs] - 0.4)
    if task == "clustering":
        Y, outputs = Y[:, :0], 0
    return Dataset(X, Y, task, ("a", "b", "c"), tuple(f"y{k}" for k in range(outputs)))


def mixed_columns(rows: int = 120) -> pd.DataFrame:
    """Numbers, text and dates, each with some blanks, and a constant."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": rng.uniform(1, 9, rows),
            "weight": rng.uniform(10, 20, rows),
            "constant": 3.0,
            "colour": pd.Categorical(rng.choice(["red", "green", "蓝"], rows)),
            "day": pd.date_range("2024-01-01", periods=rows, unit="us"),
        }
    )
    frame.loc[5::17, ["size", "colour", "day"]] = np.nan
    return frame


def media_columns(kind: str, rows: int = 20) -> pd.DataFrame:
    """Recordings of two lengths, or pictures of mixed sizes and colours, with one blank, beside a column of numbers."""
    rng, cells = np.random.default_rng(0), list[Recording | Picture | None]()
    for row in range(rows):
        if kind == "recording":
            times = np.arange(512 + 128 * (row % 2)) / 200
            cells.append(Recording(str(row), np.sin((8 + row) * times) + rng.normal(0, 0.1, len(times)), 200.0))
        else:
            cells.append(Picture(str(row), rng.integers(0, 256, (24 + row, 32, 1 + 2 * (row % 2)), np.uint8)))
    cells[5] = None
    return pd.DataFrame({"sample": media_column(cells), "size": rng.uniform(1, 9, rows)})
