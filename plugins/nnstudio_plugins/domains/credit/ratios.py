"""Finding the ratios and differences of amounts that tell more than the amounts do apart."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Grid, State, Text, View, fresh_name, names_of, option
from nnstudio.sdk.formula import Columns
from nnstudio.sdk.risk import chance, log_odds, required_directions
from nnstudio_plugins.domains.credit.outcome import DOMAINS, bad_rows

if TYPE_CHECKING:
    from pandas import DataFrame

BANDS, FEWEST_VALUES, PENALTY = 10, 30, 8.0
CLEAR = 22  # with the allowance for the number of pairs, a strength that chance hardly ever reaches
MOST_AMOUNTS, MOST_ROWS, MOST_CELLS, SHORTLIST = 70, 40_000, 3e7, 60


class Ratios(sdk.Preprocessor):
    id = "ratios"
    title = Text("Find telling ratios")
    summary = Text("Adds the ratios and differences of amounts, such as debt to income, that say more about the risk.")
    domains = DOMAINS

    class Options(sdk.Options):
        most: int = option(8, Text("Most to add"), Text("Only those that clearly help are added."), ge=1, le=SHORTLIST)

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        """Forward selection, by a score test of each pair's bands against a model that adds up each input's own."""
        step = len(columns) // MOST_ROWS + 1
        columns, bad = columns[::step], bad_rows(targets, ctx.setup)[::step]
        numbers = {name: columns[name].to_numpy() for name in names_of(columns, "number")}
        bands = {name: _banded(values) for name, values in numbers.items()}
        bands |= {name: columns[name].cat.codes.to_numpy() + 1 for name in names_of(columns, "text")}
        odds = np.full(len(bad), log_odds(bad.mean()))
        # An input with a required direction stays out: a ratio would give it a way round.
        free = [name for name in numbers if name not in required_directions(ctx.setup)]
        amounts = [name for name in free if len(np.unique(numbers[name])) > FEWEST_VALUES]
        amounts = sorted(amounts, key=lambda name: -_strength(bands[name], *_errors(odds, bad)))[:MOST_AMOUNTS]
        odds += _added_up(list(bands.values()), odds, bad, ctx)
        pairs = [(a, sign, b) for a, b in combinations(amounts, 2) for sign in "÷−"]
        some = slice(None, None, int(len(pairs) * len(bad) // MOST_CELLS) + 1)

        def banded(pair: tuple[str, str, str], rows: slice = slice(None)) -> Array:
            ctx.check()
            return _banded(_combined(numbers[pair[0]][rows], pair[1], numbers[pair[2]][rows]))

        errors = _errors(odds[some], bad[some])
        ranked = sorted(pairs, key=lambda pair: -_strength(banded(pair, some), *errors))
        waiting, chosen = {pair: banded(pair) for pair in ranked[:SHORTLIST]}, list[list[str]]()
        while waiting and len(chosen) < self.options.most:
            errors = _errors(odds, bad)
            strength, best = max((_strength(band, *errors), pair) for pair, band in waiting.items())
            if strength < CLEAR + 2 * np.log(len(pairs)):
                break
            band = waiting.pop(best)
            odds += _newton_step(band, *errors).clip(-1, 1)[band]
            chosen.append(list(best))
        return {"pairs": chosen}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        from pandas import DataFrame

        return columns.join(DataFrame(_added(state, columns), columns.index)) if state["pairs"] else columns

    def formula(self, state: State, columns: Columns) -> Columns:
        return columns | _added(state, columns)

    def views(self, state: State) -> list[View]:
        rows = tuple((" ".join(pair),) for pair in state["pairs"])
        return [Grid(Text("Ratios and differences that were added"), (Text("New input"),), rows)] if rows else []


def _added(state: State, columns: Any) -> Columns:
    return {fresh_name(f"{a} {s} {b}", columns): _combined(columns[a], s, columns[b]) for a, s, b in state["pairs"]}


def _combined(a: Array, sign: str, b: Array) -> Array:
    """A ratio is taken as a share of both, which ranks alike and survives zeros. Rounding keeps equal ones equal."""
    return np.round(a - b if sign == "−" else a / np.maximum(np.abs(a) + np.abs(b), 1e-30), 8)


def _banded(values: Array) -> Array:
    sample = np.sort(values[:: len(values) // 2000 + 1])
    edges = sample[np.arange(1, BANDS) * len(sample) // BANDS]
    return (values > edges[:, None]).sum(axis=0, dtype=np.uint8).astype(np.intp)


def _added_up(bands: list[Array], start: Array, bad: Array, ctx: Context) -> Array:
    """What the inputs add to the log odds apart, by backfitting with a penalty on each band's effect."""
    odds, effects = start.copy(), [np.zeros(band.max() + 1) for band in bands]
    for band, effect in [*zip(bands, effects, strict=True)] * 4:
        ctx.check()
        residuals, variances = _errors(odds, bad)
        step = (np.bincount(band, residuals) - PENALTY * effect) / (np.bincount(band, variances) + PENALTY)
        effect += (step := step.clip(-1, 1))
        odds += step[band]
    return odds - start


def _errors(odds: Array, bad: Array) -> tuple[Array, Array]:
    """Each row's residual and its variance."""
    expected = chance(odds)
    return bad - expected, expected * (1 - expected)


def _newton_step(band: Array, residuals: Array, variances: Array) -> Array:
    return np.bincount(band, residuals) / (np.bincount(band, variances) + 1)


def _strength(band: Array, residuals: Array, variances: Array) -> float:
    return float(np.bincount(band, residuals) @ _newton_step(band, residuals, variances))
