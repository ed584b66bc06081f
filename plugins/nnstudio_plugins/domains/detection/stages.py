"""The trained detector: a template, then Gabor + PCA + BP, then Haar + AdaBoost."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array, Context, Plugin, State
from nnstudio.sdk.kernels.distances import in_blocks
from nnstudio.sdk.members import predict_member
from nnstudio.sdk.pictures.gamma import gamma_corrected
from nnstudio.sdk.pictures.haar import haar_features
from nnstudio_plugins.domains.detection.windows import PIXELS, WINDOW, as_window, merged, pyramid

ROOM = 2048  # about how many numbers a window needs on its way, so that a block of them stays in the cache
FLAT = 3.0  # grey levels: a window with less contrast is not stretched to look like one that has more
LEAST_LOWER = 0.01
LOWER, UPPER, FEWEST = 0.2, 0.9, 3


def evened(windows: Array) -> Array:
    """(count, PIXELS) float32 of mean 0 and length up to 1, whatever their brightness and contrast."""
    values = windows.astype(np.float32)
    values -= (values @ np.full(PIXELS, 1 / PIXELS, np.float32))[:, None]
    values *= ((np.vecdot(values, values) + PIXELS * FLAT**2) ** -0.5)[:, None]
    return values


def strengths(windows: Array, bank: Array) -> Array:
    """The magnitudes of the Gabor responses. `bank` is (PIXELS, 2 × filters): the real parts, then the imaginary."""
    real, imaginary = np.hsplit(np.square(evened(windows) @ bank), 2)
    return np.sqrt(real + imaginary)


@dataclass(frozen=True)
class Scan:
    """A picture after the work that does not depend on the thresholds."""

    total: int  # windows
    matched: int  # those that passed the template
    windows: Array  # and of those, the ones that a threshold could keep
    boxes: Array
    chances: Array  # by the network
    frame: Array  # (1, 4): the box round the whole picture
    whole: Array  # (1,): the chance that this box is the object


@dataclass(frozen=True)
class Finding:
    boxes: Array
    chances: Array
    votes: Array  # how many windows each box merges
    counts: Array  # (3 stages, 3): the windows that each saw, rejected and accepted


@dataclass(frozen=True)
class Stages:
    """Its windows are (count, PIXELS) uint8, after gamma correction."""

    model: Plugin
    state: State

    def match(self, windows: Array) -> Array:
        """Each one's correlation with the template."""
        return in_blocks(lambda block: evened(block) @ self.state["template"], windows, ROOM)

    def passes(self, windows: Array) -> Array:
        return self.match(windows) >= self.state["least_match"]

    def components(self, windows: Array) -> Array:
        """The principal components of the Gabor strengths: two matrix products."""
        bank, axes, centre = (self.state[part] for part in ("bank", "axes", "centre"))
        return in_blocks(lambda block: strengths(block, bank) @ axes - centre, windows, ROOM)

    def contrasts(self, windows: Array) -> Array:
        return haar_features(evened(windows).reshape(-1, *WINDOW[:2]), self.state["patterns"])

    def network(self, windows: Array) -> Array:
        return predict_member(self.model, self.state["network"], self.components(windows))[:, 1]

    def boosted(self, windows: Array) -> Array:
        return in_blocks(
            lambda block: predict_member(self.model, self.state["boosted"], self.contrasts(block))[:, 1], windows, ROOM
        )

    def corrected(self, pixels: Array) -> Array:
        return gamma_corrected(pixels, self.state["gamma"])

    def levels(self, pixels: Array, ctx: Context) -> Iterator[tuple[Array, Array]]:
        for level in pyramid(pixels, self.state["tallness"], self.state["gamma"]):
            ctx.check()
            yield level

    def matching(self, pixels: Array, ctx: Context) -> tuple[int, Array, Array]:
        """How many windows a picture has, and the windows and boxes of those that pass the template."""
        total, passed = 0, [(np.empty((0, PIXELS), np.uint8), np.empty((0, 4)))]
        for windows, boxes in self.levels(pixels, ctx):
            total, kept = total + len(windows), self.passes(windows)
            passed.append((windows[kept], boxes[kept]))
        windows, boxes = map(np.concatenate, zip(*passed, strict=True))
        return total, windows, boxes

    def scan(self, pixels: Array, ctx: Context) -> Scan:
        total, windows, boxes = self.matching(pixels, ctx)
        chances = self.network(windows)
        kept = chances >= LEAST_LOWER
        frame, whole = np.array([[0, 0, pixels.shape[1], len(pixels)]]), self.corrected(as_window(pixels))[None]
        return Scan(total, len(windows), windows[kept], boxes[kept], chances[kept], frame, self.chances(whole))

    def settled(self, windows: Array, chances: Array, lower: float, upper: float) -> tuple[Array, Array]:
        """The network's chances with AdaBoost's in place of the doubtful ones, and which those are."""
        doubtful, chances = (chances >= lower) & (chances <= upper), chances.copy()
        chances[doubtful] = self.boosted(windows[doubtful])
        return chances, doubtful

    def chances(self, windows: Array) -> Array:
        """That each is the object, by all three stages at the usual thresholds."""
        chances = self.settled(windows, self.network(windows), LOWER, UPPER)[0]
        return np.where(self.passes(windows), chances, np.minimum(chances, LEAST_LOWER))

    def find(self, scan: Scan, lower: float, upper: float, fewest: int) -> Finding:
        chances, doubtful = self.settled(scan.windows, scan.chances, lower, upper)
        sure, second = scan.chances > upper, doubtful & (chances > 0.5)
        counts = [
            (scan.total, scan.total - scan.matched, 0),
            (scan.matched, scan.matched - sure.sum() - doubtful.sum(), sure.sum()),
            (doubtful.sum(), doubtful.sum() - second.sum(), second.sum()),
        ]
        found = merged(scan.boxes[sure | second], chances[sure | second], fewest)
        if not len(found[0]) and scan.whole[0] > max(lower, 0.5):  # a close-up has no room for several windows
            found = scan.frame, scan.whole, np.ones(1, int)
        return Finding(*found, np.array(counts))
