"""Grey models (Deng, 1982), for short series: accumulate, fit an exponential law, and difference back."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.models.grey.driven import GreyDriven
from nnstudio_plugins.models.grey.network import GreyNetwork
from nnstudio_plugins.models.grey.single import Grey


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [Grey, GreyDriven, GreyNetwork]
