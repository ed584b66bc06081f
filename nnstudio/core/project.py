"""A user's work: the table, the settings and the runs. Immutable, so that undo is a list of these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import registry
from nnstudio.core.run import RunRecord
from nnstudio.core.table import Table
from nnstudio.core.verdict import loss
from nnstudio.sdk import Text, UserError


@dataclass(frozen=True, eq=False)
class Project:
    table: Table | None  # None in a copy without data
    recipe: Recipe  # for the next run
    runs: tuple[RunRecord, ...] = ()
    chosen: int = 0  # the number of the run that is shown and that predicts
    analyses: dict[str, dict[str, Any]] = field(default_factory=dict)  # each analysis's options, by id
    attached: dict[str, Table] = field(default_factory=dict)  # the analyses' further tables, by slot

    @property
    def run(self) -> RunRecord | None:
        return next((run for run in self.runs if run.number == self.chosen), self.runs[-1] if self.runs else None)

    @property
    def files(self) -> list[Path]:
        """Those that its rows came from. No output may replace one, since it may hold other sheets too."""
        tables = [table for table in (self.table, *self.attached.values()) if table]
        paths = [table.source.path for table in tables] + [edit.get("path") for table in tables for edit in table.edits]
        return [Path(path) for path in paths if path]

    def with_run(self, run: RunRecord) -> Self:
        number = max((each.number for each in self.runs), default=0) + 1
        return replace(self, runs=(*self.runs, replace(run, number=number)), chosen=number)

    def with_runs(self, runs: Sequence[RunRecord]) -> Self:
        """The best of them becomes the chosen one."""
        project = self
        for run in runs:
            project = project.with_run(run)
        return replace(project, chosen=min(project.runs[-len(runs) :], key=lambda run: loss(run.result.scores)).number)

    def with_options(self, analysis: str, values: Mapping[str, Any]) -> Self:
        return replace(self, analyses=self.analyses | {analysis: self.analyses.get(analysis, {}) | dict(values)})

    def with_attached(self, slot: str, table: Table | None) -> Self:
        others = {id: each for id, each in self.attached.items() if id != slot}
        return replace(self, attached=others | ({slot: replace(table, blanked={})} if table else {}))

    def without_run(self, number: int) -> Self:
        return replace(self, runs=tuple(run for run in self.runs if run.number != number))

    def without_data(self) -> Self:
        """The models and their scores, without any table, test row, picture, typed figure or model that holds rows."""
        if self.run and self.run.keeps_rows:
            message = Text(
                "{model} predicts from the training rows themselves, so it cannot be saved without them. "
                "Choose another model, such as Auto.",
                model=self.run.title,
            )
            raise UserError(message)
        runs = [run for run in self.runs if not run.keeps_rows]
        bare = tuple(
            replace(run, result=replace(run.result, held_out=None, pictures={}), past=None, checks=()) for run in runs
        )
        # What has a control stays, since a cut-off or a score's scale is part of the model.
        analyses = {
            cls.id: {
                name: self.analyses[cls.id][name]
                for name, option in cls.Options.model_fields.items()
                if name in self.analyses[cls.id] and (option.title or option.json_schema_extra)
            }
            for cls in registry().of_kind("analysis")
            if cls.id in self.analyses
        }
        return replace(self, table=None, runs=bare, analyses=analyses, attached={})
