"""The delivered network, and how it learned."""

from nnstudio import sdk
from nnstudio.sdk import Analysis, Note, Study, Text, View, hookimpl


class NetworkPicture(Analysis):
    id = "network"
    title = Text("Network")
    summary = Text("Thicker lines are larger weights. Blue ones add and orange ones subtract.")
    order = 40

    def applies(self, study: Study) -> bool:
        return study.result.diagram is not None

    def views(self, study: Study) -> list[View]:
        result = study.result
        return [result.diagram] if result.diagram else []


class LearningRecord(Analysis):
    id = "learning"
    title = Text("Learning")
    summary = Text("The error of the delivered network at each epoch. For a committee, that of its first member.")
    order = 41

    def applies(self, study: Study) -> bool:
        return bool(study.result.learning)

    def views(self, study: Study) -> list[View]:
        result = study.result
        return [view for first in result.learning[:1] for view in (first.error_plot(), Note(first.stop_reason or ""))]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [NetworkPicture, LearningRecord]
