"""Keeps one network's history and best weights, and knows when to stop."""

import time
from dataclasses import dataclass
from math import inf, isfinite, log, nan
from typing import Any

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.learning import COLUMNS, Criterion
from nnstudio.sdk.neural.trainer import Epoch
from nnstudio.sdk.options import option
from nnstudio.sdk.text import Text


@dataclass(frozen=True)
class Limits:
    epochs: int = 1000
    goal: float = 0.0
    max_fail: int = 6  # 0: no validation rows
    seconds: float = 0.0  # 0: no limit
    validation_share: float = 0.15


def max_fail_option(default: int) -> Any:
    tip = Text("Stop after this many epochs with no gain on the validation rows. 0 sets no rows aside.")
    return option(default, Text("Patience (max_fail)"), tip, ge=0, advanced=True)


def time_limit_option() -> Any:
    return option(0, Text("Time limit (seconds)"), Text("For each network. 0 means no limit."), ge=0, advanced=True)


class Record:
    def __init__(self, limits: Limits, keep_latest: bool) -> None:
        self.limits, self.keep_latest = limits, keep_latest
        self.began = time.perf_counter()
        self._rows = np.empty((64, len(COLUMNS)))
        self.epoch, self.best_epoch, self.best_error = -1, 0, inf
        self.seconds, self.train_error = 0.0, nan
        self.best_weights = np.empty(0)

    @property
    def history(self) -> Array:
        """A view that later epochs never change, so another thread may read it."""
        return self._rows[: self.epoch + 1]

    def add(self, epoch: Epoch, train_error: float, validation_error: float | None) -> str | None:
        """Note one more epoch. Returns why training should stop, if it should."""
        judged = train_error if validation_error is None else validation_error
        if self.epoch >= 0 and not (isfinite(train_error + judged) and np.isfinite(epoch.weights).all()):
            return Text("The error grew without bound, so the best weights were kept. Try a lower learning rate.")
        self.epoch += 1
        self.seconds, self.train_error = time.perf_counter() - self.began, train_error
        if self.epoch == len(self._rows):
            self._rows = np.concatenate([self._rows, np.empty_like(self._rows)])
        validation = nan if validation_error is None else validation_error
        self._rows[self.epoch] = (self.epoch, self.seconds, train_error, validation, *epoch[2:])
        if self.epoch == 0 or judged < self.best_error or (validation_error is None and self.keep_latest):
            self.best_epoch, self.best_error, self.best_weights = self.epoch, judged, epoch.weights
        return self._reason(validation_error is not None)

    def _reason(self, validating: bool) -> str | None:
        limits = self.limits
        if self.train_error <= limits.goal:
            return Text("The training error reached the goal.")
        if validating and self.epoch - self.best_epoch >= limits.max_fail:
            return Text(
                "The validation error stopped falling, so the weights of epoch {epoch} were kept. "
                "This is the usual end: more training would only memorise the rows.",
                epoch=self.best_epoch,
            )
        if self.epoch >= limits.epochs:
            return Text("All {count} epochs are done. If the error was still falling, allow more.", count=self.epoch)
        if 0 < limits.seconds <= self.seconds:
            return Text("The time limit was reached. If the error was still falling, allow more time.")
        return None

    def fraction(self) -> float:
        limits = self.limits
        return min(1, max(self.epoch / limits.epochs, self.seconds / limits.seconds if limits.seconds else 0))

    def criteria(self, validating: bool) -> tuple[Criterion, ...]:
        limits = self.limits
        found = [_counted(Text("Epochs"), self.epoch, limits.epochs)]
        if validating:
            found.append(_counted(Text("Epochs with no gain"), self.epoch - self.best_epoch, limits.max_fail))
        if limits.seconds:
            found.append(_counted(Text("Seconds"), round(self.seconds, 1), limits.seconds))
        if limits.goal:
            found.append(approaching(Text("Error goal"), self._rows[0, 2], self.train_error, limits.goal))
        return tuple(found)


def approaching(title: str, start: float, now: float, limit: float) -> Criterion:
    """A figure on its way from `start` to `limit`, measured on a log scale."""
    known = start > 0 and now > 0 and limit > 0 and start != limit
    nearness = log(now / start) / log(limit / start) if known else 0
    return Criterion(
        title,
        Text("{now}, stops at {limit}", now=f"{now:.2g}" if known else "–", limit=f"{limit:g}"),
        min(max(nearness, 0), 1),
    )


def _counted(title: str, now: float, limit: float) -> Criterion:
    return Criterion(title, Text("{now} of {limit}", now=now, limit=limit), min(now / limit, 1))
