"""Whether a new batch of applicants is like the accounts that the model was built on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import (
    NEW_ROWS,
    Analysis,
    Array,
    Cell,
    Figure,
    Figures,
    Grid,
    Note,
    Plot,
    Series,
    Study,
    Text,
    UserError,
    View,
    percent,
)
from nnstudio.sdk.explaining import used_inputs
from nnstudio.sdk.risk import chance
from nnstudio.sdk.views import Look
from nnstudio_plugins.domains.credit.bands import Bands
from nnstudio_plugins.domains.credit.outcome import DOMAINS
from nnstudio_plugins.domains.credit.policy import Policy
from nnstudio_plugins.domains.credit.tested import Tested, default_odds, tested

if TYPE_CHECKING:
    from pandas import DataFrame

FEWEST_ROWS, FEW_ROWS = 30, 200
SOME_SHIFT, LARGE_SHIFT = 0.1, 0.25


class Stability(Analysis):
    id = "credit-stability"
    title = Text("Stability")
    summary = Text("Whether a new batch of applicants is like the accounts that the model was built on.")
    order = 1
    page = "use"
    leads = False
    domains = DOMAINS
    slots = (NEW_ROWS,)

    def views(self, study: Study) -> list[View]:
        rows = study.attached(NEW_ROWS)
        if rows is None:
            return [Note(Text("Load or paste a batch of new applicants to compare it."), "info")]
        if len(rows) < FEWEST_ROWS:
            message = Text("A comparison needs {fewest} applicants, not {count}.", fewest=FEWEST_ROWS, count=len(rows))
            raise UserError(message)
        rows = rows[[seen.name for seen in used_inputs(study, rows)]]
        accounts, policy, odds = tested(study), Policy.of(study), default_odds(study, study.outputs(rows))
        expected, found = _by_tenth(accounts, odds)
        index = stability_index(expected, found)
        before = percent(float(accounts.shares @ policy.approves(accounts.odds)))
        risk = percent(float(accounts.shares @ accounts.predicted))
        figures = (
            Figure(
                Text("Score PSI: {state}", state=_state(index)[0]),
                f"{index:.3f}",
                Text("The population stability index. Under 0.1 is stable; over 0.25, review the model."),
            ),
            Figure(
                Text("Approved (was {share})", share=before),
                percent(policy.approves(odds).mean()),
                Text("In the new batch, at the present cut-off."),
            ),
            Figure(
                Text("Expected bad (was {share})", share=risk),
                percent(chance(odds).mean()),
                Text("The mean default probability of the new batch."),
            ),
        )
        places = np.arange(len(found))
        series = (
            Series("bars", Text("Test accounts"), places, 100 * expected / expected.sum()),
            Series("bars", Text("New batch"), places, 100 * found / found.sum()),
        )
        names = tuple(str(place + 1) for place in places)
        plot = Plot(Text("Scores"), Text("Decile, riskiest first"), Text("Share (%)"), series, categories=names)
        if len(rows) < FEW_ROWS:
            chance_level = f"{(len(found) - 1) / len(rows):.2f}"
            study.notes.append(Text("With so few rows, chance alone gives a PSI near {index}.", index=chance_level))
        shifted = Note(Text("The new batch's scores have shifted. Review the model before relying on it."), "warning")
        warnings = [shifted] * (index >= LARGE_SHIFT and len(rows) >= FEW_ROWS)
        return [Figures(figures), *warnings, plot, _inputs(study, rows, accounts.weights)]


def stability_index(expected: Array, found: Array) -> float:
    """From counts by band. A band that is empty on one side is given half a row of the smaller sample."""
    least = 0.5 / min(expected.sum(), found.sum())
    before, after = (np.maximum(counts / counts.sum(), least) for counts in (expected, found))
    return float((after - before) @ np.log(after / before))


def _by_tenth(accounts: Tested, odds: Array) -> tuple[Array, Array]:
    firsts = np.flatnonzero(np.diff(accounts.tenths())) + 1
    edges = (accounts.odds[firsts] + accounts.odds[firsts - 1]) / 2
    return accounts.by_tenth().sizes, np.bincount(np.searchsorted(-edges, -odds), minlength=len(edges) + 1)


def _state(index: float) -> tuple[str, Look]:
    if index < SOME_SHIFT:
        return Text("stable"), "good"
    return (Text("shifting"), "watch") if index < LARGE_SHIFT else (Text("shifted"), "alarm")


def _inputs(study: Study, rows: DataFrame, weights: Array) -> Grid:
    indices = {}
    for each in study.concluded["spreads"]:
        bands = Bands(**each)
        found = np.bincount(bands.slots(rows[bands.name]), minlength=len(bands.counts))
        indices[bands.name] = stability_index(bands.counts @ weights, found)
    lines = tuple((name, index, Cell(*_state(index))) for name, index in sorted(indices.items(), key=lambda p: -p[1]))
    return Grid(Text("Inputs, the most changed first"), (Text("Input"), Text("PSI"), Text("State")), lines, digits=3)
