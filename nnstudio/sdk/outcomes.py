"""Which of a target's two outcomes is the bad one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import field_validator

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.columns import kind_of
from nnstudio.sdk.errors import UserError
from nnstudio.sdk.options import Options, option
from nnstudio.sdk.setup import Setup
from nnstudio.sdk.text import Label, Text, key_text, percent

if TYPE_CHECKING:
    from pandas import DataFrame, Series

BAD = {"bad", "default", "defaulted", "st", "*st", "distress", "distressed", "bankrupt", "failed", "problem", "trouble"}
BAD |= {"churn", "churned", "left", "违约", "坏", "问题", "问题平台", "困境", "破产", "流失"}
GOOD = {"good", "repaid", "paid", "normal", "healthy", "sound", "stayed", "active"}
GOOD |= {"正常", "好", "履约", "健康", "在网"}
YES = {"1", "yes", "y", "true", "是"}
EVEN = 0.4  # if the rarer class has this share, as in a paired sample, its rarity says nothing


class OutcomeOptions(Options):
    bad_class: str | None = option(
        None,
        Text("Bad outcome"),
        Text("The outcome to warn of. Automatic goes by its name, or else takes the rarer."),
        labels={"": Text("Automatic")},
    )

    @field_validator("bad_class", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        return value if value is None else str(value)


def outcomes(column: Series[Any]) -> tuple[Array, list[str]]:
    """Each row's class, or -1 for a blank, and the classes' names in the order that the engine gives them."""
    codes, values = (column if kind_of(column) == "number" else column.astype("str")).factorize(sort=True)
    return codes, [key_text(value) for value in values]


def outcome_choices(frame: DataFrame, setup: Setup) -> dict[str, Sequence[tuple[Any, Label]]]:
    """For `Domain.choices`."""
    codes, names = outcomes(frame[setup.targets[0]]) if setup.targets else (None, [])
    if codes is None or len(names) != 2:
        return {"bad_class": []}
    shares = [percent((codes == k).sum() / (codes >= 0).sum(), 0) for k in range(2)]
    return {"bad_class": [(n, Text("{name} ({share})", name=n, share=s)) for n, s in zip(names, shares, strict=True)]}


def bad_outcome(names: Sequence[str], shares: Array, chosen: str | None) -> tuple[int, bool]:
    """Its position among the two `names`, and whether that is beyond doubt."""
    words = [_plain(name) for name in names]
    if chosen in names:
        return names.index(chosen), True
    if chosen is not None:
        if _plain(chosen) not in words:
            message = Text(
                "The bad outcome is set to “{chosen}”, but the target holds “{first}” and “{second}”.",
                chosen=chosen,
                first=names[0],
                second=names[1],
            )
            raise UserError(message)
        return words.index(_plain(chosen)), True
    for k in range(2):
        if words[k] in BAD or words[1 - k] in GOOD:
            return k, True
    rarer, yes = int(shares.argmin()), next((k for k in range(2) if words[k] in YES), None)
    if shares[rarer] < EVEN:
        return rarer, yes in (None, rarer)
    return rarer if yes is None else yes, False


def taken_as_bad(target: str, name: str) -> Text:
    return Text(
        "{target} = {name} is taken as the bad outcome. If it is not, choose that on the Data page.",
        target=target,
        name=name,
    )


def _plain(name: str) -> str:
    try:
        return key_text(float(name))
    except ValueError:
        return name.strip().casefold()
