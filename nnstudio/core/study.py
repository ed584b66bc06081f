"""A run together with its project: what the window, the commands and plugins all use it through."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pandas import DataFrame, Index

from nnstudio.core import prediction
from nnstudio.core.domain_roles import declared_roles
from nnstudio.core.editing.formula_columns import with_formulas
from nnstudio.core.exporting.whole import run_formula, run_portable
from nnstudio.core.forecasting.ahead import ahead_of, forecast
from nnstudio.core.forecasting.history import check_keys, cut_at, forecast_rows, history_rows, spare_columns
from nnstudio.core.inputs import conform
from nnstudio.core.layout import Layout, as_floats, lay_out, setup_of, tidy, without_targets
from nnstudio.core.lookback import as_if_steady, lookbacks
from nnstudio.core.memory import remembered
from nnstudio.core.option_checks import BadOption
from nnstudio.core.own_cells import own_columns
from nnstudio.core.pipeline import inverted, labels_of, transformed, without_media
from nnstudio.core.plan import Plan, plan_of
from nnstudio.core.prediction import Prediction
from nnstudio.core.project import Project
from nnstudio.core.reading import from_frame, match_names
from nnstudio.core.registry import blame, registry
from nnstudio.core.retesting import relearn, retest
from nnstudio.core.run import RunRecord
from nnstudio.core.splits import make_splits
from nnstudio.core.stacking import continued, contradicting, merged, whole_months
from nnstudio.core.table import Table
from nnstudio.sdk import ACTUALS, FUTURE, Array, Context, Result, Slot, Study, Text, UserError, kind_of
from nnstudio.sdk.formula.recorded import RunFormula
from nnstudio.sdk.scenarios import Change
from nnstudio.sdk.study import Fitted
from nnstudio.sdk.text import key_text

FORECAST_TAB = "ahead"


class RunStudy(Study):
    _planned: Plan | None = None

    def __init__(self, project: Project, run: RunRecord, ctx: Context, tidied: DataFrame | None = None) -> None:
        self.project, self.run, self._tidied = project, run, tidied
        self.result, self.setup, self.inputs, self.classes = run.result, run.setup, run.inputs, run.classes
        self.title, self.learned, self.concluded = run.title, run.learned, run.conclusion.state
        self.next_setup, self.next_steps = setup_of(project.recipe), project.recipe.steps
        self.clock = run.timeline.clock if run.timeline else None
        self.companions = run.timeline.companions if run.timeline else ()
        spared = (*run.setup.keys, *self.companions, *(run.timeline.constants if run.timeline else ()))
        self.drivers = tuple(seen.name for seen in run.given if run.timeline and seen.name not in spared)
        self.ctx = replace(ctx, setup=run.setup, seed=(run.recipe.seed,))
        self.notes: list[str] = []
        self._history: DataFrame | None = None
        self._formula: RunFormula | None = None
        self._portable: Any = None

    def table(self) -> DataFrame:
        return self._layout().tidied.frame.copy(deep=False) if self._tidied is None else self._tidied

    def attached(self, slot: Slot) -> DataFrame | None:
        table = self.project.attached.get(slot.id)
        return None if table is None else self._conformed(table, (), self.notes)

    def after_earlier_rows(self, slot: Slot, table: Table) -> Table:
        """What the slot is to hold, once the user has loaded this table into it."""
        setup, before = setup_of(self.run.recipe), self.project.attached.get(slot.id)
        if not (slot.grows and before and setup.time):
            return table
        try:
            old = self._conformed(before, setup.keys, [])
        except UserError:  # the wrong file, which this one puts right
            return table
        new = self._conformed(table, setup.keys, notes := list(table.source.notes))
        if "text" in (kind_of(old[setup.time]), kind_of(new[setup.time])):
            return table
        labels = [role.id for role in declared_roles(self.run.recipe) if not role.input]
        series = [name for id in labels for name in setup.roles.get(id, ()) if name in old and name in new]
        # Only a forecast's rows without a target are plans, which must not stand in for what really came.
        keyed = replace(setup, series=(*setup.series, *series), targets=setup.targets if self.clock else (setup.time,))
        both = continued(old.dropna(subset=setup.time), new, keyed, self._by_month(new))
        if len(both) == len(new) and both.count().sum() == new.count().sum():
            return table
        notes.append(Text("The rows that were loaded before are kept, except where these take their place."))
        source = replace(table.source, notes=tuple(notes), unreadable=())
        return replace(table, frame=both.sort_values(setup.time, kind="stable", ignore_index=True), source=source)

    def history(self) -> DataFrame:
        if self._history is None:
            parts, actuals = self._known_rows()
            self._history = self._tidy(self._together(parts, actuals))
            if parts and actuals is not None:
                self._tell_corrections(self._together(parts, None), actuals)
        return self._history

    def history_from(self, table: Table) -> DataFrame:
        """These rows, after those that the run kept of the same series and from before them."""
        given = history_rows(self.run, table, self.notes)
        past = [] if self.run.past is None else [cut_at(self.run.past, given, setup_of(self.run.recipe))]
        return self._tidy(self._together(past, given))

    def future_from(self, table: Table) -> DataFrame:
        future = conform(self.run, table, {}, self.notes, (), rest=True)
        check_keys(self.run, table, future)
        future = future.drop(columns=list(self.run.recipe.targets), errors="ignore")
        return self._tidy(future) if self.run.recipe.time in future else future

    def prediction(self, table: Table, mapping: Mapping[str, str]) -> Prediction:
        names = [*(seen.name for seen in (*self.run.given, *self.run.others)), *mapping.values()]
        own = own_columns(table, match_names(names, table.frame.columns).values())
        return replace(self._prediction(table, mapping), own=own)

    def _prediction(self, table: Table, mapping: Mapping[str, str]) -> Prediction:
        if self.run.timeline is None:
            return prediction.predict(self.run, table, mapping, self)
        rows = conform(self.run, table, mapping, self.notes, setup_of(self.run.recipe).keys, rest=True)
        added = forecast_rows(self, rows, self.future_from(replace(table, frame=rows)), self.notes)
        return Prediction(added, tuple(dict.fromkeys(self.notes)))

    def predict(self, rows: DataFrame) -> DataFrame:
        return self.prediction(from_frame(rows), {}).added.set_axis(rows.index)

    def features(self, rows: DataFrame) -> DataFrame:
        inputs = prediction.model_inputs(self.run, as_floats(rows))
        steps = self.run.preparation.steps
        made = without_media(transformed(steps, inputs)).set_axis(rows.index)
        labels = labels_of(made, inputs, (step.choice for step in steps))
        return made.set_axis(Index(labels, dtype=object), axis=1)  # an index of strings would make the Texts plain

    def outputs(self, rows: DataFrame, steady: bool = False) -> Array:
        run = self.run
        if not steady:
            return prediction.predicted(run, prediction.model_inputs(run, as_floats(rows)), self.ctx.silent())
        rows = self.worked_out(rows)
        inputs = as_if_steady(rows, [s.name for s in run.inputs if s.used], lookbacks(run.recipe.steps), run.setup)
        return prediction.predicted(run, inputs, self.ctx.silent())

    def worked_out(self, rows: DataFrame) -> DataFrame:
        return with_formulas(as_floats(rows), {seen.name: seen.formula for seen in self.inputs if seen.formula})

    def unscaled(self, Y: Array) -> Array:
        return inverted(self.run.preparation, Y, self.result.outputs)

    @property
    def model(self) -> Fitted:
        return Fitted(registry().create(self.run.model), self.run.state)

    @property
    def steps(self) -> list[Fitted]:
        return [Fitted(registry().create(step.choice), step.state) for step in self.run.preparation.steps]

    @property
    def target_steps(self) -> list[Fitted]:
        return [Fitted(registry().create(step.choice), step.state) for step in self.run.preparation.target_steps]

    def formula(self) -> RunFormula:
        self._formula = self._formula or run_formula(self.run, self)
        return self._formula

    def portable(self) -> Any:
        if self._portable is None:
            ahead = self._forecast_inputs(None, None, None) if self.clock else None
            self._portable = run_portable(self.run, self, ahead)
        return self._portable

    def future(self, horizon: int | None = None, history: DataFrame | None = None) -> DataFrame:
        return ahead_of(self.run, *self._forecast_inputs(horizon, history, None)).rows(self.run)

    def forecast(
        self,
        horizon: int | None = None,
        *,
        history: DataFrame | None = None,
        future: DataFrame | None = None,
        changes: Sequence[Change] = (),
        fill: bool | None = None,
    ) -> DataFrame:
        ahead = ahead_of(self.run, *self._forecast_inputs(horizon, history, future))
        self.notes += ahead.notes
        fill = self.project.analyses.get(FORECAST_TAB, {}).get("fill", False) if fill is None else fill
        return forecast(self.run, ahead, changes, fill, self.ctx)

    def analysis(self, id: str) -> Any:
        cls = registry().find("analysis", id)
        values = {name: v for name, v in self.project.analyses.get(id, {}).items() if name in cls.Options.model_fields}
        if self.run.recipe.domain and registry().has(self.run.recipe.domain):
            with blame(domain := registry().create(self.run.recipe.domain)):
                values = domain.tab_options(self.setup).get(id, {}) | values
        with suppress(BadOption):  # saved by another version of the plugin
            return registry().make(cls, values)
        return registry().make(cls, {})

    def rivals(self) -> list[tuple[str, Result]]:
        others = (run for run in self.project.runs if run.number != self.run.number)
        return [(run.title, run.result) for run in others if run.test_id == self.run.test_id]

    def remembered(self, key: str, work: Callable[[], Any]) -> Any:
        fresh = self.project.table is not None and self.project.table.revision == self.run.revision
        return remembered(self.run, (key, fresh), work)

    def tested(self) -> list[tuple[Fitted, DataFrame]]:
        plan, table = self._plan(), self.table()
        return [
            (Fitted(registry().create(check.model), check.state), table.loc[plan.rows[split.test]])
            for check, split in zip(self.run.checks, make_splits(plan, self.run.recipe), strict=False)
        ]

    def retest(self, shuffled: str | None, repeat: int, most: int) -> tuple[Array, Array]:
        return retest(self.run, self._plan(), shuffled, most, replace(self.ctx, seed=(*self.ctx.seed, repeat)))

    def relearn(self, share: float) -> tuple[int, Array, Array]:
        return relearn(self.run, self._plan(), share, self.ctx)

    def _layout(self) -> Layout:
        table = self.project.table
        if table is None:
            raise UserError(Text("This needs the training rows, which a copy without data does not have."))
        if table.revision != self.run.revision:
            raise UserError(Text("The table has changed since this run. Train again to see this."))
        return remembered(self.run, Layout, lambda: lay_out(table, self.run.recipe))

    def _plan(self) -> Plan:
        """Kept by this study alone, since it holds a copy of the table."""
        self._planned = self._planned or plan_of(self._layout(), self.run.recipe)
        return self._planned

    def _forecast_inputs(
        self, horizon: int | None, history: DataFrame | None, future: DataFrame | None
    ) -> tuple[DataFrame, DataFrame | None, int | None]:
        if self.run.timeline is None:
            raise UserError(Text("This model was not trained to forecast. Train one with a time column and a horizon."))
        if future is None and (table := self.project.attached.get(FUTURE.id)):
            future = self.future_from(table)
        if horizon is None:
            horizon = self.project.analyses.get(FORECAST_TAB, {}).get("horizon")
        return self.history() if history is None else history, future, horizon

    def _conformed(self, table: Table, needed: Sequence[str], notes: list[str]) -> DataFrame:
        """With the run's names and kinds for the columns that it knows."""
        known = conform(self.run, table, {}, notes, needed, rest=True)
        return known.join(spare_columns(table, known))

    def _known_rows(self) -> tuple[list[DataFrame], DataFrame | None]:
        """Those of the run and of its table, and any new actuals."""
        run, table = self.run, self.project.table
        parts = [] if run.past is None else [run.past]
        if table and (table.revision != run.revision or not parts):
            parts.append(without_targets(history_rows(run, table, self.notes), table.excluded, run.recipe.targets))
        if actuals := self.project.attached.get(ACTUALS.id):
            return parts, history_rows(run, actuals, self.notes)
        if not parts:
            raise UserError(Text("This copy was saved without data. Give it the latest history to go on from."))
        return parts, None

    def _together(self, parts: list[DataFrame], actuals: DataFrame | None) -> DataFrame:
        setup, by_month = setup_of(self.run.recipe), self._by_month(parts[-1] if actuals is None else actuals)
        if actuals is None:
            return merged(parts, setup, by_month)
        return continued(merged(parts, setup, by_month), actuals, setup, by_month) if parts else actuals

    def _tell_corrections(self, past: DataFrame, actuals: DataFrame) -> None:
        """The table may have been corrected and reloaded since the actuals were loaded, and only the user knows."""
        setup = setup_of(self.run.recipe)
        if len(rows := contradicting(past, actuals, setup, self._by_month(actuals))):
            message = Text(
                "Rows of “New actuals” that differ from the table, and are used instead: {count}, such as {place}. "
                "If the table is the newer, remove the new actuals.",
                count=len(rows),
                place=" / ".join(key_text(rows[key].iloc[0]) for key in setup.keys),
            )
            self.notes.append(message)

    def _by_month(self, rows: DataFrame) -> bool:
        """Whether these rows replace whole months, whatever day they are dated."""
        time, past = str(self.run.recipe.time), self.run.past
        monthly = self.clock is not None and self.clock.unit == "month"
        return monthly and (past is None or whole_months(past[time].to_numpy(), rows[time].to_numpy()))

    def _tidy(self, frame: DataFrame) -> DataFrame:
        tidied = tidy(frame, self.run.recipe, self.learned)
        self.notes += tidied.warnings
        return tidied.frame
