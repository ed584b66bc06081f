"""Running analyses and exporters on a study."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pandas import Series

from nnstudio.core.atomic import replacing
from nnstudio.core.domains import analyses_allowed, domain_class
from nnstudio.core.option_checks import validated
from nnstudio.core.project import Project
from nnstudio.core.reading import convert, from_frame
from nnstudio.core.registry import blame, registry
from nnstudio.core.settings import with_settings
from nnstudio.core.source import Source
from nnstudio.core.study import RunStudy
from nnstudio.sdk import Analysis, Cell, Entry, Event, Exporter, Grid, Note, Text, UserError, View
from nnstudio.sdk.threads import own_threads


def analyses_for(study: RunStudy) -> list[type[Analysis]]:
    """Those that apply, the domain's own first. One that fails to say is listed, and will show its failure."""

    def applies(cls: type[Analysis]) -> bool:
        try:
            with blame(cls):
                serves = cls.serves(study.run.recipe.domain_id, study.media.values())
                return serves and (cls.suits_media or not study.media) and study.analysis(cls.id).applies(study)
        except UserError:
            return True

    found = sorted(filter(applies, analyses_allowed(study.run.recipe)), key=lambda cls: not is_own(cls, study))
    groups = [cls.group or cls.id for cls in found]
    return sorted(found, key=lambda cls: (not is_own(cls, study), groups.index(cls.group or cls.id)))


def is_own(cls: type[Analysis], study: RunStudy) -> bool:
    """Whether it is one of the domain's tabs."""
    return bool(cls.domains) or cls.id in domain_class(study.run.recipe).tabs


def views_of(study: RunStudy, id: str) -> list[View]:
    analysis = study.analysis(id)
    with blame(analysis), own_threads():
        views = list(analysis.views(study))
    said = study.run.warnings if analysis.page == "results" else ()  # they stand above every tab there
    return [*views, *(Note(note, "info") for note in dict.fromkeys(study.notes) if note not in said)]


def check_unmoved(seen: Grid, views: list[View]) -> None:
    """Cells are known by their places, so those of a grid that has since changed could land on other rows."""

    def places(grid: Grid) -> object:
        return grid.id, grid.header, [row[0] for row in grid.rows if not isinstance(row[0], Cell)], len(grid.rows)

    if places(seen) not in [places(view) for view in views if isinstance(view, Grid)]:
        raise UserError(Text("“{title}” changed meanwhile, so that was not entered. Try again.", title=seen.title))


def respond(study: RunStudy, id: str, event: Event) -> tuple[Project, str]:
    """The project after the event, and what to tell the user. Its cells need only their texts."""
    analysis, project = study.analysis(id), study.project
    with blame(analysis):
        response = analysis.respond(study, replace(event, cells=tuple(map(_with_value, event.cells))))
    project = with_analysis_options(project, {f"{id}.{name}": value for name, value in response.options.items()})
    for slot, frame in response.tables.items():
        typed = None if frame is None else replace(from_frame(frame), source=Source(Text("Typed here")))
        project = project.with_attached(slot, typed)
    if response.settings:
        project = replace(project, recipe=with_settings(project.recipe, response.settings))
    return project, response.message


def with_analysis_options(project: Project, settings: Mapping[str, Any]) -> Project:
    """By keys such as `ahead.horizon`: an analysis's id, then its option."""
    changes: dict[str, dict[str, Any]] = {}
    for key, value in settings.items():
        id, _, name = key.partition(".")
        changes.setdefault(id, {})[name] = value
    for id, values in changes.items():
        options = registry().find("analysis", id).Options
        before = {name: value for name, value in project.analyses.get(id, {}).items() if name in options.model_fields}
        checked = validated(options, before | values).model_dump(mode="json")
        project = project.with_options(id, {name: checked[name] for name in values})  # the rest follow the domain
    return project


def exporters_for(study: RunStudy) -> dict[type[Exporter], str | None]:
    """Each with its reason to refuse, if it has one."""
    offered = [cls for cls in registry().of_kind(Exporter.kind) if cls.serves(study.run.recipe.domain_id)]
    return {cls: _refusal(registry().make(cls, {}), study) for cls in sorted(offered, key=lambda cls: not cls.domains)}


def export(study: RunStudy, id: str, path: Path, options: Mapping[str, Any]) -> None:
    """Write the whole file, or leave `path` as it was."""
    exporter = registry().make(registry().find(Exporter.kind, id), options)
    if not exporter.serves(study.run.recipe.domain_id):
        message = Text("“{format}” is only for projects of {domains}.", format=id, domains=", ".join(exporter.domains))
        raise UserError(message)
    if reason := _refusal(exporter, study):
        raise UserError(reason)
    with replacing(path) as temporary, blame(exporter, OSError):
        exporter.export(study, temporary)


def _refusal(exporter: Exporter, study: RunStudy) -> str | None:
    try:
        with blame(exporter):
            return exporter.refusal(study)
    except UserError as error:
        return error.message


def _with_value(entry: Entry) -> Entry:
    text = entry.text.strip()
    figure = text.lstrip("=＝").rstrip("%％")
    try:
        values = convert(Series([figure or None], dtype="category"), "number")[0]
    except UserError:
        return replace(entry, text=text)
    share = 100 if text.endswith(("%", "％")) else 1
    return replace(entry, text=text, value=float(values.iloc[0]) / share if values.count() else None)
