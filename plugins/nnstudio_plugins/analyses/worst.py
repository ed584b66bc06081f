"""The unseen rows that were predicted worst."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Grid, HeldOut, HeldOutAnalysis, Study, Text, UserError, View, hookimpl, percent, show
from nnstudio.sdk.picking import ERRORS, shown_targets, target_choices, target_option
from nnstudio.sdk.text import key_texts

MOST_ROWS, MOST_INPUTS = 20, 30


class WorstRows(HeldOutAnalysis):
    id = "worst"
    title = Text("Worst rows")
    summary = Text(
        "Often typing mistakes, or cases that the inputs do not explain. Double-click one to see it in the table."
    )
    tasks = ("regression", "classification", "forecasting")
    group = ERRORS
    in_report = False  # it would hand over the records themselves
    order = 14

    class Options(sdk.Options):
        target: str | None = target_option()

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        return {"target": target_choices(study)}

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        (target,), outputs = shown_targets(study, self.options.target), study.result.outputs
        cells: list[tuple[Any, ...]]
        if study.classes:
            chance = (held.actual * held.predicted).sum(axis=1)
            worst = np.argsort(chance, kind="stable")[:MOST_ROWS]
            rows, last = held.rows[worst], Text("Chance given to the actual")
            cells = [
                (outputs[held.actual[k].argmax()], outputs[held.predicted[k].argmax()], percent(chance[k]))
                for k in worst
            ]
        else:
            tested = study.result.tested(target)
            tested = tested.loc[tested.groupby("row")["step"].idxmin()] if "step" in tested else tested
            tested = tested.assign(error=tested["actual"] - tested["predicted"])
            # Among series of different sizes, the worst is the one furthest outside its own band.
            sizes = tested["error"].abs() / (tested["upper"] - tested["predicted"] if len(held.series_keys) > 1 else 1)
            tested = tested.loc[sizes.nlargest(MOST_ROWS).index]
            rows, last = tested["row"].to_numpy(), Text("Actual minus predicted")
            cells = list(tested[["actual", "predicted", "error"]].itertuples(index=False, name=None))
        names, links = [], tuple[int, ...]()
        with suppress(UserError):  # the table has changed, so its rows may be others
            table, keys = study.table(), study.setup.keys
            names = [name for name in dict.fromkeys([*keys, *(s.name for s in study.inputs)]) if name in table][
                :MOST_INPUTS
            ]
            given, links = table.loc[rows, names], tuple(rows.tolist())
            texts = [key_texts(given[name]) if name in keys else map(show, given[name]) for name in names]
            cells = [(*own, *rest) for own, *rest in zip(cells, *texts, strict=True)]
        header = (Text("Row"), Text("Actual"), Text("Predicted"), last, *names)
        return [
            Grid(target, header, tuple((str(row + 1), *own) for row, own in zip(rows, cells, strict=True)), links=links)
        ]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [WorstRows]
