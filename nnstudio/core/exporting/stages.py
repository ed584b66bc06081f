"""What comes before the fitted steps, in the form that the Python export carries."""

from nnstudio.core.domains import domain_of
from nnstudio.core.exporting.cells import Column, some_rows
from nnstudio.core.exporting.formula_columns import with_formula_columns
from nnstudio.core.exporting.recording import (
    kinds_of,
    stand_ins,
)
from nnstudio.core.exporting.trial import trial_rows
from nnstudio.core.lookback import lookbacks, with_lookbacks
from nnstudio.core.names import resaved_forms
from nnstudio.core.registry import blame
from nnstudio.core.run import RunRecord
from nnstudio.sdk import Study, kind_of
from nnstudio.sdk.formula import Columns, Recorded
from nnstudio.sdk.portable import Portable, frame_of


def known_columns(run: RunRecord) -> tuple[Column, ...]:
    return tuple(known_column(seen.name, seen.kind, seen.labels) for seen in (*run.inputs, *run.others))


def known_column(name: str, kind: str, labels: tuple[str, ...]) -> Column:
    return Column(name, kind, labels, resaved_forms(labels))


def formula_stage(run: RunRecord) -> Recorded | None:
    columns = with_formula_columns(stand_ins(run, kinds_of(run.given)), run.inputs)
    made = {seen.name: columns[seen.name] for seen in run.inputs if seen.formula}
    return Recorded.of(made) if made else None


def domain_stage(run: RunRecord, study: Study) -> Portable | None:
    if (domain := domain_of(run.recipe)) is None:
        return None
    with blame(domain):
        return domain.portable(study)


def lookback_stages(run: RunRecord) -> tuple[Portable, ...]:
    return tuple(step.portable(run.setup) for step in lookbacks(run.recipe.steps))


def after_lookbacks(run: RunRecord, names: list[str]) -> Columns:
    """Stand-ins for the columns that the fitted steps get."""
    rows = frame_of(some_rows(trial_rows([*run.inputs, *run.others]), slice(2)))
    columns = with_lookbacks(rows, names, lookbacks(run.recipe.steps), run.setup)
    return stand_ins(run, {str(name): kind_of(column) for name, column in columns.items()})
