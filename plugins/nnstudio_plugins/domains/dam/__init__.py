"""Dam deformation: whether an instrument's reading is normal for the loads. See docs/domains/dam-deformation.md."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.domains.dam.domain import DamDeformation
from nnstudio_plugins.domains.dam.model import DamModel
from nnstudio_plugins.domains.dam.tabs.causes import Causes
from nnstudio_plugins.domains.dam.tabs.limits import Limits
from nnstudio_plugins.domains.dam.tabs.marks import Jumps
from nnstudio_plugins.domains.dam.tabs.methods import Methods
from nnstudio_plugins.domains.dam.tabs.monitor import Exceedances, Monitor
from nnstudio_plugins.domains.dam.tabs.overview import Measured, Overview
from nnstudio_plugins.domains.dam.terms import LoadTerms


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [
        DamDeformation,
        LoadTerms,
        DamModel,
        Overview,
        Measured,
        Causes,
        Methods,
        Jumps,
        Monitor,
        Limits,
        Exceedances,
    ]
