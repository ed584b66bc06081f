"""Applications that model a process, to find its settings. See docs/applications.md."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.domains.processes.bead import Bead
from nnstudio_plugins.domains.processes.boiler import BoilerCombustion
from nnstudio_plugins.domains.processes.microwave import MicrowaveHeating
from nnstudio_plugins.domains.processes.weld import WeldBead


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [WeldBead, Bead, MicrowaveHeating, BoilerCombustion]
