"""What a report says, as sections of views."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from nnstudio.core.analysing import analyses_for, is_own, views_of
from nnstudio.core.domains import domain_class
from nnstudio.core.option_checks import validated
from nnstudio.core.option_words import in_words, step_title
from nnstudio.core.registry import registry
from nnstudio.core.run import RunRecord
from nnstudio.core.study import FORECAST_TAB, RunStudy
from nnstudio.core.summary import KIND_TITLES, describe_source
from nnstudio.core.verdict import key_figures, purpose, verdict
from nnstudio.sdk import Analysis, Choice, Forecaster, Grid, Input, Note, NotYet, Options, Text, UserError, View
from nnstudio.sdk.media import MEDIA

SCORES_TAB = "scores"
MOST_REPEATS = 8


@dataclass(frozen=True)
class Section:
    title: str
    views: tuple[View, ...]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: tuple[Section, ...]


def report_of(study: RunStudy, title: str) -> Report:
    run, wanted = study.run, _tabs(study)
    tabs, concerns, found = list[Section](), dict[str, str](), verdict(run)
    for index, cls in enumerate(wanted):
        study.ctx.check()
        study.ctx.report(index / len(wanted))
        own = [_tab(study, cls, *variant) for variant in _variants(study, cls)]
        # A tab that only asks for data has nothing to report.
        tabs += [each for each in own if not all(isinstance(v, Note) and v.level == "info" for v in each.views)]
        # An alarm must be on the first page, which may be all that is read.
        concerns |= {
            view.text: Text("{section}: {title}", section=section.title, title=view.text)
            for section in own
            for view in section.views
            if is_own(cls, study)
            and isinstance(view, Note)
            and view.level == "warning"
            and view.text not in (*concerns, found.warning, *run.warnings)
        }
    warnings = (Note(text, "warning") for text in (found.warning, *run.warnings, *concerns.values()) if text)
    summary: tuple[View, ...] = (Note(found.sentence, "lead"), Note(run.tested), *warnings, key_figures(run))
    sections = (
        Section(Text("Summary"), summary),
        Section(Text("Data"), _data(study)),
        Section(Text("Method"), _method(run)),
        *_each_note_once(tabs, run.notes),
        Section(Text("To repeat this run"), _versions(run)),
    )
    return Report(title, Text("{run}. Written on {date}.", run=purpose(run), date=date.today().isoformat()), sections)


def _tabs(study: RunStudy) -> list[type[Analysis]]:
    """The scores, then the domain's tabs page by page, then the general ones."""
    wanted = [
        c
        for c in analyses_for(study)
        if (is_own(c, study) and not c.domains)
        or (c.in_report and (c.page == "results" or c.domains or c.id == FORECAST_TAB))
    ]
    return sorted(
        wanted, key=lambda c: (c.id != SCORES_TAB, not is_own(c, study), is_own(c, study) and c.page == "use")
    )


def _each_note_once(sections: list[Section], said: Iterable[str]) -> Iterator[Section]:
    """Tabs repeat their remarks, since each is seen alone."""
    seen = set(said)
    for section in sections:
        views = tuple(v for v in section.views if not (isinstance(v, Note) and v.level != "lead" and v.text in seen))
        seen.update(view.text for view in views if isinstance(view, Note))
        if views:
            yield Section(section.title, views)


def _variants(study: RunStudy, cls: type[Analysis]) -> list[tuple[str, dict[str, Any]]]:
    """The title and options of each of a tab's sections. The choice that is on the screen is always among them."""
    option = cls.report_each
    choices = study.analysis(cls.id).choices(study)[option] if option else []
    chosen = getattr(study.analysis(cls.id).options, option) if choices else None
    return [
        (Text("{column} ({phrase})", column=cls.title, phrase=name), {option: value})
        for place, (value, name) in enumerate(choices)
        if place < MOST_REPEATS or value == chosen
    ] or [(cls.title, {})]


def _tab(study: RunStudy, cls: type[Analysis], title: str, options: dict[str, Any]) -> Section:
    own = RunStudy(study.project.with_options(cls.id, options), study.run, study.ctx.silent())
    try:
        views = views_of(own, cls.id)
        controls = (
            _settings(own.analysis(cls.id).options, skip_unset=True) if is_own(cls, study) and not options else []
        )
    except UserError as error:
        views, controls = [Note(error.message, "info") if isinstance(error, NotYet) else Note(error.message)], []
    chosen = [Grid(Text("Settings"), (Text("Setting"), Text("Value")), tuple(controls))] * bool(controls)
    return Section(title, (*views, *chosen))


def _data(study: RunStudy) -> tuple[View, ...]:
    run, table = study.run, study.project.table
    views: list[View] = [Note(Text("This copy of the project was saved without its data."))]
    if table:
        views = [Note(describe_source(table)), *map(Note, table.source.notes)]
        if table.edits:
            message = Text("Changes made to the table after reading it: {count}.", count=len(table.edits))
            views.append(Note(message))
        if table.excluded:
            views.append(Note(Text("Rows that were excluded from training: {count}.", count=len(table.excluded))))
        if table.revision != run.revision:
            views.append(Note(Text("The table has changed since this run was trained."), "warning"))
    uses = {name: role.title for role in domain_class(run.recipe).roles for name in run.recipe.roles.get(role.id, ())}
    uses |= dict.fromkeys(run.recipe.series, Text("Series")) | dict.fromkeys(run.recipe.targets, Text("Target"))
    uses |= {run.recipe.time: Text("Time order")} if run.recipe.time else {}
    rows = [(s.name, uses.get(s.name, Text("Input")), KIND_TITLES[s.kind], _extent(s)) for s in run.inputs]
    others = [(s.name, uses.get(s.name, ""), KIND_TITLES[s.kind], "") for s in run.others]
    header = (Text("Column"), Text("Used as"), Text("Type"), Text("In training"))
    return (*views, *map(Note, run.notes), Grid(Text("Columns"), header, (*others, *rows)))


def _extent(seen: Input) -> str:
    if seen.formula:
        return f"= {seen.formula}"
    if seen.kind == "text":
        return ", ".join([*seen.labels[:6], *["…"] * (len(seen.labels) > 6)])
    if seen.kind in MEDIA:
        return ""
    low, high = (np.datetime64(int(end), "us") if seen.kind == "date" else end for end in (seen.low, seen.high))
    return Text("{low} to {high}", low=low, high=high)


def _method(run: RunRecord) -> tuple[View, ...]:
    recipe, known = run.recipe, registry().has
    model = run.tuned
    views: list[View] = [*map(Note, domain_class(recipe).guide)]
    steps = [*recipe.steps, *(recipe.target_steps if run.result.task in ("regression", "forecasting") else ())]
    stages = [Text("Inputs")] * len(recipe.steps) + [Text("Target")] * len(recipe.target_steps)
    kinds = {seen.kind for seen in run.inputs} | ({"date"} if run.timeline else set())
    idle = [id for id, kind in (("calendar", "date"), ("encode", "text")) if kind not in kinds]
    parts = [*(pair for pair in zip(stages, steps, strict=False) if pair[1].id not in idle), (Text("Model"), model)]
    plain = tuple(
        (
            stage,
            step_title(choice, recipe.steps),
            registry().find(choice.kind, choice.id).summary if known(choice) else "",
        )
        for stage, choice in parts
    )
    views.append(Grid(Text("What was done, in order"), (Text("Stage"), Text("Method"), Text("What it does")), plain))
    ended = [learning.stop_reason for learning in run.result.learning[:1] if learning.stop_reason]
    views += map(
        Note,
        [*ended, *[Text("After testing, the model was trained once more on all the rows.")] * recipe.validation.refit],
    )
    groups: list[tuple[str, Options]] = [
        (step_title(choice, recipe.steps), registry().create(choice).options)
        for choice in (*filter(None, [recipe.domain]), *(choice for _, choice in parts))
        if known(choice)
    ]
    if run.timeline and not (known(model) and isinstance(registry().create(model), Forecaster)):
        groups.append((Text("Forecasting"), recipe.forecast))
    groups += [
        (Text("Testing"), recipe.validation),
        *[(Text("Searching for options"), recipe.tuning)] * bool(recipe.tuning.search),
    ]
    rows = tuple(dict.fromkeys((title, *setting) for title, options in groups for setting in _settings(options)))
    return (*views, Grid(Text("Settings"), (Text("Of"), Text("Setting"), Text("Value")), rows))


def _settings(options: Options, skip_unset: bool = False) -> list[tuple[str, str]]:
    """In the words of the form, without the advanced ones that were left as they are."""

    def each(options: Options) -> Iterator[tuple[str, str]]:
        for name, info in type(options).model_fields.items():
            value, extra = getattr(options, name), info.json_schema_extra
            usual = isinstance(extra, dict) and extra.get("advanced") and value == getattr(type(options)(), name)
            if (
                info.title
                and not usual
                and value not in ([], "")
                and not (value is None and (skip_unset or name == "column"))
            ):
                yield info.title, in_words(value, info)
            if info.title and isinstance(value, Choice) and registry().has(value):
                yield from each(validated(registry().find(value.kind, value.id).Options, value.options))

    return list(each(options))


def _versions(run: RunRecord) -> tuple[View, ...]:
    plugins = ", ".join(f"{name} {version}" for name, version in run.versions.items() if " " in name)
    programs = ((name, version) for name, version in run.versions.items() if " " not in name)
    rows = ((Text("Seed"), str(run.recipe.seed)), *programs, (Text("Plugins"), plugins))
    note = Text(
        "On the same computer, the same table, settings and seed give the same model. The project file holds all three."
    )
    return Note(note), Grid(Text("Seed and versions"), (Text("Name"), Text("Value")), rows)
