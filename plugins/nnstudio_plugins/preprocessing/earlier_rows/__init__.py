"""Inputs made from earlier rows: lags, averages, changes and running totals."""

from __future__ import annotations

from math import ceil
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from nnstudio import sdk
from nnstudio.sdk import Lookback, Reach, Setup, Text, UserError, hookimpl, option
from nnstudio.sdk.portable import Portable
from nnstudio.sdk.steps import columns_option
from nnstudio_plugins.preprocessing.earlier_rows.arithmetic import Scope, averages, changes, lags, totals

if TYPE_CHECKING:
    from pandas import DataFrame

FURTHEST = 10_000  # rows; a run keeps twice as many, so new rows get what they would have got in training
Length = Annotated[int, Field(ge=1, le=FURTHEST)]


class ColumnByColumn(Lookback):
    """Adds columns beside each chosen one, named like “Rain (lag 1)”."""

    def derive(self, columns: DataFrame, setup: Setup) -> DataFrame:
        return self.portable(setup).on(columns)

    def scope(self, setup: Setup) -> Scope:
        for name in set(setup.targets).intersection(self.options.columns):
            message = Text(
                "“{step}” acts on inputs, but “{name}” is a target. "
                "To learn from a target's own past, set a horizon: a forecast does that by itself.",
                step=self.title,
                name=name,
            )
            raise UserError(message)
        return Scope(self.options.columns, setup.keys)


class Lags(ColumnByColumn):
    id = "lags"
    title = Text("Earlier values (lags)")
    summary = Text("Adds each input's values in earlier rows, for effects that come late.")
    order = 1
    phrases = (Text("lag {count}"),)

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        lags: list[Length] = option(
            [1], Text("Rows back"), Text("Such as 1, 2, 7. Each makes a new input."), min_length=1, max_length=100
        )

    def portable(self, setup: Setup) -> Portable:
        return Portable(lags, scope=self.scope(setup), backs=sorted(set(self.options.lags)))

    def reach(self) -> Reach:
        return Reach(rows=max(self.options.lags), beyond="nothing")


class Averages(ColumnByColumn):
    id = "moving-average"
    title = Text("Moving averages")
    summary = Text("Adds each input's average over the latest rows or days, for effects that build up slowly.")
    order = 2
    phrases = (
        Text("mean {count} days"), Text("mean {count}"), Text("exp. mean {count} days"), Text("exp. mean {count}"),
    )  # fmt: skip

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        lengths: list[Length] = option(
            [7],
            Text("Lengths"),
            Text("Such as 7, 30. Each makes a new input, and counts the row itself."),
            min_length=1,
            max_length=100,
        )
        unit: Literal["rows", "days"] = option(
            "rows",
            Text("Counted in"),
            Text("Days suit readings that were taken at uneven times."),
            labels={"rows": Text("Rows"), "days": Text("Days")},
        )
        method: Literal["plain", "exponential"] = option(
            "plain",
            Text("Weights"),
            Text("Exponential weights fade with age, and have the same mean age as equal ones of that length."),
            labels={"plain": Text("Equal"), "exponential": Text("Exponential")},
        )

    def portable(self, setup: Setup) -> Portable:
        return Portable(
            averages,
            scope=self.scope(setup),
            lengths=sorted(set(self.options.lengths)),
            time=setup.time if self.options.unit == "days" else None,
            fading=self.options.method == "exponential",
        )

    def reach(self) -> Reach:
        # 95% of the exponential weights lie within one and a half lengths.
        plain = self.options.method == "plain"
        length = ceil(max(self.options.lengths) * (1 if plain else 1.5))
        if self.options.unit == "days":
            return Reach(days=length)
        return Reach(rows=length - 1, beyond="nothing" if plain else "little")


class Changes(ColumnByColumn):
    id = "change"
    title = Text("Difference or growth rate")
    summary = Text("Adds how much each input has changed since an earlier row.")
    order = 3
    phrases = (Text("difference {count}"), Text("growth {count}"))

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        method: Literal["difference", "growth"] = option(
            "difference",
            Text("Change as a"),
            Text("A growth rate is the difference over the size of the earlier value. After a zero it is blank."),
            labels={"difference": Text("Difference"), "growth": Text("Growth rate")},
        )
        lag: int = option(
            1, Text("Rows back"), Text("For monthly rows, 12 gives the change on the year before."), ge=1, le=FURTHEST
        )

    def portable(self, setup: Setup) -> Portable:
        return Portable(changes, scope=self.scope(setup), method=self.options.method, back=self.options.lag)

    def reach(self) -> Reach:
        return Reach(rows=self.options.lag, beyond="nothing")


class Accumulation(ColumnByColumn):
    id = "accumulate"
    title = Text("Grey accumulation")
    summary = Text("Adds each input's running total (AGO), in which the noise of single rows evens out.")
    order = 4
    phrases = (Text("total"),)

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        length: int | None = option(
            None,
            Text("Rows added up"),
            Text("The total of this many latest rows. Empty: of all so far, up to 10,000."),
            ge=2,
            le=FURTHEST,
        )

    def portable(self, setup: Setup) -> Portable:
        return Portable(totals, scope=self.scope(setup), length=self.options.length or FURTHEST)

    def reach(self) -> Reach:
        length = self.options.length
        return Reach(rows=length - 1, beyond="nothing") if length else Reach(rows=1, beyond="all")


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Lags, Averages, Changes, Accumulation]
