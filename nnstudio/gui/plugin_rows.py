"""The plugin manager's rows: the plugins that were loaded at start-up, and what has changed on disk since."""

from dataclasses import dataclass

from nnstudio.core.plugin_finding import find_packages
from nnstudio.core.plugin_folder import switched_off
from nnstudio.core.plugin_listing import KINDS, OFF, ORIGINS, load_time, state
from nnstudio.core.plugin_package import Package
from nnstudio.core.registry import Entry, registry
from nnstudio.sdk.text import tr, translate

changed: set[str] = set()  # the keys of the packages that were installed or enabled since start-up


@dataclass(frozen=True)
class Row:
    entry: Entry
    state: str
    enabled: bool = True
    present: bool = True
    waiting: bool = False  # for a restart

    @property
    def package(self) -> Package:
        return self.entry.package

    @property
    def error(self) -> str:
        return "" if self.waiting else translate(self.entry.error or "")

    def cells(self) -> list[str]:
        entry = self.entry
        adds = ", ".join(translate(cls.title) for cls in entry.classes)
        origin = ORIGINS[self.package.origin]
        return [*map(translate, (entry.name, self.state, entry.version, origin, load_time(entry), adds))]

    def details(self) -> list[str]:
        added = self.package.origin != "built-in"
        lines = [self.package.summary] if added and self.package.summary else []
        for cls in self.entry.classes:
            words = {"kind": KINDS.get(cls.kind, cls.kind), "title": cls.title, "id": cls.id, "summary": cls.summary}
            lines.append(tr("{kind}: {title} ({id}). {summary}", **words))
        return [*lines, tr("Its files are in {path}", path=self.package.path)] if self.package.path else lines


def rows() -> list[Row]:
    """Added plugins first."""
    off, packages = switched_off(), find_packages()
    started = {(entry.package.key, entry.name): entry for entry in registry().entries}
    found = []
    for package in packages:
        for name in sorted(package.points):
            entry = started.pop((package.key, name), None)
            fresh = Entry(name, (), None, package)
            if package.origin != "built-in" and package.key in off:
                if entry and entry.classes:
                    found.append(Row(entry, tr("Disabled after a restart"), enabled=False, waiting=True))
                elif entry and off[package.key] != "user":
                    found.append(Row(entry, tr("Off (safe mode)"), enabled=False))
                else:
                    found.append(Row(fresh, OFF, enabled=False))
            elif entry is None or package.key in changed:
                found.append(Row(fresh, tr("Loads after a restart"), waiting=True))
            else:
                found.append(Row(entry, state(entry)))
    gone = [entry for entry in started.values() if entry.classes]
    found += [Row(entry, tr("Removed after a restart"), present=False, waiting=True) for entry in gone]
    return sorted(found, key=lambda row: (row.package.origin == "built-in", row.entry.name.casefold()))
