"""Steps for recordings."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.preprocessing.signals.cepstrum import Cepstrum
from nnstudio_plugins.preprocessing.signals.peaks import Peaks
from nnstudio_plugins.preprocessing.signals.roughness import Autoregression, FractalDimension
from nnstudio_plugins.preprocessing.signals.short_time import Bispectrum, ShortTimeFourier
from nnstudio_plugins.preprocessing.signals.spectrum import SpectrumBands
from nnstudio_plugins.preprocessing.signals.statistics import SignalStatistics
from nnstudio_plugins.preprocessing.signals.taper import Taper
from nnstudio_plugins.preprocessing.signals.wavelets import PacketEnergies, WaveletBands


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [
        SignalStatistics,
        Taper,
        PacketEnergies,
        WaveletBands,
        SpectrumBands,
        ShortTimeFourier,
        Cepstrum,
        Bispectrum,
        Autoregression,
        FractalDimension,
        Peaks,
    ]
