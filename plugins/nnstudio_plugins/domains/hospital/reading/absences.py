"""What it means when a ledger has no amount: nothing was booked, the department has closed, or it is not known."""

import numpy as np

from nnstudio.sdk import Array


def absences(amounts: Array, judged: Array, per_year: int) -> tuple[Array, Array]:
    """Like `amounts` (series, periods) each: where an occasional line booked nothing, and where a series has closed.

    Which series those are is told from the `judged` periods alone, so that a partial file of actuals closes none.
    """
    present = ~np.isnan(amounts)
    counts = present.sum(axis=0)
    usual = np.array([counts[max(k - per_year, 0) : k + 1].max() for k in range(len(counts))])
    kept = (counts > 0) & (counts >= 0.5 * usual)  # periods for which the books were closed
    seen = present[:, kept & judged]
    if not seen.size:
        return np.zeros_like(present), np.zeros_like(present)
    begun, lasts = np.maximum.accumulate(seen, axis=1), np.maximum.accumulate(seen[:, ::-1], axis=1)[:, ::-1]
    gaps = np.count_nonzero(seen[:, :-1] & ~seen[:, 1:], axis=1) + ~seen[:, 0]
    occasional = (gaps >= 2) & (seen.sum(axis=1) < 2 / 3 * (begun & lasts).sum(axis=1))
    occasional |= (seen.sum(axis=1) == 1) & (gaps >= 2)
    # A long gap in one that was otherwise regular is missing history.
    occasional &= (gaps >= 3) | (seen.sum(axis=1) <= 2)
    silent = np.count_nonzero(~lasts, axis=1)
    closed = seen.any(axis=1) & ~occasional & (silent >= max(per_year // 4, 2))
    ended = ~np.maximum.accumulate(present[:, ::-1], axis=1)[:, ::-1]
    lately = closed & (silent <= 2 * per_year)  # the forecast leaves out the others anyway
    return ~present & kept & occasional[:, None], ended & kept & lately[:, None]
