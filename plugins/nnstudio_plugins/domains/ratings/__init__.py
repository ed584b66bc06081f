"""Applications that rate a firm, a customer, a network or a project by its indicators. See docs/applications.md."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.domains.ratings.computing import NetworkSecurity, SoftwareProjectRisk
from nnstudio_plugins.domains.ratings.customers import CustomerSegments
from nnstudio_plugins.domains.ratings.distress import FinancialDistress
from nnstudio_plugins.domains.ratings.lending import SmallLoanRisk, SupplyChainRisk
from nnstudio_plugins.domains.ratings.platforms import LendingPlatformRisk


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [
        SmallLoanRisk, SupplyChainRisk, LendingPlatformRisk, FinancialDistress, CustomerSegments, NetworkSecurity,
        SoftwareProjectRisk,
    ]  # fmt: skip
