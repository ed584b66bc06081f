"""Approval rates by group."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Cell, Grid, HeldOut, Label, Note, Plot, Study, Text, View, kind_of, option, percent
from nnstudio.sdk.grading import range_titles
from nnstudio.sdk.text import key_text
from nnstudio_plugins.domains.credit.outcome import DOMAINS
from nnstudio_plugins.domains.credit.policy import Policy
from nnstudio_plugins.domains.credit.roles import SENSITIVE
from nnstudio_plugins.domains.credit.tested import Tested, held_out_odds

if TYPE_CHECKING:
    from pandas import Series

MOST_GROUPS, FEWEST_ACCOUNTS, FOUR_FIFTHS = 10, 30, 0.8


class Groups(sdk.HeldOutAnalysis):
    id = "credit-groups"
    title = Text("Groups")
    summary = Text("Who the present cut-off approves, among the unseen accounts.")
    order = 4
    domains = DOMAINS

    class Options(sdk.Options):
        column: str | None = option(None, Text("Group by"), Text("A sensitive attribute, or any input."))

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        return {"column": [(name, name) for name in _names(study)]}

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        name = self.options.column if self.options.column in _names(study) else _names(study)[0]
        verdict, grid, plot = _approvals(study, held, name)
        sensitive = study.setup.roles.get(SENSITIVE, ())
        if name not in (*sensitive, self.options.column):  # a model is meant to tell an input's groups apart
            verdict = Note(Text("No column is marked as sensitive, so the groups are those of an input."), "info")
        others = (_approvals(study, held, other)[0] for other in sensitive if other != name)
        return [verdict, *(note for note in others if note.level == "warning"), grid, plot]


def _approvals(study: Study, held: HeldOut, name: str) -> tuple[Note, Grid, Plot]:
    groups, titles = _groups(study.table()[name].loc[held.rows])
    odds, bad = held_out_odds(study, held, study.concluded)
    counts, approved = np.column_stack([~bad, bad]), Policy.of(study).approves(odds)
    every, taken = (
        Tested(odds, each, study.concluded["tested"]["weights"]).grouped(groups, len(titles))
        for each in (counts, counts * approved[:, None])
    )
    sizes, rates = every.counts.sum(axis=1), taken.sizes / every.sizes
    enough = sizes >= FEWEST_ACCOUNTS
    with np.errstate(all="ignore"):
        ratios, good_taken = rates / rates[enough].max(initial=0), taken.counts[:, 0] / every.counts[:, 0]
    low = enough & (ratios < FOUR_FIFTHS)
    few = Cell("–", "muted", Text("There are too few accounts to compare."))
    rows: Any = tuple(
        (
            title,
            int(sizes[k]),
            percent(rates[k]),
            Cell(percent(ratios[k], 0), "alarm" if low[k] else "") if enough[k] else few,
            *(percent(each[k]) for each in (good_taken, every.predicted, every.observed)),
        )
        for k, title in enumerate(titles)
    )
    header = (
        name, Text("Accounts"), Text("Approved"), Text("Of the highest rate"), Text("Good ones approved"),
        Text("Predicted bad"), Text("Observed bad"),
    )  # fmt: skip
    bars = sdk.Series("bars", "", np.arange(len(titles)), 100 * rates)
    plot = Plot(Text("Approval rate"), name, Text("Approved (%)"), (bars,), categories=tuple(titles), sideways=True)
    return _verdict(name, int(low.sum()), int(enough.sum())), Grid(Text("Approval by group"), header, rows), plot


def _verdict(name: str, low: int, compared: int) -> Note:
    if compared < 2:
        return Note(Text("Fewer than two groups have the {count} accounts needed to compare.", count=FEWEST_ACCOUNTS))
    if low:
        message = Text(
            "Groups of “{name}” approved at under four fifths of the highest rate: {count}. Look into why.",
            name=name,
            count=low,
        )
        return Note(message, "warning")
    return Note(
        Text("Every group that is large enough to compare is approved at four fifths of the highest rate or more.")
    )


def _names(study: Study) -> list[str]:
    inputs = sorted(study.inputs, key=lambda seen: seen.kind != "text")
    return list(dict.fromkeys([*study.setup.roles.get(SENSITIVE, ()), *(seen.name for seen in inputs)]))


def _groups(column: Series[Any]) -> tuple[Array, list[Label]]:
    """Each row's group, and their titles: the commonest values, or fifths of a number that has many."""
    column = column.dt.year if kind_of(column) == "date" else column
    if kind_of(column) == "number" and column.nunique() > MOST_GROUPS:
        edges = np.unique(np.nanquantile(column, [0.2, 0.4, 0.6, 0.8], method="lower"))
        groups, titles = np.searchsorted(edges, column, "right"), range_titles([key_text(edge) for edge in edges])
    else:
        common = column.isin(column.value_counts().index[:MOST_GROUPS])
        groups, values = column.where(common).factorize(sort=True)
        groups, titles = np.where(common, groups, len(values)), [*map(key_text, values), Text("(other)")]
    present, groups = np.unique(np.where(column.isna(), len(titles), groups), return_inverse=True)
    return groups, [[*titles, Text("(blank)")][k] for k in present]
