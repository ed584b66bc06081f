"""Credit default: from past accounts to an approval policy. See docs/domains/credit-default.md."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.domains.credit.domain import CreditDefault
from nnstudio_plugins.domains.credit.ratios import Ratios
from nnstudio_plugins.domains.credit.scorecard import Evidence, Scorecard
from nnstudio_plugins.domains.credit.tabs.cut_off import CutOff
from nnstudio_plugins.domains.credit.tabs.grades import Grades
from nnstudio_plugins.domains.credit.tabs.groups import Groups
from nnstudio_plugins.domains.credit.tabs.points import Points
from nnstudio_plugins.domains.credit.tabs.ranking import Ranking
from nnstudio_plugins.domains.credit.tabs.stability import Stability


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [CreditDefault, Ratios, Evidence, Scorecard, Ranking, Grades, CutOff, Groups, Points, Stability]
