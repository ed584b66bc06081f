"""The training table as a lender's: the bad class settled, young accounts set aside and suspect columns left out."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Array, Label, Setup, Text, Tidied, UserError, kind_of, percent
from nnstudio.sdk.outcomes import outcomes, taken_as_bad
from nnstudio.sdk.risk import BAD_POSITION, FALLING, RISING
from nnstudio_plugins.domains.credit.outcome import find_bad, require_enough, require_two
from nnstudio_plugins.domains.credit.suspects import follows_outcome, suspects
from nnstudio_plugins.domains.credit.vintages import month_numbers, months_to_mature

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def tidy_accounts(frame: DataFrame, setup: Setup, options: Any) -> Tidied:
    _check(setup)
    target, time = setup.targets[0], setup.time
    codes, names = outcomes(frame[target])
    require_two(target, names)
    position, sure = find_bad(target, names, np.bincount(codes[codes >= 0]) / np.sum(codes >= 0), options.bad_class)
    bad, judged = codes == position, codes >= 0
    notes: list[Label] = []
    warnings: list[Label] = []
    if options.bad_class is None:
        (notes if sure else warnings).append(taken_as_bad(target, names[position]))
    if time and follows_outcome(frame[time][judged], bad[judged]):
        message = Text(
            "“{name}” gives the outcome away, so it cannot be the application date and is not used. "
            "The test is on accounts picked at random.",
            name=time,
        )
        warnings.append(message)
        setup = replace(setup, time=None)
    elif time:
        judged &= frame[time].notna().to_numpy()
        young = _too_young(frame[time], bad, judged, options, notes)
        if kind_of(frame[time]) == "date":
            # As a number it only orders the rows. A date would also become an input, which new applicants all exceed.
            frame = frame.assign(**{time: (frame[time] - np.datetime64(0, "D")) / np.timedelta64(1, "D")})
        frame, bad, judged = frame[~young], bad[~young], judged[~young]
    elif options.months_to_judge:
        raise UserError(Text("To leave out young accounts, say which column holds the application date."))
    require_enough(bad[judged])
    spoken_for = {target, time, *setup.series}.union(*setup.roles.values())
    return Tidied(
        frame,
        replace(setup, domain=setup.domain | {BAD_POSITION: position}),
        learned={"rate": float(bad[judged].mean()), "defaults": int(bad[judged].sum())},
        ignored=suspects(frame.loc[judged, [name for name in frame if name not in spoken_for]], bad[judged]),
        notes=tuple(notes),
        warnings=tuple(warnings),
    )


def _check(setup: Setup) -> None:
    if len(setup.targets) != 1 or setup.horizon:
        raise UserError(Text("A credit model predicts one column, which says whether each account went bad."))
    for name in setup.roles.get(RISING, ()):
        if name in setup.roles.get(FALLING, ()):
            raise UserError(Text("“{name}” cannot both raise and lower the risk. Choose one direction.", name=name))


def _too_young(dates: Series[Any], bad: Array, judged: Array, options: Any, notes: list[Label]) -> Array:
    """The bad ones go too, or the latest months would seem worse than they were."""
    months, needed = month_numbers(dates), options.months_to_judge
    if months is None and needed:
        raise UserError(Text("To leave out young accounts, “{name}” must hold dates.", name=dates.name))
    if months is None or not judged.any():
        return np.zeros(len(bad), bool)
    latest = months[months <= np.nanquantile(months, 0.99) + 12].max()  # and not a mistyped year, or 9999-12-31
    ages = np.maximum(latest - months, 0)
    if needed is None:
        needed = months_to_mature(ages[judged], bad[judged]) if bad[judged].any() else 0
    young = judged & (ages < needed)
    if young.any() and young.sum() == judged.sum():
        message = Text("No account is {months} months older than the latest. Lower “Months to judge”.", months=needed)
        raise UserError(message)
    if young.any():
        message = Text(
            "The {count} accounts of the last {months} months are left out as too young to judge: {young} of them have "
            "gone bad so far, against {old} of the older ones. “Months to judge” changes this.",
            count=young.sum(),
            months=needed,
            young=percent(bad[young].mean()),
            old=percent(bad[judged & ~young].mean()),
        )
        notes.append(message)
    return young
