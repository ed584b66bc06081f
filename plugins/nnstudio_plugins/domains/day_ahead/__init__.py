"""Applications that forecast the coming day, period by period."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.domains.day_ahead.load import PowerLoad
from nnstudio_plugins.domains.day_ahead.passengers import PassengerFlow
from nnstudio_plugins.domains.day_ahead.price import PowerPrice


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [PowerLoad, PowerPrice, PassengerFlow]
