"""Public holidays as inputs, and the calendar in which the user corrects them."""

from nnstudio import sdk
from nnstudio.sdk import hookimpl
from nnstudio_plugins.preprocessing.holidays.step import Holidays
from nnstudio_plugins.preprocessing.holidays.tab import CalendarTab


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Holidays, CalendarTab]
