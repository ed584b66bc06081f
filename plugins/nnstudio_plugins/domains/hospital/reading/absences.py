"""What it means when a ledger has no amount: nothing was booked, the department has closed, or it is not known."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array


@dataclass(frozen=True)
class Absences:
    nil: Array  # (series, periods) where an occasional line booked nothing
    ended: Array  # (series, periods) after a series closed
    closed: Array  # (series,)
    silent: Array  # (series,) as if closed, but its rows go on with no amounts


def absences(amounts: Array, judged: Array, withheld: Array, departments: Array, per_year: int) -> Absences:
    """`amounts` and `withheld` are (series, periods).

    What a series is, is told from the `judged` periods alone, so that a partial file of actuals closes none.
    """
    present = ~np.isnan(amounts)
    counts = present.sum(axis=0)
    usual = np.array([counts[max(k - per_year, 0) : k + 1].max() for k in range(len(counts))])
    kept = (counts > 0) & (counts >= 0.5 * usual)  # periods for which the books were made up
    seen = np.pad(present[:, kept & judged], ((0, 0), (1, 0)), constant_values=True)
    gaps, seen = np.count_nonzero(seen[:, :-1] & ~seen[:, 1:], axis=1), seen[:, 1:]
    lasting, times = _lasting(seen), seen.sum(axis=1)
    life = np.count_nonzero(np.maximum.accumulate(seen, axis=1) & lasting, axis=1)
    # One long gap in a series that was otherwise regular is missing history.
    occasional = ((gaps >= 3) & (times < 2 / 3 * life)) | ((gaps >= 2) & (times <= 2))
    since, ended = np.count_nonzero(~lasting, axis=1), ~_lasting(present) & kept
    stopped = (times > 0) & ~occasional & (since >= max(per_year // 4, 2)) & ended.any(axis=1)
    silent = stopped & (withheld & ended & judged).any(axis=1)
    closed = stopped & ~silent
    # An occasional line closes with the rest of its department.
    going = departments[(times > 0) & ~occasional & ~closed]
    closed |= occasional & np.isin(departments, departments[closed]) & ~np.isin(departments, going)
    closed &= since <= 2 * per_year  # the forecast leaves out the others anyway
    return Absences(~present & kept & occasional[:, None], ended & closed[:, None], closed, silent)


def _lasting(present: Array) -> Array:
    """Whether there is a value in this period or a later one."""
    return np.maximum.accumulate(present[:, ::-1], axis=1)[:, ::-1]
