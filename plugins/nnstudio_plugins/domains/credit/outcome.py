"""Whether there are two outcomes, which is the bad one, and whether there are enough of each."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nnstudio.sdk import Array, Setup, Text, UserError, names_of
from nnstudio.sdk.outcomes import EVEN, bad_outcome, yes_position
from nnstudio.sdk.risk import bad_position

if TYPE_CHECKING:
    from pandas import DataFrame

DOMAINS = ("credit-default",)
FEWEST = 30  # of each outcome
NOT_CLASSES = Text("A credit model sorts accounts into good and bad. Predict the outcome as classes, not as a number.")


def require_two(target: str, names: list[str]) -> None:
    values = {"name": target, "known": ", ".join(f"“{name}”" for name in names[:6]) or "–", "count": len(names)}
    if len(names) > 2:
        message = Text(
            "“{name}” has {count} different values, such as {known}. It must have two: one for good accounts and one "
            "for bad. Recode it, and leave it blank for accounts that are neither yet.",
            **values,
        )
        raise UserError(message)
    if len(names) < 2:
        message = Text(
            "“{name}” has only the value {known}. At least {fewest} good and {fewest} bad accounts are needed. "
            "A blank counts as neither, so fill in any that stand for the other outcome.",
            fewest=FEWEST,
            **values,
        )
        raise UserError(message)


def find_bad(target: str, names: list[str], shares: Array, chosen: str | None) -> tuple[int, bool]:
    """As `bad_outcome`, but never by the toss of a coin, which could approve the worst applicants."""
    position, sure = bad_outcome(names, shares, chosen, target)
    if not sure and shares.min() >= EVEN and yes_position(names) is None:
        message = Text(
            "“{name}” holds “{first}” and “{second}” about equally often, and their names do not say which is a "
            "default. Choose the “Bad outcome” under “Kind of job” on the Data page (domain.bad_class).",
            name=target,
            first=names[0],
            second=names[1],
        )
        raise UserError(message)
    return position, sure


def require_enough(bad: Array) -> None:
    count = int(bad.sum())
    if min(count, len(bad) - count) < FEWEST:
        message = Text(
            "There are {bad} bad and {good} good accounts to learn from. A model needs at least {fewest} of each, and "
            "some hundreds to be trusted. Add earlier years or similar products, or count shorter arrears as bad.",
            bad=count,
            good=len(bad) - count,
            fewest=FEWEST,
        )
        raise UserError(message)


def bad_rows(targets: DataFrame, setup: Setup) -> Array:
    """Of the targets as a step gets them."""
    if names_of(targets, "number"):
        raise UserError(NOT_CLASSES)
    return targets.iloc[:, 0].cat.codes.to_numpy() == bad_position(setup)
