"""A department's pay as headcount times base pay a head, plus performance pay."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array
from nnstudio_plugins.domains.hospital.decisions import PayPlan
from nnstudio_plugins.domains.hospital.ledger import Ledger


@dataclass(frozen=True)
class Payroll:
    base_rows: list[int]
    performance_rows: list[int]
    heads: float  # on average over the year; NaN if not known
    base: float
    performance: float


def payrolls(year: Ledger, kinds: Array, staff: str | None, share: float) -> dict[str, Payroll]:
    """By department. Where the ledger has no line for performance pay, that is a `share` of the pay."""
    rows: dict[str, dict[str, list[int]]] = {}
    for row in np.flatnonzero(np.isin(kinds, ("base", "performance"))).tolist():
        rows.setdefault(year.accounts[row].department, {"base": [], "performance": []})[kinds[row]].append(row)
    found = {}
    for department, own in rows.items():
        base, performance = (float(np.nansum(year.amounts[each])) for each in own.values())
        if not own["performance"]:
            base, performance = base * (1 - share), base * share
        counts = year.drivers[staff][own["base"] or own["performance"]] if staff in year.drivers else np.empty(0)
        heads = float(counts[counts > 0].mean()) if (counts > 0).any() else np.nan
        found[department] = Payroll(own["base"], own["performance"], heads, base, performance)
    return found


def planned(year: Ledger, forecast: dict[str, Payroll], plans: dict[str, PayPlan], staff: str | None) -> list[int]:
    """Change `year` to follow the plans, and give the rows that they decide. The months keep their proportions."""
    decided = []
    for department, plan in plans.items():
        if (pay := forecast.get(department)) is None:
            continue
        heads = pay.heads if plan.heads is None else plan.heads
        more = heads / pay.heads if pay.heads > 0 else 1.0
        base = pay.base * more if plan.rate is None or np.isnan(heads) else plan.rate * heads
        performance = pay.performance * more if plan.performance is None else plan.performance
        parts = [(pay.base_rows, base), (pay.performance_rows, performance)]
        for rows, total in parts if pay.performance_rows else [(pay.base_rows, base + performance)]:
            shape = year.amounts[rows] if year.amounts[rows].sum() else np.ones_like(year.amounts[rows])
            year.amounts[rows] = shape * total / (shape.sum() or 1)
            decided += rows
            if staff in year.drivers:
                year.drivers[staff][rows] *= more
    return decided
