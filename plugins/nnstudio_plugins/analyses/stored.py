"""The pictures that were made during training."""

from nnstudio import sdk
from nnstudio.sdk import StoredAnalysis, Text, hookimpl
from nnstudio.sdk.picking import MODEL


class Clusters(StoredAnalysis):
    id = "clusters"
    title = Text("Cluster profiles")
    summary = Text("What is typical of each group, and what sets it apart from the rest.")
    order = 5


class ModelPictures(StoredAnalysis):
    id = "model"
    group = MODEL
    title = Text("Inside the model")
    summary = Text("What the delivered model found in the rows that it learned from.")
    order = 35


class SearchRecord(StoredAnalysis):
    id = "search"
    group = MODEL
    title = Text("Search")
    summary = Text("The search for the delivered model's settings. Each was judged by cross-validation.")
    order = 36


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Clusters, ModelPictures, SearchRecord]
