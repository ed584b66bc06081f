"""The licence notices of whatever was frozen, found from the files that went in."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

TEXTS = Path(__file__).parent / "licences"
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice|authors)(?!.*\.py[ci]?$)", re.IGNORECASE)
# For the packages that carry no licence text.
SUPPLIED = {"PySide6_Essentials": "Qt LGPL-3.0 GPL-3.0 ICU", "shiboken6": "Qt", "libsqlite": "SQLite"}


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    licence: str
    texts: list[Path]
    files: set[Path]


def notices(frozen_files: Iterable[str], components: Iterable[Component]) -> str:
    frozen = set(map(Path, frozen_files))
    used = sorted((part for part in components if part.files & frozen), key=lambda part: part.name.lower())
    if bare := [part.name for part in used if not part.texts]:
        raise LookupError(f"No licence text was found for {', '.join(bare)}. Add one to SUPPLIED in notices.py.")
    lines = ["NN Studio includes the following software. Each licence follows in full.", ""]
    lines += [f"  {part.name} {part.version}: {part.licence}" for part in used]
    for part in used:
        lines += ["", "=" * 79, f"{part.name} {part.version}", "=" * 79]
        lines += dict.fromkeys(f"\n{text.read_text('utf-8', 'replace').rstrip()}" for text in part.texts)
    return "\n".join([*lines, ""])


def installed_components() -> list[Component]:
    wheels = list(_wheels())
    # A package that conda installed and a wheel then replaced is the wheel's.
    names = {wheel.name for wheel in wheels}
    return [*wheels, *(package for package in _conda_packages() if package.name not in names)]


def _wheels() -> Iterator[Component]:
    for wheel in distributions():
        if wheel.name != "nnstudio":
            files = [Path(file.locate()) for file in wheel.files or ()]
            texts = _supplied(wheel.name) or [file for file in files if LICENCE_FILE.match(file.name)]
            stated = [*wheel.metadata.get_all("License-Expression", []), *wheel.metadata.get_all("License", [])]
            licence = next((name for name in stated if len(name) < 80), "see its licence")
            yield Component(wheel.name, wheel.version, licence, texts, set(files))


def _conda_packages() -> Iterator[Component]:
    for record in Path(sys.prefix, "conda-meta").glob("*.json"):
        package = json.loads(record.read_text("utf-8"))
        found = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
        texts = sorted(file for file in found if file.is_file() and file.suffix.lower() not in (".rtf", ".docx"))
        files = {Path(sys.prefix, file) for file in package["files"]}
        yield Component(
            package["name"], package["version"], package["license"], _supplied(package["name"]) or texts, files
        )


def _supplied(name: str) -> list[Path]:
    return [TEXTS / f"{text}.txt" for text in SUPPLIED.get(name, "").split()]
