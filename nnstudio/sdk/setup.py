"""What the user said about the columns."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Setup:
    targets: tuple[str, ...] = ()
    time: str | None = None
    series: tuple[str, ...] = ()  # the columns that tell one series from another
    horizon: int | None = None
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the columns in each of the domain's roles
    domain: dict[str, Any] = field(default_factory=dict)  # the domain's options

    def column(self, role: str) -> str | None:
        """The column in a role that takes one, if it was given."""
        return next(iter(self.roles.get(role, ())), None)

    @property
    def keys(self) -> list[str]:
        """The columns that say which row is which."""
        return [*filter(None, [self.time]), *self.series]
