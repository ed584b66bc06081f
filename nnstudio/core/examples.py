"""A domain's example as a project that is ready to train."""

from dataclasses import replace

from nnstudio.core.domain_roles import with_found_roles
from nnstudio.core.project import Project
from nnstudio.core.reading import from_frame
from nnstudio.core.registry import blame, registry
from nnstudio.core.settings import start_recipe, with_settings
from nnstudio.core.source import Source
from nnstudio.sdk import Example
from nnstudio.sdk.options import DomainChoice


def example_project(domain_id: str) -> tuple[Project, Example]:
    domain = registry().create(DomainChoice(id=domain_id))
    with blame(domain):
        example = domain.example()
    table = replace(from_frame(example.table), source=Source(example.name))
    recipe = with_settings(start_recipe(domain_id).changed(targets=example.targets), example.settings)
    attached = {slot: replace(from_frame(frame), source=Source(example.name)) for slot, frame in example.tables.items()}
    return Project(table, with_found_roles(recipe, table.frame), attached=attached), example
