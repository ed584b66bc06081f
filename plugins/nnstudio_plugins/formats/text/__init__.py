"""CSV, TSV and text in aligned columns."""

import re
from codecs import BOM_UTF8

from nnstudio.sdk import Context, Importer, Plugin, Text, hookimpl
from nnstudio.sdk.formats import Request, Sheet

# Web pages and XML that carry the suffix .xls, JSON, PDF, rich text and zips.
_NOT_A_TABLE = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*(?:<(?:\?xml|!doctype|html|table|meta|head)|%PDF|PK\x03\x04|PK\x05\x06|\{\\rtf|\[?\s*\{\s*")',
    re.I,
)
_HINT = re.compile(rb'"?sep=(.)"?[,;]*(?=\r?\n)', re.I)
_LONE_RETURN = re.compile(rb"\r[^\n]")
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")


class TextImporter(Importer):
    id = "text"
    title = Text("Text (CSV, TSV or aligned columns)")
    suffixes = (".csv", ".tsv", ".txt", ".dat", ".data", ".prn", ".gz")
    order = 1000

    def recognises(self, data: bytes) -> bool:
        start = data[:4096]
        if start.startswith((b"\xff\xfe", b"\xfe\xff")):
            return True
        return not _NOT_A_TABLE.match(start) and len(_CONTROL.findall(start)) * 100 <= len(start)

    def read(self, request: Request, ctx: Context) -> Sheet:
        from nnstudio_plugins.formats.text.aligned import with_tabs
        from nnstudio_plugins.formats.text.delimited import Delimited
        from nnstudio_plugins.formats.text.separators import SEPARATORS, find_separator

        data, encoding = _as_utf8(request)
        ctx.check()
        start, separator = len(BOM_UTF8) * data.startswith(BOM_UTF8), request.separator
        # Excel's own hint. The line stays, as an empty row, so that row numbers match a text editor's.
        if hint := _HINT.match(data, start):
            start = hint.end()
            separator = separator or next((name for name, mark in SEPARATORS.items() if mark.encode() == hint[1]), None)
        separator = separator or find_separator(data[start : start + 1_000_000].decode(errors="ignore"))
        if separator == "spaces":
            data, start = with_tabs(data[start:].decode(), request, ctx).encode(), 0
        elif separator == "wide-comma":
            data = data.replace("，".encode(), b",")
        table = Delimited(data, start, SEPARATORS[separator], request, ctx)
        taken = {"encoding": encoding, "separator": separator, "decimal": table.pattern.decimal}
        return Sheet(table.rows(), taken=taken, spelling=table.spelling)


def _as_utf8(request: Request) -> tuple[bytes, str]:
    """The text in the form that pandas parses, with line ends that it counts as `csv` does, and the file's encoding."""
    text, encoding = request.decoded()
    data = request.data if encoding == "utf-8" else text.encode(errors="replace")
    if b"\0" in data:
        data = data.replace(b"\0", b"")
    if _LONE_RETURN.search(data, 0, 100_000):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    return data, encoding


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [TextImporter]
