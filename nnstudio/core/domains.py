"""A recipe's domain. The window asks before its first paint, so this must not import pandas."""

from typing import Any

from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import registry
from nnstudio.sdk import Analysis, Domain


def domain_of(recipe: Recipe) -> Domain | None:
    return registry().create(recipe.domain) if recipe.domain else None


def domain_class(recipe: Recipe) -> type[Domain]:
    """For its declarations. The base class has none, and stands in if there is no domain or its plugin is missing."""
    found: Any = (
        registry().find("domain", recipe.domain.id) if recipe.domain and registry().has(recipe.domain) else Domain
    )
    return found


def analyses_allowed(recipe: Recipe) -> list[type[Analysis]]:
    """All but those that the domain has turned off."""
    return [cls for cls in registry().of_kind(Analysis.kind) if cls.id not in domain_class(recipe).without_tabs]
