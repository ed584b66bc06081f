"""Gas load: tomorrow's and next week's demand, for the dispatcher who nominates it."""

from nnstudio import sdk
from nnstudio.sdk import hookimpl
from nnstudio_plugins.domains.gas.domain import GasLoad
from nnstudio_plugins.domains.gas.errors import ColdDays, Readings
from nnstudio_plugins.domains.gas.heating import DegreeDays
from nnstudio_plugins.domains.gas.nomination import Months, Nomination
from nnstudio_plugins.domains.gas.peak import PeakDay
from nnstudio_plugins.domains.gas.record import Record
from nnstudio_plugins.domains.gas.sheet import NominationSheet
from nnstudio_plugins.domains.gas.weather import EffectiveTemperature


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [
        GasLoad,
        EffectiveTemperature,
        DegreeDays,
        PeakDay,
        ColdDays,
        Readings,
        Nomination,
        Months,
        Record,
        NominationSheet,
    ]
