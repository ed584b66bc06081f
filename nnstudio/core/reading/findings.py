"""What reading has to tell the user, gathered along the way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nnstudio.core.source import Offer, ReadChoices, Source, Unreadable
from nnstudio.sdk import Array, Text

NOTES_OF_A_KIND = 12
MAX_UNREADABLE = 5000


@dataclass
class Findings:
    notes: list[str] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    taken: dict[str, Any] = field(default_factory=dict)  # the ReadChoices values that were worked out
    periods: dict[str, int] = field(default_factory=dict)
    blanked: dict[str, Any] = field(default_factory=dict)  # as in a Table
    fahrenheit: set[str] = field(default_factory=set)
    levels: tuple[float, float] | None = None  # black and white in a table of pixels

    def note(self, note: str) -> None:
        self.notes.append(note)

    def settle(self, option: str, value: str) -> None:
        """Record what one column showed. If columns disagree, the file as a whole shows nothing."""
        self.taken[option] = value if self.taken.get(option, value) == value else None

    def offer(self, message: str, button: str, **values: Any) -> None:
        if all(offer.values != values for offer in self.offers):
            self.offers.append(Offer(message, button, values))

    def added_to(self, source: Source, choices: ReadChoices) -> Source:
        found = self.taken | {"fahrenheit": sorted({*self.fahrenheit, *(choices.fahrenheit or ())})}
        return replace(
            source,
            asked=choices,
            taken=choices.changed(**{option: value for option, value in found.items() if value is not None}),
            notes=_thinned(self.notes),
            offers=tuple(self.offers),
            unreadable=tuple(self.unreadable[:MAX_UNREADABLE]),
            periods=self.periods,
        )


def listed(items: Sequence[Any] | Array, most: int = 6) -> str:
    """The first few, for a sentence."""
    return ", ".join([*(excerpt(str(item)) for item in items[:most]), *["…"] * (len(items) > most)])


def excerpt(text: str, most: int = 60) -> str:
    shown = " ".join("".join(letter if letter.isprintable() else " " for letter in text[:most]).split())
    return shown + "…" * (len(text) > most)


def _thinned(notes: list[str]) -> tuple[str, ...]:
    """A wide table can earn the same note a thousand times."""
    seen: Counter[str] = Counter()
    kept = []
    for note in notes:
        kind = getattr(note, "template", note)
        seen[kind] += 1
        if seen[kind] <= NOTES_OF_A_KIND:
            kept.append(note)
    if len(kept) < len(notes):
        kept.append(Text("There are {count} more notes like these, about other columns.", count=len(notes) - len(kept)))
    return tuple(kept)
