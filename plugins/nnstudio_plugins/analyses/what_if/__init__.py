"""Trying the model on cases that are not in the table: by hand, on a map, or by a search."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.analyses.what_if.optimise import Optimise
from nnstudio_plugins.analyses.what_if.profiler import ContourMap, Profiler


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [Profiler, ContourMap, Optimise]
