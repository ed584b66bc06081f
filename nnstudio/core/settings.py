"""Options by dotted key, as in `--set model.trainer.mu=0.01`, and options with every default written out."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any, TypeVar

from nnstudio.core.domains import domain_class
from nnstudio.core.option_checks import validated
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import registry
from nnstudio.sdk import Choice, Options, Preset, Text, UserError

T = TypeVar("T")
_SETTINGS = ("unused_roles", "steps", "target_steps", "forecast", "validation", "tuning")


def complete(value: T) -> T:
    """`value` with the options of every plugin that it names checked and filled in, however deep they lie."""
    result: Any = value
    if isinstance(value, Choice):
        options = complete(validated(registry().find(value.kind, value.id).Options, value.options))
        result = value.changed(options=options.model_dump(mode="json"))
    elif isinstance(value, Options):
        result = value.changed(**{name: complete(field) for name, field in value})
    elif isinstance(value, list | tuple):
        result = type(value)(complete(item) for item in value)
    return result


def with_settings(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    recipe = complete(recipe)
    # Shallow keys first: `model` must be chosen before `model.trainer` exists, and that before `model.trainer.mu`.
    for _, keys in groupby(sorted(settings, key=_depth), _depth):
        tree = recipe.model_dump(mode="json")
        for key in keys:
            *path, name = key.split(".")
            if not path and name not in tree and name in recipe.model.options:
                raise UserError(Text("There is no setting “{name}”. Did you mean “model.{name}”?", name=name))
            node = tree
            for part in path:
                node = _child(node, part, key)
            if not isinstance(node, dict):
                raise _unknown(key, name, _names(node))
            node[name] = settings[key]
        recipe = complete(validated(Recipe, tree))
    return recipe


def start_recipe(domain: str | None) -> Recipe:
    """The default recipe, of a domain or of none."""
    recipe = validated(Recipe, {"domain": domain})
    return with_settings(recipe, registry().create(recipe.domain).settings() if recipe.domain else {})


def with_domain(recipe: Recipe, domain: str) -> Recipe:
    """The same columns, with another domain's defaults."""
    kept = ("targets", "time", "series", "ignore", "seed")
    return start_recipe(domain).changed(**{name: getattr(recipe, name) for name in kept})


def with_preset(recipe: Recipe, id: str) -> Recipe:
    """A preset of the recipe's domain or model or, failing that, of the first model that has it."""
    own = domain_class(recipe).presets
    for preset in own:
        if preset.id == id:
            return from_preset(recipe, preset)
    models = sorted(registry().of_kind("model"), key=lambda cls: cls.id != recipe.model.id)
    for cls in models:
        for preset in cls.presets:
            if preset.id == id:
                return with_settings(with_defaults(recipe, cls.id), preset.settings)
    known = ", ".join(dict.fromkeys(preset.id for each in (own, *(cls.presets for cls in models)) for preset in each))
    raise UserError(Text("There is no preset “{id}”. There are: {known}.", id=id, known=known))


def from_preset(recipe: Recipe, preset: Preset) -> Recipe:
    """A domain's preset is tested on the same rows as the recipe, so that the two can be compared."""
    fresh = with_defaults(recipe).changed(validation=recipe.validation)
    return with_settings(fresh, preset.settings).changed(preset=preset.id)


def with_defaults(recipe: Recipe, model: str | None = None) -> Recipe:
    """The same columns and seed, with every other setting at its default."""
    fresh = start_recipe(recipe.domain_id)
    fresh = fresh.changed(forecast=fresh.forecast.changed(known=recipe.forecast.known, repeats=recipe.forecast.repeats))
    chosen = fresh.model if model in (None, fresh.model.id) else model
    return complete(recipe.changed(model=chosen, preset=None, **{name: getattr(fresh, name) for name in _SETTINGS}))


def preset_title(recipe: Recipe) -> str | None:
    """That of the domain's preset from which the recipe was made, if it has not been changed since."""
    own = domain_class(recipe).presets
    return next((p.title for p in own if p.id == recipe.preset and from_preset(recipe, p) == recipe), None)


def _depth(key: str) -> int:
    return key.count(".")


def _names(node: Any) -> dict[str, Any]:
    """What a key may name next: a field, or a step by its id."""
    if isinstance(node, list):
        return {item["id"]: item for item in node if isinstance(item, dict) and "id" in item}
    return node if isinstance(node, dict) else {}


def _child(node: Any, part: str, key: str) -> Any:
    if part not in _names(node):
        raise _unknown(key, part, _names(node))
    child = _names(node)[part]
    return child["options"] if isinstance(child, dict) and child.keys() == {"id", "options"} else child


def _unknown(key: str, part: str, known: Mapping[str, Any]) -> UserError:
    names = ", ".join(known) or "–"
    return UserError(
        Text("There is no setting “{key}”. In place of “{part}” try: {known}.", key=key, part=part, known=names)
    )
