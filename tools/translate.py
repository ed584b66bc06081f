"""Brings each catalogue up to date with the sources, compiles it, and lists what is still to be translated."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from nnstudio.cli import app
from nnstudio.cli.help import help_texts
from nnstudio.sdk.text import LANGUAGES

ROOT = Path(__file__).parents[1]
TRANSLATED = [language for language in LANGUAGES if language != "en"]
COMMENT = "# NN Studio's sentences, model-translated. After a change, run tools/translate.py."


class PlainCatalog(Catalog):
    """With no dates or names in its header, so that the same sentences always give the same bytes."""

    @property  # type: ignore[misc]
    def mime_headers(self) -> list[tuple[str, str]]:
        return [("Language", str(self.locale_identifier)), ("Content-Type", "text/plain; charset=utf-8")]


def catalogue_path(language: str) -> Path:
    return ROOT / "resources" / "nnstudio_resources" / "locale" / language / "LC_MESSAGES" / "messages.po"


def marks() -> Iterator[tuple[str, ast.expr]]:
    """The file and first argument of each Text and tr. Babel's extractor would pass over any but literals."""
    for file in sorted([*ROOT.glob("nnstudio/**/*.py"), *ROOT.glob("plugins/**/*.py")]):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("Text", "tr"):
                yield file.relative_to(ROOT).as_posix(), node.args[0]


def sentences() -> dict[str, str]:
    """Each with a file that has it."""
    found = dict.fromkeys(help_texts(app), "nnstudio/cli")
    return found | {str(mark.value): file for file, mark in marks() if isinstance(mark, ast.Constant) and mark.value}


def translations(language: str) -> dict[str, str]:
    """A fuzzy one counts as none."""
    with catalogue_path(language).open("rb") as file:
        return {str(each.id): str(each.string) for each in read_po(file) if each.id and not each.fuzzy}


def files(language: str, translated: Mapping[str, str]) -> dict[Path, bytes]:
    """The catalogue of exactly these sentences, and its compiled form."""
    catalogue = PlainCatalog(language, header_comment=COMMENT, fuzzy=False)
    for english in sorted(translated):
        catalogue.add(english, translated[english]).flags.clear()  # Babel takes "95% band" for a format
    source, compiled = BytesIO(), BytesIO()
    write_po(source, catalogue, width=0)
    write_mo(compiled, catalogue)
    path = catalogue_path(language)
    return {path: source.getvalue(), path.with_suffix(".mo"): compiled.getvalue()}


def faults(translated: Mapping[str, str]) -> dict[str, str]:
    def placeholders(text: str) -> set[str]:
        return set(re.findall(r"\{\w+\}", text))

    return {
        english: "has other placeholders" if other else "is not translated"
        for english, other in translated.items()
        if not other or placeholders(other) != placeholders(english)
    }


def main() -> int:
    wanted, failed = sentences(), False
    for language in TRANSLATED:
        known = translations(language)
        translated = {english: known.get(english, "") for english in wanted}
        for path, content in files(language, translated).items():
            path.write_bytes(content)
        for english, fault in faults(translated).items():
            print(f"{wanted[english]}: {english!r} {fault} in {language}")
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
