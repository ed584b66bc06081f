"""Runs side by side."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nnstudio.core.run import RunRecord
from nnstudio.core.verdict import KEY_SCORES, loss
from nnstudio.sdk import Grid, Text
from nnstudio.sdk.scores import SCORES

FAR = 1.5
SAME_LOG_LOSS = 0.001  # a thousandth in probability, which is all that parts runs that are sure and right


def best_runs(runs: Sequence[RunRecord]) -> list[RunRecord]:
    """The best of each set of two or more runs that were tested on the same rows."""
    rivals = [[run for run in runs if run.test_id == test_id] for test_id in {run.test_id for run in runs}]
    return [min(group, key=lambda run: loss(run.result.scores)) for group in rivals if len(group) > 1]


def compare(runs: Sequence[RunRecord]) -> Grid:
    """The leaderboard: a row for each run and target, best first, with the settings in which like runs differ."""
    tests = list(dict.fromkeys(run.test_id for run in runs))
    runs = sorted(runs, key=lambda run: (tests.index(run.test_id), loss(run.result.scores)))
    ids = list(dict.fromkeys(id for run in runs for id in (run.result.score, *KEY_SCORES[run.result.task]) if id))
    settings = [dict(_flat(run.recipe.model_dump(mode="json", exclude={"targets", "preset"}), "")) for run in runs]
    rows: list[tuple[Any, ...]] = []
    for run, own in zip(runs, settings, strict=True):
        differing = [
            f"{key}={value}"
            for key, value in own.items()
            if key != "model"
            and any(
                other.get(key, value) != value
                for other in settings
                if other["model"] == own["model"] or not key.startswith("model.")
            )
        ]
        standing = _standing(run, next(best for best in runs if best.test_id == run.test_id))
        for target, scores in run.result.scores.items():
            shown = [SCORES[id].show(scores[id]) if id in scores else "–" for id in ids]
            test = [tests.index(run.test_id) + 1] * (len(tests) > 1)
            rows.append(
                (run.number, run.title, target, *test, standing, *shown, round(run.seconds, 1), "  ".join(differing))
            )
    header = (
        Text("Run"), Text("Model"), Text("Target"), *[Text("Test set")] * (len(tests) > 1), Text("Standing"),
        *(SCORES[id].title for id in ids), Text("Seconds"), Text("Settings that differ"),
    )  # fmt: skip
    measure = SCORES[next(id for id in ("log_loss", "rmse", "silhouette") if id in ids)].title
    title = Text("Ranked by: {score}", score=measure)
    if len(tests) > 1:
        title = Text("Only runs with the same test set compare fairly")
    return Grid(title, header, tuple(rows))


def _standing(run: RunRecord, best: RunRecord) -> str:
    """A paired test over the test rows: a gap of under two standard errors could be the luck of the split."""
    ours, theirs = run.result.held_out, best.result.held_out
    if run is best:
        return Text("Best")
    if ours is None or theirs is None:
        return "–"
    if run.classes:
        gaps = np.subtract(*(np.log(np.maximum((h.actual * h.predicted).sum(axis=1), 1e-15)) for h in (theirs, ours)))
    else:
        worse, better = (np.nan_to_num(held.predicted - held.actual) ** 2 for held in (ours, theirs))
        gaps = ((worse - better) / np.maximum(better.mean(axis=0), 1e-300)).mean(axis=1)
    with np.errstate(all="ignore"):
        within = gaps.mean() <= 2 * gaps.std() / np.sqrt(len(gaps))
    # A few wild predictions widen the standard error as much as the gap, but they are not luck.
    close = loss(run.result.scores) < FAR * loss(best.result.scores)
    same = run.classes and gaps.mean() < SAME_LOG_LOSS
    return Text("Within noise of the best") if same or (within and close) else Text("Worse")


def _flat(node: Any, key: str) -> Iterator[tuple[str, str]]:
    """Settings by the keys of `--set`."""
    if isinstance(node, dict) and node.keys() == {"id", "options"}:
        yield key, node["id"]
        yield from _flat(node["options"], key)
    elif isinstance(node, dict):
        for name, value in node.items():
            yield from _flat(value, f"{key}.{name}" if key else name)
    elif isinstance(node, list):
        choices = [item for item in node if isinstance(item, dict) and item.keys() == {"id", "options"}]
        yield key, ",".join(str(item["id"] if item in choices else item) for item in node)
        for item in choices:
            yield from _flat(item["options"], f"{key}.{item['id']}")
    else:
        yield key, f"{node:g}" if isinstance(node, float) else str(node)
