"""Which of a target's two outcomes is the bad one."""

from __future__ import annotations

import re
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

# English words count whole, and Chinese ones as part of a name. A negation just before one turns it round.
BAD = "bad|default|defaulted|st|distress|distressed|bankrupt|failed|problem|trouble|churn|churned|left|overdue"
BAD += "|delinquent|charged|违约|坏|不良|逾期|核销|问题|困境|破产|流失"
GOOD = "good|repaid|paid|normal|healthy|sound|stayed|active|performing|正常|好|履约|结清|按时|按期|优质|健康|在网"
NOT = "(?:no|non|not|never) |un|in|ab|未|不|非|(?<!有)(?:无|没有?)"  # 有无 only asks
YES, NO = {"1", "yes", "y", "true", "是", "有"}, {"0", "no", "n", "false", "否", "无"}
EVEN = 0.4  # if the rarer class has this share, as in a paired sample, its rarity says nothing
MOST_BAD = 0.7  # of the rows. If a heading implies more, its codes may well run the other way.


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


def bad_outcome(names: Sequence[str], shares: Array, chosen: str | None, heading: str = "") -> tuple[int, bool]:
    """Its position among the two `names`, and whether that is beyond doubt. The `heading` says what "yes" means."""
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
    if lean := _badness(words[1]) - _badness(words[0]):
        return int(lean > 0), True
    rarer, yes = int(shares.argmin()), yes_position(names)
    if yes is not None and (lean := _badness(heading)) and shares[k := yes if lean > 0 else 1 - yes] <= MOST_BAD:
        return k, True
    if shares[rarer] < EVEN:
        return rarer, yes in (None, rarer)
    return rarer if yes is None else yes, False


def yes_position(names: Sequence[str]) -> int | None:
    """If the two are a yes and a no."""
    return next((k for k in range(2) if _plain(names[k]) in YES and _plain(names[1 - k]) in NO), None)


def taken_as_bad(target: str, name: str) -> Text:
    return Text(
        "{target} = {name} is taken as the bad outcome. If it is not, choose that on the Data page.",
        target=target,
        name=name,
    )


def _badness(name: str) -> int:
    """1 if its words speak only of a bad outcome, -1 if only of a good one, and otherwise 0."""
    pattern = f"(?<![a-z])({NOT})?(?:({BAD})|{GOOD})(?![a-z])"
    found = re.findall(pattern, re.sub(r"[\W_]+", " ", name.casefold()))
    return sum({1 if bool(bad) != bool(negated) else -1 for negated, bad in found})


def _plain(name: str) -> str:
    try:
        return key_text(float(name))
    except ValueError:
        return name.strip().casefold()
