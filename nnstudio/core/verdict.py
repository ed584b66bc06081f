"""A run's result in a sentence and a few figures."""

from dataclasses import dataclass

import numpy as np

from nnstudio.core.names import in_short
from nnstudio.core.run import RunRecord
from nnstudio.sdk import Figure, Figures, Result, Text, percent, show
from nnstudio.sdk.result import Scores
from nnstudio.sdk.scores import SCORES, judged_classes

LEVEL = 0.02  # a smaller gain or loss than this is called a tie
EXACT = 1e-6  # of the error of guessing
MOST_FIGURES = 5
UNITLESS = ("wape", "r2", "coverage")  # these can be taken over targets of any size
KEY_SCORES = {
    "regression": ("mae", "rmse", "mape", "r2", "coverage"),
    "forecasting": ("wape", "mape", "mae", "rmse", "coverage"),
    "classification": ("accuracy", "auc", "recall", "precision", "log_loss"),
    "clustering": ("clusters", "silhouette", "explained"),
}


@dataclass(frozen=True)
class Verdict:
    sentence: str
    warning: str = ""


def loss(scores: Scores) -> float:
    """One figure by which to rank runs on the same rows: RMSE, log loss or one less the silhouette."""
    return _geometric_mean(
        [each.get("log_loss", each.get("rmse", 1 - each.get("silhouette", -1))) for each in scores.values()]
    )


def headline(result: Result, scores: Scores) -> str:
    """The shortest summary, for the list of runs."""
    first = next(iter(scores.values()))
    id = _heading_score(result)
    if any(id in each for each in scores.values()):
        return Text("{score} {value}", score=SCORES[id].title, value=SCORES[id].show(_over_targets(scores, id)))
    if result.task == "classification":
        return Text("{share} right", share=percent(first["accuracy"]))
    if result.task == "clustering":
        return Text("{count} clusters", count=first["clusters"])
    if len(scores) == 1:
        return Text("Off by {error}", error=first["mae"])
    return Text("R² {value}", value=f"{np.mean([each.get('r2', 0) for each in scores.values()]):z.3f}")


def _over_targets(scores: Scores, id: str) -> float:
    """WAPE is all the errors over all the actual values, so that a nearly empty target does not decide it."""
    having = [each for each in scores.values() if id in each]
    if id == "wape" and (erring := [each for each in having if each[id] > 0]):
        return sum(each["mae"] for each in erring) / sum(each["mae"] / each[id] for each in erring)
    return float(np.mean([each[id] for each in having]))


def _heading_score(result: Result) -> str:
    return result.score or ("wape" if result.task == "forecasting" else "")


def purpose(run: RunRecord) -> str:
    values = {"number": run.number, "model": run.title, "targets": in_short(run.result.targets)}
    if run.result.task == "forecasting":
        return Text("Run {number}: {model}, forecasting {targets}", **values)
    if run.result.task == "clustering":
        return Text("Run {number}: {model}, finding groups", **values)
    return Text("Run {number}: {model}, predicting {targets}", **values)


def key_figures(run: RunRecord) -> Figures:
    result = run.result
    if run.conclusion.figures:
        return run.conclusion.figures
    if len(result.targets) > MOST_FIGURES:
        ids = [id for id in KEY_SCORES[result.task] if id in UNITLESS and any(id in s for s in result.scores.values())]
        overall = (
            Figure(SCORES[id].title, SCORES[id].show(_over_targets(result.scores, id)), SCORES[id].help) for id in ids
        )
        return Figures(
            (*overall, Figure(Text("Targets"), show(len(result.targets)), Text("“All scores” has each one's own.")))
        )
    if len(result.targets) > 1:
        return Figures(
            tuple(
                Figure(Text("Average error of {name}", name=name), SCORES["mae"].show(each["mae"]), SCORES["mae"].help)
                for name, each in result.scores.items()
            )
        )
    scores = next(iter(result.scores.values()))
    titles = {name: score.title for name, score in SCORES.items()}
    if result.task == "classification" and result.held_out and len(rare := judged_classes(result.held_out.actual)) == 1:
        titles["recall"] = Text("Recall of “{name}”", name=result.outputs[rare[0]])
        titles["precision"] = Text("Precision of “{name}”", name=result.outputs[rare[0]])
    shown = [name for name in KEY_SCORES[result.task] if name in scores]
    return Figures(tuple(Figure(titles[name], SCORES[name].show(scores[name]), SCORES[name].help) for name in shown))


def verdict(run: RunRecord) -> Verdict:
    result, own = run.result, run.conclusion
    usual = _on_clusters(result) if result.task == "clustering" else Verdict(_sentence(result), _warning(result))
    return Verdict(own.sentence or usual.sentence, own.warning or usual.warning)


def _on_clusters(result: Result) -> Verdict:
    scores = next(iter(result.scores.values()))
    count, apart = scores["clusters"], scores.get("silhouette", 0)
    if count < 2:
        return Verdict(Text("All the rows fell in one group."), Text("Ask for more clusters, or try another model."))
    if apart > 0.5:
        return Verdict(Text("The rows fall into {count} clearly separate groups.", count=count))
    if apart > 0.25:
        return Verdict(Text("The rows fall into {count} groups, which overlap at their edges.", count=count))
    warning = Text("These groups barely stand apart. Treat them as a handy division, not as natural kinds.")
    return Verdict(Text("The rows were divided into {count} groups.", count=count), warning)


def _sentence(result: Result) -> str:
    baseline, target = result.baselines[0], next(iter(result.scores))
    ours, theirs = result.scores[target], baseline.scores[target]
    if result.task == "classification":
        return Text(
            "Right on {ours} of rows it has not seen, against {theirs} for “{baseline}”.",
            ours=percent(ours["accuracy"]),
            theirs=percent(theirs["accuracy"]),
            baseline=baseline.title,
        )
    gain = _gain(result)
    size = percent(min(gain, 0.99) if gain > 0 else -gain, 0)
    values = {"error": ours["mae"], "gain": size, "baseline": baseline.title, "count": len(result.targets)}
    if result.task == "forecasting":
        id = _heading_score(result)
        if any(id in each for each in result.scores.values()):
            values["error"] = SCORES[id].show(_over_targets(result.scores, id))
        if abs(gain) < LEVEL:
            return Text("Its past forecasts were off by {error}: about as good as “{baseline}”.", **values)
        if gain > 0:
            return Text("Its past forecasts were off by {error}: {gain} better than “{baseline}”.", **values)
        return Text("Its past forecasts were off by {error}: {gain} worse than “{baseline}”.", **values)
    if len(result.targets) > 1:
        if abs(gain) < LEVEL:
            return Text("On rows it has not seen, it is about as good as “{baseline}” over {count} targets.", **values)
        if gain > 0:
            return Text(
                "On rows it has not seen, it is {gain} better than “{baseline}” over {count} targets.", **values
            )
        return Text("On rows it has not seen, it is {gain} worse than “{baseline}” over {count} targets.", **values)
    if theirs["mae"] < EXACT * result.baselines[-1].scores[target]["mae"]:  # a share of no error means nothing
        return Text("Off by {error} on average on rows it has not seen, where “{baseline}” is exact.", **values)
    if abs(gain) < LEVEL:
        return Text("Off by {error} on average on rows it has not seen: about as good as “{baseline}”.", **values)
    if gain > 0:
        return Text("Off by {error} on average on rows it has not seen: {gain} better than “{baseline}”.", **values)
    return Text("Off by {error} on average on rows it has not seen: {gain} worse than “{baseline}”.", **values)


def _gain(result: Result) -> float:
    """The share by which the average error is below the first baseline's."""
    ours, theirs = ([each["mae"] for each in s.values()] for s in (result.scores, result.baselines[0].scores))
    return 1 - _geometric_mean(ours) / _geometric_mean(theirs)


def _warning(result: Result) -> str:
    ours, *others = (loss(scores) for scores in (result.scores, *(each.scores for each in result.baselines)))
    if result.task != "forecasting" and min(ours, *others) > others[-1] * (1 - LEVEL):
        return Text("This model does no better than guessing. The inputs may say too little about the target.")
    if ours > others[0] * (1 + LEVEL) and result.task != "classification" and _gain(result) > -LEVEL:
        return Text(
            "The simpler “{baseline}” makes fewer large errors here (its RMSE is lower). Prefer it if those cost most.",
            baseline=result.baselines[0].title,
        )
    if ours > others[0] * (1 + LEVEL) or (result.task != "classification" and _gain(result) <= -LEVEL):
        return Text(
            "The simpler “{baseline}” does better here. Prefer it, or try more rows or other settings.",
            baseline=result.baselines[0].title,
        )
    return ""


def _geometric_mean(values: list[float]) -> float:
    return float(np.exp(np.mean(np.log(np.maximum(values, 1e-300)))))
