"""Grade bands. A domain gives the Grades tab its own by concluding `{GRADES: {output: dict(scale)}}`."""

from itertools import pairwise
from typing import Any, Self

from pydantic import model_validator

from nnstudio.sdk.options import Options
from nnstudio.sdk.text import Label, Text

GRADES = "grades"


class Scale(Options):
    names: list[Label]  # from the lowest values up
    edges: list[float]  # where each but the first begins

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not 0 < len(self.edges) == len(self.names) - 1 or any(a >= b for a, b in pairwise(self.edges)):
            raise ValueError(Text("Give rising edges, and one more name than edges."))
        return self

    def grades(self, values: Any) -> Any:
        """Positions in `names`, of an array or of an exporter's stand-in for one."""
        return sum(1 * (values >= edge) for edge in self.edges)


def range_titles(edges: list[str]) -> list[Label]:
    """Of the bands between these edges, and beyond them."""
    if not edges:
        return [Text("Any value")]
    between = (Text("{low} to under {high}", low=low, high=high) for low, high in pairwise(edges))
    return [Text("Under {high}", high=edges[0]), *between, Text("{low} or more", low=edges[-1])]
