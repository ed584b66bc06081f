"""Every export is tried on made-up rows first, and refused unless it predicts what the run does."""

from collections.abc import Sequence

import numpy as np
from pandas import DataFrame

from nnstudio.core.run import RunRecord
from nnstudio.sdk import Array, Input, Text
from nnstudio.sdk.formula import NoFormula
from nnstudio.sdk.portable import Arrays

ROWS, WHOLE_ROWS = 64, 48
TOLERANCE = 1e-6  # of the spread. A tenth of what is promised, since each language rounds in its own way.


def trial_rows(inputs: Sequence[Input]) -> Arrays:
    """Within the training range; the last rows have blanks and a label that training never saw."""
    rng, rows = np.random.default_rng(0), {}
    for seen in inputs:
        if seen.kind == "text":
            values: Array = np.array(seen.labels or [None], object)[rng.integers(len(seen.labels) or 1, size=ROWS)]
            values[-1] = "unseen label"
        else:
            values = rng.uniform(seen.low, seen.high, ROWS)
            values = (values / 1e6).astype("datetime64[s]").astype("datetime64[us]") if seen.kind == "date" else values
        values[WHOLE_ROWS + np.flatnonzero(rng.random(ROWS - WHOLE_ROWS - 1) < 0.2)] = None
        rows[seen.name] = values
    return rows


def spreads(run: RunRecord, results: Arrays) -> dict[str, float]:
    """Of each result that is a number: how far a simple guess is off, or else how much it varies."""
    scores = run.result.baselines[-1].scores if run.result.baselines else {}
    return {
        name: 1.0 if name.startswith("probability_") else scores.get(name, {}).get("rmse") or _deviation(values)
        for name, values in results.items()
        if values.dtype.kind == "f"
    }


def compare(run: RunRecord, ours: Arrays, theirs: DataFrame) -> None:
    """`theirs` are the columns that the run itself adds."""
    sizes = spreads(run, ours)
    for name, values in ours.items():
        if (column := theirs.get(f"{name}_predicted", theirs.get(name))) is None:
            continue
        if name in sizes:
            same = np.isclose(values, column.to_numpy(float), 1e-12, TOLERANCE * sizes[name], equal_nan=True).all()
        else:
            same = all(str(a) == str(b) for a, b in zip(values, column, strict=True) if a is not None)
        if not same:
            message = Text(
                "Written out, this model did not give the same “{name}” as it does here, so it is not exported. "
                "Very large weights can do that: try a penalty, or another model.",
                name=name,
            )
            raise NoFormula(message)


def _deviation(values: Array) -> float:
    known = values[np.isfinite(values)]
    return float(known.std()) if len(known) else 0.0
