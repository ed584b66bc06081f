"""A domain's example as a project that is ready to train."""

from dataclasses import replace

from nnstudio.core.domain_roles import with_found_roles
from nnstudio.core.project import Project
from nnstudio.core.reading import from_frame
from nnstudio.core.registry import blame, registry
from nnstudio.core.settings import start_recipe, with_settings
from nnstudio.core.source import ReadChoices, Source
from nnstudio.sdk import Example, media_names
from nnstudio.sdk.options import DomainChoice


def example_project(domain_id: str) -> tuple[Project, Example]:
    domain = registry().create(DomainChoice(id=domain_id))
    with blame(domain):
        example = domain.example()
    table = from_frame(
        example.table, choices=ReadChoices(join_dates=False, picture_side=domain.reading.get("picture_side"))
    )
    table = replace(table, source=Source(example.name, taken=table.source.taken if media_names(table.frame) else None))
    recipe = with_settings(start_recipe(domain_id).changed(targets=example.targets), example.settings)
    attached = {slot: replace(from_frame(frame), source=Source(example.name)) for slot, frame in example.tables.items()}
    return Project(table, with_found_roles(recipe, table.frame), attached=attached), example
