"""Classes such as “R1+C2”, which name several faults at once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nnstudio.sdk import Array
from nnstudio.sdk.columns import label_key

Several = Literal["auto", "yes", "no"]
PLUS, JOINS = r"[+＋]", r"[+＋,，、;；&＆]"
HEALTHY = (
    r"(normal|nominal|healthy|ok|good|none|nf|no[\W_]*faults?|fault[\W_]*free|正常|无故障|健康|完好)(状态)?[\W_\d]*"
    r"|f?0"
)


@dataclass(frozen=True)
class Faults:
    classes: tuple[str, ...]
    names: tuple[str, ...]  # of the single faults
    present: Array  # (classes, faults) booleans; a healthy class has none

    def spelling(self, present: Array) -> str:
        """The name of the first class that has just these faults, or else a new one."""
        same = np.flatnonzero((self.present == present).all(axis=1))
        return self.classes[same[0]] if len(same) else "+".join(np.compress(present, self.names))


def faults_in(classes: Sequence[str], several: Several) -> Faults | None:
    """None if the classes exclude each other.

    Commas and the like also occur within names, as in “Wear, severe”. So unless the user has said, they join faults
    only if the table shows it: by a plus sign, by a part that is also a class, or by the same parts in two orders.
    """
    parts = [_parts(name, JOINS) for name in classes]
    keys = [frozenset(each) for each in parts]
    alone = {key for each in keys if len(each) == 1 for key in each}
    joined = [each for each in keys if len(each) > 1]
    shown = (
        any(len(_parts(name, PLUS)) > 1 for name in classes)
        or any(each & alone for each in joined)
        or len(set(joined)) < len(joined)
    )
    if several == "no" or (several == "auto" and not shown):
        return None
    names = {key: name for each in sorted(parts, key=len, reverse=True) for key, name in each.items()}
    # One class is that with no fault. Any others that sound healthy, such as “Normal 2”, must stay apart from it.
    healthy = next((key for key in sorted(alone) if re.fullmatch(HEALTHY, key)), None)
    faults = sorted(set(names) - {healthy})
    present = np.array([[fault in each for fault in faults] for each in keys], bool)
    return Faults(tuple(classes), tuple(names[fault] for fault in faults), present)


def _parts(name: str, joins: str) -> dict[str, str]:
    """Each part by its key. The signs of “R1+” and “R1+50%” say how a part has drifted, and join nothing."""
    parts = re.split(rf"(?<=.){joins}(?!\s*(?:$|{JOINS}|[\d.]+\s*[%％]))", name.strip())
    return {label_key(part): part.strip() for part in parts}
