"""Writes docs/options.md from the options that the plugins declare: .venv/bin/python tools/write_reference.py"""

from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from nnstudio.core.domain_roles import GENERAL
from nnstudio.core.recipe import Forecasting, Tuning, Validation
from nnstudio.core.registry import registry
from nnstudio.sdk import Choice, Options

PAGE = Path(__file__).parent.parent / "docs" / "options.md"
GROUPS = (
    ("Testing", "validation", Validation),
    ("Searching for options", "tuning", Tuning),
    ("Forecasting", "forecast", Forecasting),
)
KINDS = {
    "model": ("Models", "Choose one with `--model ID`; set an option with `--set model.NAME=VALUE`."),
    "trainer": ("Trainers", "`--set model.trainer=ID`, then `--set model.trainer.NAME=VALUE`."),
    "search": ("Searches", "`--set tuning.search=ID`, then `--set tuning.search.NAME=VALUE`."),
    "preprocessor": (
        "Preprocessing steps",
        """`--set 'steps=["fill", "encode", "scale", "pca"]'`, then `--set steps.ID.NAME=VALUE`; """
        "`target_steps` likewise.",
    ),
    "domain": ("Domains", "`--domain ID`, `--role ROLE=COLUMN` and `--set domain.NAME=VALUE`."),
    "analysis": ("Tabs", "`--set ID.NAME=VALUE` with any command, or `nnstudio analyse PROJECT ID --set NAME=VALUE`."),
    "exporter": ("Exports", "`nnstudio export --format ID --set NAME=VALUE`."),
}


def reference() -> str:
    lines = ["# Options", "", "Written by `tools/write_reference.py`. A search can tune the options marked †."]
    for title, key, options in GROUPS:
        lines += ["", f"## {title}", "", f"`--set {key}.NAME=VALUE`", *_table(options)]
    for kind, (title, usage) in KINDS.items():
        lines += ["", f"## {title}", "", usage]
        for cls in registry().of_kind(kind):
            if cls.__module__.startswith("nnstudio_plugins.") and getattr(cls, "offered", True):
                lines += ["", f"### `{cls.id}`: {cls.title}", "", cls.summary, *_names(cls), *_table(cls.Options)]
    return "\n".join([*lines, ""])


def _names(cls: Any) -> list[str]:
    roles = [role.id + "*" * role.required for role in getattr(cls, "roles", ()) if role.id not in GENERAL]
    presets, slots = ([each.id for each in getattr(cls, name, ())] for name in ("presets", "slots"))
    named = {"Roles (* if required)": roles, "Presets": presets, "Tables (`--table`)": slots}
    parts = [f"{title}: {', '.join(f'`{id}`' for id in ids)}." for title, ids in named.items() if ids]
    return ["", " ".join(parts)] if parts else []


def _table(options: type[Options]) -> list[str]:
    rows = []
    for name, field in options.model_fields.items():
        if not field.title:
            continue
        extra: Any = field.json_schema_extra
        values = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        choices = f" One of {', '.join(f'`{value}`' for value in values)}." if values else ""
        default = getattr(options(), name)
        default = (
            "empty" if default in (None, [], "") else f"`{default.id if isinstance(default, Choice) else default}`"
        )
        rows.append(f"| `{name}`{' †' * bool(extra['tune'])} | {default} | {field.description}{choices} |")
    return ["", "| Option | Default | Meaning |", "|---|---|---|", *rows] if rows else []


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8", newline="\n")
