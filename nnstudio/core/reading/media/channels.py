"""Matches the channels of different files with one another, and with those of a model."""

import re
from dataclasses import replace

from nnstudio.core.reading.findings import Findings, listed
from nnstudio.core.reading.labels import label_key
from nnstudio.core.reading.media.takes import RECORDING, Take
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Text, UserError

Names = tuple[str, ...]


def on_the_same_channels(takes: list[Take], choices: ReadChoices, findings: Findings) -> list[Take]:
    """A channel that only some files have would give their class away, so only the shared ones are kept."""
    sets = list(dict.fromkeys(tuple(take.channels) for take in takes if take.channels))
    wanted = tuple(choices.like.columns) if choices.like else ()
    every = [wanted, *sets] if wanted else sets
    if len(set(every)) <= 1:
        return takes
    used = _by_name(every)
    named = bool(used[every[0]])
    if not named:
        used = {names: names[: min(map(len, every))] for names in every}
    # Which of several named columns a model's unnamed channel was cannot be guessed. Of a stereo file, it is the first.
    doubtful = wanted and not named and any(len(s) > len(wanted) and not s[0].startswith("Channel ") for s in sets)
    if doubtful or len(used[every[0]]) < len(wanted):
        message = Text(
            "The model needs the channels {wanted}, but these recordings have {found}. "
            "Give them those names, or choose the columns to read.",
            wanted=listed(wanted),
            found=listed(max(sets, key=len) if doubtful else min(sets, key=len)),
        )
        raise UserError(message)
    alike = zip(*used.values(), strict=True)
    titles = list(wanted) or [names[0] if len(set(names)) == 1 else _bare(names[0]) for names in alike]
    titles = titles if wanted or named or len(titles) > 1 else [RECORDING]
    if spare := listed(list(dict.fromkeys(name for names in sets for name in names if name not in used[names]))):
        unused = Text("Channels that the model does not use were left out: {names}.", names=spare)
        findings.note(
            unused if wanted else Text("Channels that only some files have were left out: {names}.", names=spare)
        )

    def renamed(take: Take) -> Take:
        pairs = zip(titles, used.get(tuple(take.channels), ()), strict=False)
        return replace(take, channels={title: take.channels[name] for title, name in pairs})

    return list(map(renamed, takes))


def _by_name(every: list[Names]) -> dict[Names, Names]:
    """Of each set, those that all have."""
    found = []
    for key in (label_key, lambda name: label_key(_bare(name))):
        keyed = {names: {key(name): name for name in names} for names in every}
        shared = [each for each in keyed[every[0]] if all(each in own for own in keyed.values())]
        found.append({names: tuple(own[each] for each in shared) for names, own in keyed.items()})
    return max(found, key=lambda used: len(used[every[0]]))


def _bare(name: str) -> str:
    """Instruments put the number of the file into its channels' names, as in X097_DE and X105_DE."""
    return re.sub(r"^[A-Za-z]?\d+[_ -](?=.)", "", name)
