"""Applications on short tables of yearly or quarterly figures."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.domains.economy.enrolment import Enrolment
from nnstudio_plugins.domains.economy.freight import FreightDemand
from nnstudio_plugins.domains.economy.growth import EconomicGrowth
from nnstudio_plugins.domains.economy.rates import GrowthRates
from nnstudio_plugins.domains.economy.trade import TradeEnvironment


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [EconomicGrowth, FreightDemand, TradeEnvironment, Enrolment, GrowthRates]
