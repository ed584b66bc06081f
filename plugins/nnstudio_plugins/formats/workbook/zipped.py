"""xlsx, xlsb and ods, through calamine."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from nnstudio.sdk import Text, UserError
from nnstudio.sdk.formats import MAX_CELLS, Request
from nnstudio_plugins.formats.workbook.extent import sparse_extent
from nnstudio_plugins.formats.workbook.sheets import SPARSE_CELLS, Page, protected, stray_cell


def is_document(data: bytes) -> bool:
    """As against a zip of the user's own files. A damaged one is refused later, with the reason."""
    try:
        parts = {part.lower().replace("\\", "/") for part in zipfile.ZipFile(io.BytesIO(data)).namelist()}
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return True
    return bool(parts & {"[content_types].xml", "content.xml", "xl/workbook.xml", "xl/workbook.bin"})


class ZippedBook:
    def __init__(self, request: Request) -> None:
        self.request = request
        with self._reading():
            self.archive = zipfile.ZipFile(io.BytesIO(request.data))
        parts = self.archive.namelist()
        request.check_size(unpacked=sum(part.file_size for part in self.archive.infolist()))
        self.is_ods = "content.xml" in parts
        if not self.is_ods and not any("workbook" in part.lower() for part in parts):
            raise UserError(
                Text("“{name}” is not a workbook. Copy its table into Excel, and save that.", name=request.name)
            )
        with self._reading():
            self.book = CalamineWorkbook.from_filelike(io.BytesIO(request.data))
        sheets = [sheet for sheet in self.book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.hidden = {sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible}

    def page(self, name: str) -> Page:
        with self._reading():
            if extent := sparse_extent(self.archive, name, SPARSE_CELLS):
                raise stray_cell(self.request, name, *extent)
            sheet = self.book.get_sheet_by_name(name, load_merged_cells=not self.is_ods)
        if sheet.start is None or sheet.end is None:
            return Page(0, 0, lambda: iter(()), None)
        margin = [None] * sheet.start[1]  # calamine gives the empty rows above the data, but not the columns before

        def rows() -> Iterator[list[Any]]:
            with self._reading():
                for row in sheet.iter_rows(empty_as_none=True):
                    yield [*margin, *row] if margin else row

        return Page(sheet.end[0] + 1, sheet.end[1] + 1, rows, None if self.is_ods else sheet.merged_cell_ranges)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (UserError, MemoryError):
            raise
        except PasswordError:
            raise protected(self.request) from None
        except BaseException as error:
            # A panic in the Rust library arrives as a BaseException of a class that cannot be imported.
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
            if "limit exceeded" in str(error):
                self.request.check_size(MAX_CELLS + 1, 1)
            raise self.request.damaged() from error
