"""A plugin's link to the job that it runs in: randomness, progress, Stop and Cancel, and other plugins."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from math import inf
from threading import Event, Thread
from time import monotonic
from typing import Any, Self, TypeVar

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.errors import Cancelled, Stopped
from nnstudio.sdk.learning import Learning
from nnstudio.sdk.options import Choice
from nnstudio.sdk.setup import Setup
from nnstudio.sdk.views import Plot

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """How far the whole job is (0 to 1), the stages that it is in, outermost first, and what it has to show."""

    fraction: float
    stages: tuple[str, ...]
    learning: Learning | None = None
    plot: Plot | None = None  # of trials, generations, trees, ...


class Control:
    """Switches that another thread sets."""

    def __init__(self) -> None:
        self.stop = False
        self.cancel = False
        self._until, self._allowed = inf, Event()

    def allow(self, seconds: float) -> None:
        """After that long, the job waits to be allowed more.

        A job of tiny NumPy calls or writes takes the GIL back so quickly after each that the window would never get it.
        """
        self._until = monotonic() + seconds
        if seconds:
            self._allowed.set()

    def give_way(self) -> None:
        if monotonic() >= self._until:
            self._allowed.clear()
            if monotonic() >= self._until and not self._allowed.wait(0.05):
                self.allow(0.02)  # a window that is busy for long must not halt it


@dataclass(frozen=True)
class Context:
    create: Callable[[Choice], Any]  # the plugin that a choice names, with its options
    listener: Callable[[Progress], None] = lambda progress: None
    control: Control = field(default_factory=Control)
    seed: tuple[int, ...] = (0,)
    span: tuple[float, float] = (0.0, 1.0)
    stages: tuple[str, ...] = ()
    stoppable: bool = True
    setup: Setup = field(default_factory=Setup)  # which column is which, for plugins that serve a domain
    series: Array | None = None  # while a step is fitted on several series, a number for that of each row

    def rng(self) -> np.random.Generator:
        """A new generator, which depends only on the run's seed and this part's position."""
        return np.random.default_rng(np.random.SeedSequence(self.seed[0], spawn_key=self.seed[1:]))

    def check(self) -> None:
        """Raise Cancelled or Stopped if the user asked. Call it at least ten times a second."""
        control = self.control
        if not control.cancel:
            control.give_way()
        if control.cancel:
            raise Cancelled
        if control.stop and self.stoppable:
            raise Stopped

    def report(self, fraction: float, learning: Learning | None = None, plot: Plot | None = None) -> None:
        """Say how far this part is, from 0 to 1."""
        self.listener(Progress(self._overall(fraction), self.stages, learning, plot))

    def part(self, index: int, count: int, stage: str = "") -> Self:
        """The context for one of `count` equal pieces of this work, with a seed of its own."""
        piece = self.between(index / count, (index + 1) / count, stage)
        return replace(piece, seed=(*self.seed, index))

    def between(self, start: float, end: float, stage: str = "") -> Self:
        """The context for a stretch of this work's progress bar."""
        stages = (*self.stages, stage) if stage else self.stages
        return replace(self, span=(self._overall(start), self._overall(end)), stages=stages)

    def keeping(self, finished: list[Learning]) -> Self:
        """A context whose networks are shown as they learn, but end up in `finished` rather than in the run.

        For networks that are only tried. To put the chosen one in the run: `ctx.report(1, finished[best])`.
        """

        def listen(progress: Progress) -> None:
            if progress.learning and progress.learning.stop_reason:
                finished.append(progress.learning)
                progress = replace(progress, learning=replace(progress.learning, stop_reason=None))
            self.listener(progress)

        return replace(self, listener=listen)

    def silent(self) -> Self:
        """A context that reports nothing."""
        return replace(self, listener=lambda progress: None)

    def wait_for(self, call: Callable[[], T]) -> T:
        """Make one long library call that cannot be interrupted. Stop and Cancel leave it to end by itself."""
        outcome: Future[T] = Future()

        def work() -> None:
            try:
                outcome.set_result(call())
            except BaseException as error:
                outcome.set_exception(error)

        self.check()
        Thread(target=work, daemon=True).start()
        while not wait([outcome], 0.05).done:
            self.check()
        return outcome.result()

    def _overall(self, fraction: float) -> float:
        return self.span[0] + fraction * (self.span[1] - self.span[0])
