"""The way from raw columns to predictions, recorded as formulas."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from nnstudio.core.domains import domain_of
from nnstudio.core.exporting.formula_columns import with_formula_columns
from nnstudio.core.names import resaved_forms
from nnstudio.core.prediction import band_margin
from nnstudio.core.registry import blame, registry
from nnstudio.core.run import FittedStep, RunRecord
from nnstudio.sdk import Input, Kind, Study, fresh_name
from nnstudio.sdk.formula import Columns, Formula, Labelled, Recorded, Tracer, guarded, is_blank, split, stacked
from nnstudio.sdk.formula.nodes import Node
from nnstudio.sdk.formula.parts import TextColumn


def stand_ins(run: RunRecord, kinds: Mapping[str, Kind]) -> Columns:
    labels = {seen.name: seen.labels for seen in run.inputs}
    return {
        name: _text_column(name, labels.get(name, ())) if kind == "text" else Tracer(Node("number", data=name))
        for name, kind in kinds.items()
    }


def kinds_of(inputs: Sequence[Input]) -> dict[str, Kind]:
    return {seen.name: seen.kind for seen in inputs}


def whole_run(run: RunRecord, study: Study) -> Recorded:
    """Of a run in which each row stands alone."""
    columns = with_formula_columns(stand_ins(run, kinds_of(run.given)), run.inputs)
    if (domain := domain_of(run.recipe)) is None:
        return Recorded.of(_predicted(run, columns))
    with blame(domain):
        return Recorded.of(domain.formula(study, columns, partial(_predicted, run)))


def predictions(run: RunRecord, inputs: Columns, lost: Formula) -> Columns:
    """From what the steps get, and the share of the inputs that are blank though they never were in training."""
    result, model, columns = run.result, registry().create(run.model), through(run.preparation.steps, inputs)
    with blame(model):
        outputs = split(model.formula(run.state, stacked(columns, list(columns))), result.outputs)
    if run.classes:
        chances = stacked(outputs, result.outputs)
        best = guarded(best := chances.argmax(axis=1), np.where(np.isnan(chances.sum(axis=1)), np.nan, best))
        added = {result.targets[0]: Labelled(best, run.classes)}
        return added | {fresh_name(f"probability_{label}", added): chance for label, chance in outputs.items()}
    added = back_through(run.preparation.target_steps, outputs)
    for k, (name, (lower, upper)) in enumerate(band_names(run).items()):
        margin = band_margin(run, k, lost)
        added |= {lower: added[name] - margin, upper: added[name] + margin}
    return added


def band_names(run: RunRecord) -> dict[str, tuple[str, str]]:
    targets = () if run.classes else run.result.targets
    return {name: (fresh_name(f"{name}_lower", targets), fresh_name(f"{name}_upper", targets)) for name in targets}


def through(steps: Sequence[FittedStep], columns: Columns) -> Columns:
    for fitted in steps:
        with blame(step := registry().create(fitted.choice)):
            columns = step.formula(fitted.state, dict(columns))
    return columns


def back_through(steps: Sequence[FittedStep], columns: Columns) -> Columns:
    for fitted in reversed(steps):
        with blame(step := registry().create(fitted.choice)):
            columns = step.inverse_formula(fitted.state, dict(columns))
    return columns


def _text_column(name: str, labels: Sequence[str]) -> TextColumn:
    return TextColumn(name, labels, resaved_forms(labels))


def _predicted(run: RunRecord, columns: Columns) -> Columns:
    used = [seen for seen in run.inputs if seen.used]
    never_blank = sorted((seen for seen in used if not seen.blanks), key=lambda seen: seen.kind == "text")
    numbers = stacked(columns, [seen.name for seen in never_blank if seen.kind != "text"])
    texts = [is_blank(columns[seen.name]) for seen in never_blank if seen.kind == "text"]
    blanks: Formula = np.hstack([np.isnan(numbers), *texts])
    lost = blanks.sum(axis=1) / len(used) if never_blank else 0
    return predictions(run, {seen.name: columns[seen.name] for seen in used}, lost)
