"""Model: which model, how its inputs are prepared, and how it will be tested."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QSizePolicy

from nnstudio.core.compare_all import offered_models
from nnstudio.core.domains import domain_class
from nnstudio.core.recipe import Forecasting, Recipe, Tuning, Validation
from nnstudio.core.registry import registry
from nnstudio.core.run import Timeline
from nnstudio.core.settings import complete, with_defaults, with_preset
from nnstudio.core.tuning import dials
from nnstudio.gui.banner import Banner, Message
from nnstudio.gui.fields import Choices
from nnstudio.gui.forms import OptionsForm
from nnstudio.gui.pages.model.split_picture import SplitPicture
from nnstudio.gui.pages.model.steps import StepList
from nnstudio.gui.pages.page import Page, Step
from nnstudio.gui.status import duration
from nnstudio.render.diagram import DiagramView
from nnstudio.render.elided import Elided
from nnstudio.render.flow import Flow
from nnstudio.render.widgets import STRETCH, Picker, box, button, card, clear, column, label, row, scrolled, tooltip
from nnstudio.sdk import Forecaster, ModelChoice, Options, Text, UserError
from nnstudio.sdk.forecaster import Lagging
from nnstudio.sdk.model import Learner
from nnstudio.sdk.text import tr, translate

if TYPE_CHECKING:
    from nnstudio.gui.window import Window


class Testing(Validation):
    seed: int = Recipe.model_fields["seed"]  # type: ignore[assignment]


class ModelPage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window.space, "model")
        self._models: list[type[Learner]] = []
        self._drivers: list[str] = []
        self._last_options: dict[str, dict[str, Any]] = {}  # so that looking at another model loses nothing
        self.picker, self._summary = Picker(tr("Model"), self._pick), label(look="muted", wrap=True)
        self.form, self.validation = OptionsForm(), OptionsForm()
        self.steps, self.target_steps = StepList(self.space, "steps"), StepList(self.space, "target_steps")
        self.tuning, self.obstacle, self._presets = OptionsForm(), Banner(closable=False), Flow(16, 0)
        self.tuning.changed.connect(lambda values: self._set(tuning=values))
        tip = tr("Train every suitable model at its defaults on the same splits, and rank them.")
        self.compare = button(tr("Compare all"), window.training.compare_all, tip=tip)
        tip = tr("Train the recommended set-up and this field's classic ones on the same splits, and rank them.")
        self.classics = button(tr("Compare with the classic set-ups"), window.training.compare_presets, tip=tip)
        self.forecast = OptionsForm()
        self.forecast.changed.connect(self._set_forecast)
        self._forecasting = card(tr("Forecasting"), self.forecast)
        self._for_targets = card(tr("Preparing the target"), self.target_steps)
        self._testing, self._searching = (
            card(tr("Testing"), self.validation),
            card(tr("Searching for options"), self.tuning),
        )
        self.diagram, self._split = DiagramView(), SplitPicture()
        self._tested, self._time = label(look="muted", wrap=True), label(look="muted")
        self.form.changed.connect(lambda values: self._set(model=self.document.recipe.model.changed(options=values)))
        self.validation.changed.connect(self._set_testing)
        self.picker.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        cards = column(
            card(
                tr("Model"),
                row(self.picker, self.compare),
                self._summary,
                self.form,
                self._presets,
                row(self.classics, STRETCH),
            ),
            self._forecasting,
            self._searching,
            card(tr("Preparing the inputs"), self.steps),
            self._for_targets,
            self._testing,
            STRETCH,
        )
        settings = scrolled(cards)
        settings.setMinimumWidth(360)
        settings.setMaximumWidth(500)
        self.diagram.setMinimumHeight(220)
        self._heading, self._about = Elided("heading"), label(look="muted", wrap=True)
        picture = box(column(row(self._heading, self._time), self._about, self.diagram, margin=16), "card")
        self._splitting = card(tr("How the rows are split"), self._split, self._tested)
        self._right = right = column(picture, self._splitting, STRETCH)
        across = row(settings, scrolled(right))
        across.setStretch(0, 1)
        across.setStretch(1, 1)
        self.set_content(column(self.obstacle, across))

    def lacking(self) -> tuple[str, Step | None] | None:
        return self.lacking_target()

    def show_project(self) -> None:
        recipe = self.document.recipe
        self.hint = tr("Auto suits most tables, with nothing here changed.") if recipe.model.id == "auto" else ""
        self._models = offered_models(recipe, self.document.table)
        listed = any(cls.id == recipe.model.id for cls in self._models)
        missing = [] if listed else [(recipe.model.id, registry().title(recipe.model))]
        self.picker.offer([*missing, *((cls.id, cls.title) for cls in self._models)], recipe.model.id)
        try:
            chosen = registry().find("model", recipe.model.id)
            self.form.show_options(chosen.Options, recipe.model.options)
            self._summary.setText(translate(chosen.summary))
            self._offer_presets(chosen)
            self._searching.setVisible(
                bool(recipe.tuning.search) or (bool(recipe.targets) and any(dials(recipe.model)))
            )
        except UserError as error:
            self.form.show_options(Options, {})
            self._summary.setText(translate(error.message))
        self.steps.refresh()
        self.target_steps.refresh()
        for compare in (self.compare, self.classics):
            compare.setEnabled(not (self.space.training.job or self.space.obstacle))
        assert self.document.table
        marked = recipe.validation.method in ("groups", "column")
        columns = [(name, name) for name in self.document.table.frame.columns if marked and name not in recipe.targets]
        self.validation.show_options(Testing, dict(recipe.validation, seed=recipe.seed), {"column": columns})
        unused: dict[str, Choices] = (
            {} if recipe.tuning.search else {name: [] for name in ("trials", "seconds", "folds")}
        )
        self.tuning.show_options(Tuning, dict(recipe.tuning), unused)
        self._show_outlook()

    def _show_outlook(self) -> None:
        outlook = self.space.outlook
        if outlook is None:
            return
        self.obstacle.say(Message([outlook.obstacle] * bool(outlook.obstacle), "error"))
        self.diagram.show_diagram(outlook.diagram)
        self.diagram.setVisible(bool(outlook.diagram))
        self._right.setStretch(0, bool(outlook.diagram))
        self._right.setStretch(2, not outlook.diagram)
        self._heading.setText(tr("Network") if outlook.diagram else self.picker.currentText())
        self._about.setText("" if outlook.diagram else tr("What it learns will be shown on the Results page."))
        self._about.setVisible(not outlook.diagram and not outlook.obstacle)
        self._for_targets.setVisible(outlook.task in ("regression", "forecasting"))
        self._show_forecasting(outlook.timeline)
        for widget in (self._testing, self._splitting):
            widget.setVisible(outlook.task != "clustering")
        self._split.show_strips(outlook.strips)
        self._tested.setText(translate(outlook.tested))
        self._time.setText(
            "" if outlook.seconds is None else tr("Trains in about {time}", time=duration(outlook.seconds))
        )
        items = self.picker.model()
        assert isinstance(items, QStandardItemModel)
        for index, cls in enumerate(self._models, self.picker.count() - len(self._models)):
            if item := items.item(index):
                item.setEnabled(cls.id not in outlook.unsuitable)
                item.setToolTip(tooltip(outlook.unsuitable.get(cls.id, cls.summary)))

    def _show_forecasting(self, timeline: Timeline | None) -> None:
        recipe = self.document.recipe
        self._forecasting.setVisible(recipe.forecasts)
        self._drivers = self._drivers if timeline is None else sorted([*timeline.drivers, *timeline.companions])
        lists: dict[str, Choices] = {"known": [(name, name) for name in self._drivers]}
        if any(cls.id == recipe.model.id and issubclass(cls, Forecaster) for cls in self._models):
            lists |= {name: [] for name in Lagging.model_fields}
        known = self._drivers if recipe.forecast.known is None else recipe.forecast.known
        self.forecast.show_options(Forecasting, dict(recipe.forecast, known=known), lists)

    def _set_forecast(self, values: dict[str, Any]) -> None:
        untouched = self.document.recipe.forecast.known is None and values["known"] == self._drivers
        self._set(forecast=values | ({"known": None} if untouched else {}))

    def _offer_presets(self, model: type[Learner]) -> None:
        clear(self._presets)
        domain = domain_class(self.document.recipe)
        self.classics.setVisible(bool(domain.comparison))
        if presets := (*domain.presets, *model.presets):
            self._presets.addWidget(caption := label(tr("Ready-made set-ups:"), "muted"))
            caption.setContentsMargins(0, 5, 0, 5)  # as the links beside it have
        for preset in presets:
            tip = preset.help or tr("Take all the settings on this page from this set-up.")
            self._presets.addWidget(button(preset.title, partial(self._start_from, preset.id), "link", tip=tip))
        reset = tr("The recommended set-up") if domain.presets else tr("Reset all to defaults")
        self._presets.addWidget(button(reset, partial(self._start_from, None, bool(domain.presets)), "link"))

    def _start_from(self, preset: str | None, recommended: bool = False) -> None:
        recipe = self.document.recipe
        fresh = (
            with_preset(recipe, preset) if preset else with_defaults(recipe, None if recommended else recipe.model.id)
        )
        self.document.set_recipe(Text("changing settings"), fresh)

    def _pick(self, id: str) -> None:
        before = self.document.recipe.model
        self._last_options[before.id] = before.options
        if id != before.id:
            self._set(model=complete(ModelChoice(id=id, options=self._last_options.get(id, {}))))

    def _set_testing(self, values: dict[str, Any]) -> None:
        self._set(seed=values["seed"], validation={name: values[name] for name in Validation.model_fields})

    def _set(self, **values: Any) -> None:
        if self.document.project:
            self.document.set_recipe(Text("changing settings"), self.document.recipe.changed(**values))


make_page = ModelPage
