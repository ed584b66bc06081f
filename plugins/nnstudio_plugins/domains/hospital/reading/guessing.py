"""What to forecast when no heading names an amount."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nnstudio.sdk import Setup, names_of

if TYPE_CHECKING:
    from pandas import DataFrame

WORKLOADS = ("visits", "bed_days", "operations")


def likely_amounts(frame: DataFrame, setup: Setup) -> tuple[str, ...]:
    """The workload, if the other numbers are all smaller counts; or else the one column that could be money."""
    given = set(setup.keys).union(*setup.roles.values())
    free = [name for name in names_of(frame, "number") if name not in given]
    work = next((setup.roles[role] for role in WORKLOADS if role in setup.roles), ())
    most = frame[work[0]].sum() if work else -1
    money = [name for name in free if (frame[name].dropna() % 1).any() or frame[name].abs().sum() > most]
    return work if not money else tuple(money) if len(money) == 1 else ()
