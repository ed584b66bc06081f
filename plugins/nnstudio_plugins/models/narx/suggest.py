"""Which lags are worth having, judged by straight-line fits; and the lags that the user typed instead."""

import re
from collections.abc import Sequence

import numpy as np

from nnstudio.sdk import Array, Context, Text, UserError

LONGEST_LAG = 2000


def stepwise(H: Array, Y: Array, given: Sequence[int], ctx: Context, most: int = 40, leniency: float = 1) -> list[int]:
    """The `given` columns of H, then one at a time those that lower the Bayesian information criterion.

    `leniency` is the share of the usual gain that is asked of each.
    """
    rows, chosen = len(H), list(given)
    both = np.hstack([H, Y]) - np.append(H.mean(axis=0), Y.mean(axis=0))
    products = both.T @ both
    floor, width = 1e-8 * products.diagonal() + 1e-100, H.shape[1]

    def sweep(index: int) -> None:
        if products[index, index] > floor[index]:
            products[:] -= np.outer(products[index], products[index] / products[index, index])

    for index in chosen:
        sweep(index)
    while width and len(chosen) < min(len(given) + most, rows // 5):
        ctx.check()
        spread = products.diagonal()
        gains = products[:width, width:] ** 2 / np.maximum(np.outer(spread[:width], spread[width:]), 1e-200)
        gains = np.where(spread[:width] > floor[:width], (gains * (spread[width:] > floor[width:])).max(axis=1), 0)
        best = int(gains.argmax())
        # With very many rows everything is significant, so a lag must also matter.
        if gains[best] < leniency * max(1 - np.exp(-(np.log(rows) + np.log(width)) / rows), 0.001):
            break
        chosen.append(best)
        sweep(best)
    return chosen


def typed_lags(text: str, names: Sequence[str]) -> dict[str, list[int]]:
    """From “0, 1” or “Temperature: 0, 1; Price: 0”. A name stands also for the columns that steps made of it."""
    lags: dict[str, list[int]] = {}
    for part in filter(str.strip, re.split(r"[;；\n]", text)):
        name, _, numbers = (each.strip() for each in part.replace("：", ":").rpartition(":"))
        words = re.findall(r"[^\s,，、\[\]]+", numbers)
        if not all(word.isascii() and word.isdigit() and len(word) < 6 for word in words):
            raise UserError(Text("“{text}” should be lags such as “0, 1” or “Temperature: 0, 1”.", text=part.strip()))
        meant = [each for each in names if each == name or each.startswith((f"{name} = ", f"{name} ("))]
        if name and not meant:
            raise UserError(Text("There is no input “{name}” to give lags to.", name=name))
        found = checked([int(word) for word in words], 0)
        lags = lags | dict.fromkeys(meant, found) if name else dict.fromkeys(names, found) | lags
    return lags


def checked(lags: Sequence[int], least: int) -> list[int]:
    if not all(least <= lag <= LONGEST_LAG for lag in lags):
        raise UserError(Text("These lags must be from {least} to {most}.", least=least, most=LONGEST_LAG))
    return sorted(set(lags))
