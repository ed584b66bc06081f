"""Hospital budgets: from the ledger to next year's budget, and on to its execution."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.domains.hospital.domain import HospitalBudget
from nnstudio_plugins.domains.hospital.tabs.assumptions import Assumptions
from nnstudio_plugins.domains.hospital.tabs.execution import ExecutionTab
from nnstudio_plugins.domains.hospital.tabs.grid import BudgetGrid
from nnstudio_plugins.domains.hospital.tabs.pay import Pay
from nnstudio_plugins.domains.hospital.tabs.results import Lines, YearAhead
from nnstudio_plugins.domains.hospital.workbook import Workbook


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [HospitalBudget, YearAhead, Lines, BudgetGrid, Assumptions, Pay, ExecutionTab, Workbook]
