"""Cards that sort recordings into classes or faults. See docs/signals.md."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.domains.signals.domains import CircuitFault, GasRegulatorFault, PulseAnalysis, RecordingClasses
from nnstudio_plugins.domains.signals.each_fault import EachFault
from nnstudio_plugins.domains.signals.named_clusters import FuzzyClasses
from nnstudio_plugins.domains.signals.tabs.browse import Browse
from nnstudio_plugins.domains.signals.tabs.diagnose import Diagnose
from nnstudio_plugins.domains.signals.tabs.lorenz import Lorenz
from nnstudio_plugins.domains.signals.tabs.measures import Measures
from nnstudio_plugins.domains.signals.tabs.sensitivity import Sensitivity
from nnstudio_plugins.domains.signals.tabs.unknown import Unknown


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    cards: list[type[Plugin]] = [RecordingClasses, GasRegulatorFault, CircuitFault, PulseAnalysis]
    return [*cards, EachFault, FuzzyClasses, Browse, Measures, Lorenz, Unknown, Sensitivity, Diagnose]
