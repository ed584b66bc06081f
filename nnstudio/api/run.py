"""A trained model, as Python programs use it."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pandas import DataFrame

from nnstudio.api.tables import FilePath, Rows, Settings, table_of
from nnstudio.core import analysing, prediction
from nnstudio.core.atomic import check_output
from nnstudio.core.comparison import compare
from nnstudio.core.option_checks import validated
from nnstudio.core.project import Project
from nnstudio.core.project_file import save_project
from nnstudio.core.registry import new_context, registry
from nnstudio.core.run import RunRecord
from nnstudio.core.source import ReadChoices
from nnstudio.core.study import RunStudy
from nnstudio.core.summary import grid_frame
from nnstudio.core.table import Table
from nnstudio.core.verdict import verdict
from nnstudio.sdk import Text, UserError, View, media_names
from nnstudio.sdk.learning import COLUMNS
from nnstudio.sdk.text import translate


@dataclass(frozen=True, repr=False)
class Run:
    """A trained model, with its scores on rows that it had not seen."""

    _project: Project
    _record: RunRecord

    @property
    def task(self) -> str:
        return self._record.result.task

    @property
    def inputs(self) -> list[str]:
        return [seen.name for seen in self._record.given]

    @property
    def recipe(self) -> dict[str, Any]:
        """Every setting, defaults too."""
        return self._record.recipe.model_dump(mode="json")

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        """By target, then by score: `run.scores["EP"]["rmse"]`."""
        return {target: dict(scores) for target, scores in self._record.result.scores.items()}

    @property
    def baselines(self) -> dict[str, dict[str, dict[str, float]]]:
        """The scores of simple models on the same rows, by the model's title."""
        found = self._record.result.baselines
        return {str(each.title): {name: dict(scores) for name, scores in each.scores.items()} for each in found}

    @property
    def verdict(self) -> str:
        return translate(verdict(self._record).sentence)

    @property
    def notes(self) -> list[str]:
        """Warnings first, then how it was tested, why training ended, what was left out and how the file was read."""
        record = self._record
        ended = [learning.stop_reason for learning in record.result.learning[:1]]
        source = self._project.table.source if self._project.table else None
        read = [*source.notes, *(offer.message for offer in source.offers)] if source else []
        notes = [verdict(record).warning, *record.warnings, record.tested, *ended, *record.notes, *read]
        return [translate(note) for note in notes if note]

    @property
    def history(self) -> DataFrame:
        """The delivered network's epochs (for Auto, its largest family's); no rows for a model that has none."""
        learning = self._record.result.learning
        return DataFrame(learning[0].history[1:] if learning else [], columns=list(COLUMNS), dtype=float).astype(
            {"epoch": int}
        )

    @property
    def leaderboard(self) -> DataFrame:
        """Every run of its project as the window lists them, the best first."""
        return grid_frame(compare(self._project.runs)).infer_objects()

    @property
    def analyses(self) -> list[str]:
        """The ids of the tabs that the window would show."""
        return [cls.id for cls in analysing.analyses_for(self._study())]

    def predict(
        self, table: Rows, *, columns: Mapping[str, str] | None = None, options: Settings | None = None, **reading: Any
    ) -> DataFrame:
        """The given rows and columns, with the predictions. `columns` maps a model's input to another column name."""
        columns = {str(name): str(column) for name, column in (columns or {}).items()}
        rows = self._rows(table, reading, columns)
        predicted = self._study(options).prediction(rows, columns)
        # Samples that were gathered into cells, or cut into windows, are no longer the rows that were given.
        same = isinstance(table, DataFrame) and (len(table), media_names(table)) == (
            len(rows.frame),
            media_names(rows.frame),
        )
        return predicted.beside(table if isinstance(table, DataFrame) and same else rows.frame)

    def forecast(
        self,
        horizon: int | None = None,
        *,
        history: Rows | None = None,
        future: Rows | None = None,
        fill: bool | None = None,
        **reading: Any,
    ) -> DataFrame:
        """The periods after the last actual value, with bands and no retraining. Its notes are in `attrs["notes"]`.

        `history` holds later actuals, and `future` the drivers; with `fill`, missing drivers are forecast first.
        """
        study = self._study()
        past = None if history is None or not study.clock else study.history_from(self._rows(history, reading))
        plans = None if future is None else study.future_from(self._rows(future, reading))
        whole = study.forecast(horizon, history=past, future=plans, fill=fill)
        result = whole[[*study.setup.keys, *whole.columns[-3 * len(study.setup.targets) - 1 :]]]
        result.attrs["notes"] = [translate(note) for note in dict.fromkeys(study.notes)]
        return result

    def analyse(
        self, id: str, *, options: Settings | None = None, tables: Mapping[str, Rows] | None = None, **reading: Any
    ) -> list[View]:
        """One tab's views. `options` are its controls, and `tables` its further tables, by slot."""
        settings = {key if "." in key else f"{id}.{key}": value for key, value in (options or {}).items()}
        study = self._study(settings, tables, reading)
        if id not in (known := [cls.id for cls in analysing.analyses_for(study)]):
            raise UserError(Text("This run has no analysis “{id}”. It has: {known}.", id=id, known=", ".join(known)))
        return analysing.views_of(study, id)

    def export(
        self,
        format: str,
        path: FilePath,
        *,
        options: Settings | None = None,
        tables: Mapping[str, Rows] | None = None,
        **reading: Any,
    ) -> None:
        """`options` are the format's own, or with a dot those of an analysis."""
        own = {key: value for key, value in (options or {}).items() if "." not in key}
        others = {key: value for key, value in (options or {}).items() if key not in own}
        given = [Path(table) for table in (tables or {}).values() if isinstance(table, str | PathLike)]
        check_output(Path(path), *self._project.files, *given)
        analysing.export(self._study(others, tables, reading), format, Path(path), own)

    def save(self, path: FilePath, *, data: bool = True) -> None:
        """Write a project file. With `data=False` it holds the model but not the table."""
        save_project(self._project if data else self._project.without_data(), Path(path))

    def _rows(self, table: Rows, reading: Settings, columns: Mapping[str, str] | None = None) -> Table:
        return table_of(table, prediction.choices_for(self._record, validated(ReadChoices, reading), columns or {}))

    def _study(
        self, options: Settings | None = None, tables: Mapping[str, Rows] | None = None, reading: Settings | None = None
    ) -> RunStudy:
        project = analysing.with_analysis_options(self._project, options or {})
        slots = {slot.id for cls in registry().of_kind("analysis") for slot in cls.slots}
        for slot, table in (tables or {}).items():
            if slot not in slots:
                known = ", ".join(sorted(slots))
                raise UserError(Text("There is no table “{id}” to give. There are: {known}.", id=slot, known=known))
            project = project.with_attached(slot, self._rows(table, reading or {}))
        return RunStudy(project, self._record, new_context())

    def __repr__(self) -> str:
        return f"<Run of {self._record.title}: {self.verdict}>"
