"""Excel and OpenDocument workbooks."""

from nnstudio.sdk import Context, Importer, Plugin, Text, hookimpl
from nnstudio.sdk.formats import Request, Sheet

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class WorkbookImporter(Importer):
    id = "workbook"
    title = Text("Workbook (xlsx, xls or ods)")
    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    order = 900  # after any plugin whose own format is also a zip

    def recognises(self, data: bytes) -> bool:
        if not data.startswith(_ZIP):
            return data.startswith(_OLD_EXCEL)
        from nnstudio_plugins.formats.workbook.zipped import is_document

        return is_document(data)

    def read(self, request: Request, ctx: Context) -> Sheet:
        from nnstudio_plugins.formats.workbook import sheets, xls, zipped

        book = zipped.ZippedBook(request) if request.data.startswith(_ZIP) else xls.OldBook(request)
        return sheets.read_sheet(book, request, ctx)


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [WorkbookImporter]
