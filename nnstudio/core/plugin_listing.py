"""Plugins in the words of the list, for the command line and the window."""

from nnstudio.core.registry import Entry
from nnstudio.sdk import Text

OFF = Text("Disabled")
KINDS = {
    "model": Text("Model"),
    "trainer": Text("Trainer"),
    "preprocessor": Text("Preprocessing step"),
    "search": Text("Search"),
    "domain": Text("Domain"),
    "analysis": Text("Analysis"),
    "exporter": Text("Export format"),
    "importer": Text("Format to read"),
    "writer": Text("Format to save"),
}
ORIGINS = {"built-in": Text("Built in"), "pip": Text("pip"), "folder": Text("Added by you"), "trial": Text("On trial")}


def state(entry: Entry) -> str:
    return Text("Loaded") if entry.classes else Text("Did not load") if entry.error else OFF


def load_time(entry: Entry) -> str:
    return Text("{count} ms", count=max(1, round(1000 * entry.seconds))) if entry.seconds else "–"
