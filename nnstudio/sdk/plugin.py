"""What all plugins share, and the one hook by which they arrive."""

from collections.abc import Callable, Container, Iterable
from typing import Any, ClassVar

import pluggy

from nnstudio.sdk import options
from nnstudio.sdk.media import MediaKind

hookspec = pluggy.HookspecMarker("nnstudio")
hookimpl = pluggy.HookimplMarker("nnstudio")

# What fitting learned: a tree of JSON values and NumPy arrays of numbers.
State = dict[str, Any]


class Plugin:
    """Subclass one of the kinds (Model, Trainer, ...), not this. An instance holds its options and nothing else."""

    kind: ClassVar[str]
    id: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str] = ""
    version: ClassVar[str] = "1"
    order: ClassVar[int] = 100  # lists show lower numbers first
    domains: ClassVar[tuple[str, ...]] = ()  # if any, the window offers it only in projects of these
    needs: ClassVar[MediaKind | None] = None  # if given, only for tables that have such a column

    # The plugin that a choice names. The host sets this, for plugins that use others outside `fit`.
    create: Callable[[options.Choice], Any]

    class Options(options.Options):
        pass

    def __init__(self, **values: Any) -> None:
        self.options: Any = self.Options(**values)

    @classmethod
    def serves(cls, domain: str | None, media: Container[str] = ()) -> bool:
        """`media` are the kinds of column at hand."""
        return (not cls.domains or domain in cls.domains) and (cls.needs is None or cls.needs in media)


@hookspec
def nnstudio_plugins() -> Iterable[type[Plugin]]:  # type: ignore[empty-body]
    """Return the classes that this module adds."""
