"""A calendar for the exporters. They cannot carry its rules, so they get the days on which anything changes."""

import numpy as np

from nnstudio.sdk import Array
from nnstudio.sdk.formula import Formula, pick


def by_day(days: Formula, dates: Array, values: Array) -> Formula:
    """`values` (dates, parts) on each of the `days`. Beyond the dates the ends hold, and a blank gives zeros."""
    starts = np.flatnonzero(np.r_[True, (values[1:] != values[:-1]).any(axis=1)])
    distinct, kinds = np.unique(np.vstack([values[starts], np.zeros(values.shape[1])]), axis=0, return_inverse=True)
    stretch: Formula = np.searchsorted(dates[starts[1:]].astype(int), days, "right")
    return pick(distinct, pick(kinds.ravel(), np.where(np.isnan(days), len(starts), stretch)))
