"""The columns that predictions add, as the window names them. Saved files keep the English names."""

from collections.abc import Iterable

from nnstudio.core.domains import domain_class
from nnstudio.core.run import RunRecord
from nnstudio.sdk import Text
from nnstudio.sdk.phrases import recognised
from nnstudio.sdk.text import translate

USUAL = (
    Text("{name}_predicted"), Text("{name}_lower"), Text("{name}_upper"), Text("probability_{name}"),
    Text("grade"), Text("cluster"), Text("membership"), Text("flags"),
)  # fmt: skip


def headings(run: RunRecord, added: Iterable[str]) -> dict[str, str]:
    """By English name. Only a whole name counts, since what fills it in is the user's own."""
    phrases = (*domain_class(run.recipe).headings, *USUAL)
    return {name: translate(recognised(name, phrases, nested=False)) for name in added}
