"""What the user has decided, as the project keeps it: by name, so that it outlives retraining."""

from typing import Literal

from nnstudio.sdk import Options, Text
from nnstudio.sdk.scenarios import Change
from nnstudio_plugins.domains.hospital.ledger import Account

Scenario = Literal["base", "high", "low"]
SCENARIOS: dict[str, str] = {"base": Text("Base"), "high": Text("High"), "low": Text("Low")}


class Fixed(Options):
    """A cell that no forecast, scenario or cap moves."""

    account: Account
    period: str
    amount: float  # in the ledger's unit
    reason: str | None = None  # None if it was locked without being typed
    locked: bool = False


class PayPlan(Options):
    """Of one department. What is None follows the forecast."""

    heads: float | None = None
    rate: float | None = None  # base pay a head and year, in the ledger's unit
    performance: float | None = None


class Outcome(Options):
    """Of one scenario."""

    changes: list[Change]
    totals: list[float]  # for each account


class Approval(Options):
    """With the figures that the budget came from, which retraining would change too."""

    scenario: Scenario
    accounts: list[Account]
    amounts: list[list[float]]
    drivers: dict[str, list[list[float]]]  # 0 where there was no plan
    forecast: list[list[float]]  # before any cell was fixed
    uncapped: list[list[float]]
    outcomes: dict[Scenario, Outcome]
