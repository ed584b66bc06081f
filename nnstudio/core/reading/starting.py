"""Reading the table with which a job starts, as its domain asks."""

from collections.abc import Callable

from nnstudio.core.option_checks import validated
from nnstudio.core.registry import registry
from nnstudio.core.source import ReadChoices
from nnstudio.core.table import Table
from nnstudio.sdk import Domain, kind_of, media_names


def with_reading_of(domain: str | None, choices: ReadChoices) -> ReadChoices:
    """What the user chose comes first."""
    cls = registry().find("domain", domain) if domain else Domain
    reading = {**cls.reading, "unpivot": True} if cls.periods_across else cls.reading
    return (
        choices.changed(
            **{k: v for k, v in validated(ReadChoices, reading) if k in reading and getattr(choices, k) is None}
        )
        if reading
        else choices
    )


def default_domain(table: Table) -> str | None:
    kinds = [kind_of(table.frame[name]) for name in media_names(table.frame)[:1]]
    return next((cls.id for cls in registry().of_kind(Domain.kind) if cls.default_for in kinds), None)


def first_reading(
    read: Callable[[ReadChoices], Table], choices: ReadChoices, domain: str | None
) -> tuple[Table, str | None]:
    """The table and its domain. If none was named, recordings and pictures bring their own."""
    table = read(with_reading_of(domain, choices))
    if domain is None and (domain := default_domain(table)):
        wanted, taken = with_reading_of(domain, choices), table.source.taken
        if any(value not in (getattr(choices, key), getattr(taken, key, None)) for key, value in wanted):
            table = read(wanted)
    return table, domain
