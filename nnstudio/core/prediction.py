"""Predicting new rows: every row is kept, in order, and doubtful ones are flagged."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from pandas import Categorical, DataFrame, Index, Series, concat

from nnstudio.core.clustering import CLUSTER
from nnstudio.core.domains import analyses_allowed, domain_of
from nnstudio.core.inputs import conform
from nnstudio.core.layout import as_floats, setup_of, tidy
from nnstudio.core.lookback import lacking_past, lookbacks, with_lookbacks
from nnstudio.core.pipeline import features, outputs
from nnstudio.core.registry import blame
from nnstudio.core.run import RunRecord
from nnstudio.core.source import ReadChoices
from nnstudio.core.stacking import merged
from nnstudio.core.table import Table
from nnstudio.sdk import Analysis, Array, Context, Input, Study, Text, fresh_name
from nnstudio.sdk.media import MEDIA
from nnstudio.sdk.risk import calibrated
from nnstudio.sdk.text import translate
from nnstudio.sdk.threads import in_parallel, own_threads

BLOCK_ROWS = 50_000
FLAGS = "flags"


@dataclass(frozen=True, eq=False)
class Prediction:
    added: DataFrame
    notes: tuple[str, ...]
    own: Mapping[str, Series[Any]] = field(default_factory=dict)  # given columns, with what reading blanked put back

    def beside(self, given: DataFrame) -> DataFrame:
        """The given columns, then the new ones. A given column that has a new one's name is kept under another."""
        given = given.assign(**self.own)
        taken = [*map(str, given.columns), *self.added.columns]
        result = given.rename(columns={name: fresh_name(name, taken) for name in self.added.columns if name in given})
        return concat([result, self.added.set_axis(result.index)], axis=1)


def choices_for(run: RunRecord, choices: ReadChoices, mapping: Mapping[str, str]) -> ReadChoices:
    """How to read new rows: as the training rows were, unless `choices` say otherwise.

    Columns that were text stay text, even if the new rows have only digits there. No cell is blanked or
    respelled, since the rows are written back with their predictions.
    """
    kinds = {mapping.get(seen.name, seen.name): seen.kind for seen in (*run.given, *run.others) if seen.kind == "text"}
    given = {name: value for name in choices.model_fields_set if (value := getattr(choices, name)) is not None}
    fahrenheit = [mapping.get(name, name) for name in run.reading.fahrenheit or ()]
    usual = {"merge_labels": False, "as_written": True, "fahrenheit": fahrenheit}
    return run.reading.changed(**usual | given | {"kinds": kinds | choices.kinds})


def predict(run: RunRecord, table: Table, mapping: Mapping[str, str], study: Study) -> Prediction:
    notes: list[str] = []
    setup, domain, steps = setup_of(run.recipe), domain_of(run.recipe), lookbacks(run.recipe.steps)
    needed = [*(seen.name for seen in run.given), *(setup.keys if steps else ())]
    given = conform(run, table, mapping, notes, needed, rest=domain is not None)
    frame = given if run.past is None else merged([run.past, given], setup)
    earlier = len(frame) - len(given)
    frame = as_floats(tidy(frame, run.recipe, run.learned).frame)
    inputs, new = model_inputs(run, frame), frame.index >= earlier
    doubts: dict[str, Array] = {Text("Earlier rows are missing"): lacking_past(frame, steps, run.setup)[new]}
    if earlier:
        frame, inputs = frame[new], inputs[new]
    used = [seen for seen in run.inputs if seen.used]
    Y = predicted(run, inputs, study.ctx)
    doubts = doubts_about(used, frame, run.recipe.time) | doubts
    added = _columns(run, Y, _newly_blank(used, doubts, len(frame))) | _of_analyses(run, frame, Y, study)
    added[FLAGS] = flags(doubts, len(frame))
    result = DataFrame(added, copy=False).set_axis(frame.index - earlier)
    if domain:
        with blame(domain):
            result = domain.finish(result, given, study)
    result = result.reindex(given.index)
    if study.media and (lost := given[list(study.media)].isna().all(axis=1)).any():  # there is nothing to go by
        result = result.assign(**{name: result[name].mask(lost) for name in result.columns if name != FLAGS})
    if FLAGS in result and (flagged := np.count_nonzero(result[FLAGS].notna() & (result[FLAGS] != ""))):
        message = Text(
            "Rows to treat with care: {count} of {rows}. The column “flags” says why.", count=flagged, rows=len(given)
        )
        notes.append(message)
    return Prediction(result, tuple(dict.fromkeys([*notes, *study.notes])))


def model_inputs(run: RunRecord, frame: DataFrame) -> DataFrame:
    """Of tidied rows: what the fitted steps get."""
    names = [seen.name for seen in run.inputs if seen.used]
    return with_lookbacks(frame, names, lookbacks(run.recipe.steps), run.setup)


def predicted(run: RunRecord, inputs: DataFrame, ctx: Context) -> Array:
    """(rows, outputs), a block on each core at a time so that memory does not grow with the rows."""
    names = run.result.outputs
    Y = np.empty((len(inputs), len(names)))
    size = min(max(len(inputs) // 10, BLOCK_ROWS), 2 * BLOCK_ROWS)  # pandas holds the GIL for a while in each block

    def block(starts: range, index: int) -> None:
        rows = slice(starts[index], starts[index] + size)
        X = features(run.preparation, inputs.iloc[rows])
        Y[rows] = outputs(run.preparation, ctx.create(run.model), run.state, X, names)

    every = range(0, len(inputs), size)
    with own_threads() if len(every) > 1 else nullcontext(1) as threads:
        for first in range(0, len(every), threads):
            ctx.check()
            ctx.report(first / len(every))
            starts = every[first : first + threads]
            in_parallel(partial(block, starts), len(starts))
    return calibrated(Y, run.conclusion.state)


def _newly_blank(used: Sequence[Input], doubts: Mapping[str, Array], count: int) -> Array:
    """The share of each row's inputs that are blank, though they never were in training."""
    rows = np.concatenate([np.empty(0, np.intp), *(doubts[_is_blank(seen)] for seen in used if not seen.blanks)])
    return np.bincount(rows, minlength=count) / len(used) if len(rows) else np.zeros(1)


def _columns(run: RunRecord, Y: Array, lost: Array) -> dict[str, Any]:
    result, added = run.result, dict[str, Any]()
    if run.classes:
        added[f"{result.targets[0]}_predicted"] = Index(run.classes).take(Y.argmax(axis=1))
        added |= {f"probability_{label}": Y[:, k] for k, label in enumerate(result.outputs)}
    if result.task == "clustering":
        added |= {CLUSTER: Y.argmax(axis=1) + 1, "membership": Y.max(axis=1)}
    for k in range(len(result.margins)):
        name, values, margin = result.targets[k], Y[:, k], band_margin(run, k, lost)
        added |= {f"{name}_predicted": values, f"{name}_lower": values - margin, f"{name}_upper": values + margin}
    return added


def _of_analyses(run: RunRecord, frame: DataFrame, Y: Array, study: Study) -> dict[str, Any]:
    added: dict[str, Any] = {}
    for cls in analyses_allowed(run.recipe):
        if cls.serves(run.recipe.domain_id, study.media.values()) and cls.columns is not Analysis.columns:
            with blame(analysis := study.analysis(cls.id)):
                added |= analysis.columns(study, frame, Y) if analysis.applies(study) else {}
    return added


def band_margin(run: RunRecord, k: int, lost: Array) -> Array:
    """Half the width of one target's band, given the share of each row's inputs that are blank for the first time.

    The test rows say nothing of such blanks, so with each the band widens toward that of a constant guess, unless the
    domain has set the bands.
    """
    result, known = run.result, run.result.margins[k]
    blind = (
        0 if run.conclusion.margins else 1.96 * result.baselines[-1].scores.get(result.targets[k], {}).get("rmse", 0)
    )
    return np.sqrt(known**2 + lost * max(blind**2 - known**2, 0))


def doubts_about(inputs: Sequence[Input], frame: DataFrame, time: str | None) -> dict[str, Array]:
    """The positions of the rows to which each doubt applies."""
    doubts: dict[str, Array] = {}
    for seen in inputs:
        column = frame[seen.name]
        if seen.kind == "text":
            doubt, odd = Text("{name} has a new value", name=seen.name), ~column.isin(seen.labels).to_numpy()
        else:
            doubt, odd = Text("{name} is outside the training range", name=seen.name), _out_of_range(seen, column, time)
        rows = np.flatnonzero(odd)  # the blanks are among these few, which spares a pass over all
        blank = column.array[rows].isna()
        doubts |= {_is_blank(seen): rows[blank], doubt: rows[~blank]}
    return doubts


def _is_blank(seen: Input) -> str:
    return Text("{name} is blank", name=seen.name)


def _out_of_range(seen: Input, column: Series[Any], time: str | None) -> Array:
    """Or blank."""
    if seen.kind in MEDIA or seen.name == time:  # later times are what the model is for
        return column.isna().to_numpy()
    values = column.to_numpy().view(np.int64) if seen.kind == "date" else column.to_numpy()
    return ~((values >= seen.low) & (values <= seen.high))


def flags(doubts: Mapping[str, Array], count: int) -> Categorical[str]:
    """Each doubt has a mask or positions. Rows with the same doubts share one text, so a million need only a few."""
    codes: Array = np.zeros(count, np.intp)
    texts = [""]
    for doubt, rows in doubts.items():
        before, which = np.unique(codes[rows], return_inverse=True)
        codes[rows] = len(texts) + which
        texts += ["; ".join(filter(None, [texts[code], translate(doubt)])) for code in before]
    used = np.bincount(codes, minlength=len(texts)) > 0
    return Categorical.from_codes((used.cumsum() - 1)[codes], Index(texts)[used], validate=False)
