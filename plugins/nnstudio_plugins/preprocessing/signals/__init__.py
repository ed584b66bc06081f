"""Steps for recordings."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.preprocessing.signals.spectrum import SpectrumBands
from nnstudio_plugins.preprocessing.signals.statistics import SignalStatistics
from nnstudio_plugins.preprocessing.signals.wavelets import PacketEnergies, WaveletBands


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [SignalStatistics, PacketEnergies, WaveletBands, SpectrumBands]
