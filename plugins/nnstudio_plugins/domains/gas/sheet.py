"""The nomination sheet, for Excel."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Exporter, Label, Study, Text
from nnstudio.sdk.formats import write_text
from nnstudio.sdk.picking import series_names
from nnstudio.sdk.text import tr, translate
from nnstudio_plugins.domains.gas.coming import coming, coming_days
from nnstudio_plugins.domains.gas.nomination import BAND_NOTE, HOURS_NOTE, SHEET, Nomination, colder_title
from nnstudio_plugins.domains.gas.tab import PARTS, WEEKDAYS, digits, per_day, temperature_of
from nnstudio_plugins.domains.gas.weather import DOMAIN

if TYPE_CHECKING:
    from pandas import DataFrame

TOP = 3  # rows above the table's header


class NominationSheet(Exporter):
    id = SHEET
    title = Text("Nomination sheet")
    summary = Text("The coming gas days for Excel, with a column for your own adjustments and live totals.")
    suffix = ".xlsx"
    order = 0
    domains = (DOMAIN,)

    def refusal(self, study: Study) -> Label | None:
        return None if study.clock else Text("This model was not trained to forecast.")

    def export(self, study: Study, path: Path) -> None:
        from io import BytesIO

        from xlsxwriter import Workbook

        colder = study.analysis(Nomination.id).options.colder
        ahead, content = coming(study, colder), BytesIO()
        with Workbook(content, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as book:
            days = {load: coming_days(study, ahead, load) for load in study.setup.targets}
            _write(book, tr("Gas days"), days, study, colder, "yyyy-mm-dd")
            if per_day(study) > 1:
                _write(book, tr("Hours"), dict.fromkeys(days, ahead), study, colder, "yyyy-mm-dd hh:mm")
        path.write_bytes(content.getvalue())


def _write(book: Any, title: str, tables: dict[str, DataFrame], study: Study, colder: float, stamp: str) -> None:
    """A block of rows for each load and series. What is nominated is the forecast plus the user's adjustment."""
    sheet, time, row = book.add_worksheet(title), str(study.setup.time), TOP + 1
    sheet.write(0, 0, tr("Gas nomination"), book.add_format({"bold": True, "font_size": 14}))
    if per_day(study) > 1 or study.learned["per_day"] > 1:
        sheet.write(1, 0, tr("Gas days begin at {start}.", start=f"{study.setup.domain['gas_day_start']:02d}:00"))
    header = [
        Text("Load"),
        time,
        Text("Day"),
        temperature_of(study),
        Text("Forecast"),
        Text("Low end"),
        Text("High end"),
    ]
    header += [colder_title(study, colder), Text("Adjustment"), Text("Nominated"), Text("Take care")]
    heading = book.add_format(
        {"bold": True, "bg_color": "#DDE6F3", "text_wrap": True, "align": "center", "valign": "vcenter"}
    )
    for place, name in enumerate(header):
        write_text(sheet, TOP, place, translate(name), heading)
    dated, tenths = (book.add_format({"num_format": form}) for form in (stamp, "0.0"))
    for load, table in tables.items():
        columns, names = [f"{load}_{part}" for part in (*PARTS, "colder")], series_names(table, study.setup)
        decimals = digits(table[columns[0]])
        number = {"num_format": "#,##0" + ".".ljust(decimals + 1, "0") * (decimals > 0)}
        looks: tuple[dict[str, Any], ...] = ({}, {"bg_color": "#FFF8DC"}, {"bold": True}, {"bold": True, "top": 1})
        plain, typed, bold, total = (book.add_format(number | look) for look in looks)
        for series in dict.fromkeys(names):
            own, first = table[names == series], row + 1
            values = own[columns].to_numpy().round(decimals)
            for each, figures in zip(own.to_dict("records"), values.tolist(), strict=True):
                write_text(sheet, row, 0, f"{series}: {load}" if series else load)
                sheet.write_datetime(row, 1, each[time], dated)
                sheet.write_string(row, 2, translate(WEEKDAYS[each[time].weekday()]))
                sheet.write_row(row, 3, _known([each[temperature_of(study)]]), tenths)
                sheet.write_row(row, 4, _known(figures), plain)
                sheet.write_blank(row, 8, None, typed)
                sheet.write_formula(row, 9, f"=E{row + 1}+I{row + 1}", bold, np.nan_to_num(figures[0]))
                sheet.write_row(row, 10, [translate(flag) for flag in [each[own.columns[-1]]] if isinstance(flag, str)])
                row += 1
            sums = np.nansum(values, axis=0)
            sheet.write_row(row, 0, [tr("Total"), *[None] * 9], total)
            for column, value in (("E", sums[0]), ("H", sums[3]), ("I", 0), ("J", sums[0])):
                sheet.write_formula(f"{column}{row + 1}", f"=SUM({column}{first}:{column}{row})", total, value)
            row += 2
    note = book.add_format({"text_wrap": True, "valign": "top", "italic": True})
    notes = [BAND_NOTE, *[HOURS_NOTE] * (per_day(study) > 1), *dict.fromkeys(study.notes)]
    for place, text in enumerate(notes, row):
        sheet.merge_range(place, 0, place, 9, translate(text), note)
        sheet.set_row(place, 32)
    for first, last, width in ((0, 0, 26), (1, 1, 17), (2, 2, 6), (3, 9, 13), (10, 10, 30)):
        sheet.set_column(first, last, width)
    sheet.set_row(TOP, 45)
    sheet.freeze_panes(TOP + 1, 0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _known(values: list[float]) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values]
