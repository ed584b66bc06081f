"""Rows and columns that only add up others, and must not be counted twice."""

from itertools import accumulate

import numpy as np

from nnstudio.sdk import Array
from nnstudio_plugins.domains.hospital.words import is_plain_total, is_total, kind_named, subject

TOLERANCE = 0.002  # for figures that were rounded one by one


def totals_among(names: list[str], amounts: Array) -> list[str]:
    """`amounts` is (names, periods), with the names in the ledger's order.

    A total says so in its name, or equals the names just above or below it, as a heading over its parts does.
    One such as “Total Medicare revenue” may instead equal the lines that share its words, wherever those are.
    """
    income = [kind_named(name) == "income" for name in names]
    plain = [k for k, name in enumerate(names) if not is_plain_total(name) and kind_named(name) != "memo"]
    # “Total income” stays if the ledger has no other income.
    found = [
        k
        for k, name in enumerate(names)
        if is_plain_total(name)
        and any(not kind_named(name) or not kind_named(names[j]) or income[j] == income[k] for j in plain)
    ]
    if plain == [] and any(kind_named(name) for name in names):
        found = [k for k, name in enumerate(names) if not kind_named(name)]
    rest = [k for k in range(len(names)) if k not in found and kind_named(names[k]) != "memo"]
    subjects = {k: subject(names[k]) for k in rest if not is_total(names[k])}
    for k in [k for k in rest if k not in subjects]:
        own = subject(names[k])
        if _made_of(amounts[k], amounts[[j for j, each in subjects.items() if own <= each]]):
            found.append(k)
            rest.remove(k)
    sums = amounts.sum(axis=1).tolist()
    for k in sorted(rest, key=lambda k: np.abs(amounts[k]).sum()):
        place, named = rest.index(k), is_total(names[k])
        below, above = rest[place + 1 :], rest[:place][::-1]
        alike = [j for j in (*above, *below) if income[j] == income[k]]
        runs = (_nearest_run(parts, sums, sums[k]) for parts in (below, above, alike) if parts)
        if any(_adds_up(amounts[k], amounts[run], named) for run in runs if named or len(run) > 1):
            found.append(k)
            rest.remove(k)
    return [names[k] for k in sorted(found)]


def _made_of(whole: Array, parts: Array) -> bool:
    """Whether the `parts` make up the `whole`, but for one at most that only happens to be named like them."""
    return len(parts) > 1 and any(
        _adds_up(whole, (parts.sum(axis=0) - spare)[None], named=True) for spare in (0, *parts)
    )


def _nearest_run(parts: list[int], sums: list[float], whole: float) -> list[int]:
    """The first few `parts`, as many as come nearest to the `whole`."""
    misses = [abs(total - whole) for total in accumulate(sums[k] for k in parts)]
    return parts[: misses.index(min(misses)) + 1]


def _adds_up(whole: Array, parts: Array, named: bool) -> bool:
    """Whether the `parts` make up the `whole` in nearly every period."""
    live = whole != 0
    if live.sum() < 4:
        return False
    shares = parts[:, live] / whole[live]
    # Lines that keep a fixed proportion may add up to another by chance.
    misses = np.abs(shares.sum(axis=0) - 1)
    telling = named or shares.std(axis=1).max() > 10 * np.median(misses) + 1e-4
    return bool(telling and np.mean(misses < TOLERANCE) >= 0.9)
