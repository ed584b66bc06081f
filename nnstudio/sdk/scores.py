"""The scores: their names, plain meanings and formulas. One that is undefined on the rows is left out."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.text import Text, percent, show


@dataclass(frozen=True)
class Score:
    title: str
    help: str
    share: bool = False  # from 0 to 1, shown as a percentage
    fixed: bool = False  # up to 1, shown with three decimals

    def show(self, value: float) -> str:
        return percent(value) if self.share else f"{value:z.3f}" if self.fixed else show(value)


SCORES = {
    "mae": Score(Text("Average error (MAE)"), Text("How far a prediction is off on average, in the target's units.")),
    "rmse": Score(Text("RMSE"), Text("Like the average error, but large misses count for more.")),
    "mse": Score(Text("MSE"), Text("The mean of the squared errors.")),
    "mape": Score(Text("MAPE"), Text("The average error as a share of the actual value."), share=True),
    "wape": Score(Text("WAPE"), Text("All the errors added up, as a share of all the actual values."), share=True),
    "max_relative_error": Score(
        Text("Largest relative error"), Text("The worst miss, as a share of the actual value."), share=True
    ),
    "r": Score(Text("R"), Text("The correlation of predicted with actual values. 1 is perfect.")),
    "r2": Score(Text("R²"), Text("The share of the variation that is explained. 1 is perfect; 0 is none.")),
    "theil_u": Score(Text("Theil's U"), Text("The error relative to the size of the values. 0 is perfect.")),
    "coverage": Score(
        Text("95% band holds"), Text("How many actual values fell inside the band. It should be near 95%."), share=True
    ),
    "clusters": Score(Text("Clusters"), Text("How many groups were found.")),
    "silhouette": Score(
        Text("Silhouette"), Text("How well the groups stand apart: over 0.5 clearly, under 0.25 barely.")
    ),
    "explained": Score(
        Text("Variation explained"), Text("How much of the rows' spread lies between groups."), share=True
    ),
    "accuracy": Score(Text("Accuracy"), Text("The share of rows that were given the right class."), share=True),
    "log_loss": Score(Text("Log loss"), Text("How far off the probabilities are. 0 is perfect.")),
    "auc": Score(Text("AUC"), Text("How well it ranks the rows. 1 is perfect; 0.5 is a coin toss."), fixed=True),
    "gini": Score(Text("Gini"), Text("AUC on another scale. 1 is perfect; 0 is a coin toss."), fixed=True),
    "ks": Score(
        Text("KS"), Text("The widest gap between the two classes' shares at any cut-off. 1 is perfect."), fixed=True
    ),
    "precision": Score(
        Text("Precision"),
        Text("Of the rows put in the rarer class, how many belong there. Averaged if there are more than two."),
        share=True,
    ),
    "recall": Score(
        Text("Recall"),
        Text("Of the rows of the rarer class, how many were found. Averaged if there are more than two."),
        share=True,
    ),
    "f1": Score(Text("F1"), Text("Precision and recall in one figure. 1 is perfect."), fixed=True),
    "false_alarms": Score(Text("False alarms"), Text("Rows of the common class taken for the rarer."), share=True),
    "misses": Score(Text("Misses"), Text("Rows of the rarer class taken for the common one."), share=True),
}


def regression_scores(actual: Array, predicted: Array) -> dict[str, float]:
    """Rows with no actual value are passed over."""
    known = ~np.isnan(actual)
    if not known.any():
        return {}
    actual, predicted = actual[known], predicted[known]
    error = np.abs(predicted - actual)
    with np.errstate(all="ignore"):
        mse, relative = np.mean(error**2), error / np.abs(actual)
        varies = np.ptp(predicted) > 0
        scores = {
            "mae": error.mean(),
            "rmse": np.sqrt(mse),
            "mse": mse,
            "mape": relative.mean(),
            "wape": error.sum() / np.abs(actual).sum(),
            "max_relative_error": relative.max(),
            "r": np.corrcoef(actual, predicted)[0, 1] if varies else np.nan,
            "r2": 1 - mse / actual.var(),
            "theil_u": np.sqrt(mse) / (np.sqrt(np.mean(actual**2)) + np.sqrt(np.mean(predicted**2))),
        }
    return {name: float(value) for name, value in scores.items() if np.isfinite(value)}


def class_scores(actual: Array, probability: Array) -> dict[str, float]:
    """Both are (rows, classes)."""
    counts = confusion(actual, probability)
    right, true, said = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    judged = judged_classes(actual)
    scores = {
        "accuracy": right.sum() / len(actual),
        "log_loss": -np.log(np.maximum((actual * probability).sum(axis=1), 1e-15)).mean(),
    }
    if judged:
        curves = [roc(actual[:, k] > 0, probability[:, k]) for k in judged]
        scores["auc"] = np.mean([np.trapezoid(found, alarms) for alarms, found in curves])
        scores["precision"] = (right[judged] / np.maximum(said[judged], 1)).mean()
        scores["recall"] = (right[judged] / true[judged]).mean()
        scores["f1"] = (2 * right[judged] / (true[judged] + said[judged])).mean()
    if len(judged) == 1:
        scores["gini"] = 2 * scores["auc"] - 1
        scores["ks"] = np.abs(curves[0][1] - curves[0][0]).max()
        scores["false_alarms"] = (said - right)[judged[0]] / true[1 - judged[0]]
        scores["misses"] = 1 - scores["recall"]
    return {name: float(value) for name, value in scores.items()}


def judged_classes(actual: Array) -> list[int]:
    """The rarer of two classes, or each of several that occurs; none if the rows hold only one."""
    counts = actual.sum(axis=0)
    present = [int(k) for k in np.flatnonzero(counts)]
    if len(present) < 2:
        return []
    return [int(counts[1] <= counts[0])] if len(counts) == 2 else present


def confusion(actual: Array, probability: Array) -> Array:
    """(actual class, predicted class) counts."""
    classes = actual.shape[1]
    pairs = actual.argmax(axis=1) * classes + probability.argmax(axis=1)
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def roc(member: Array, probability: Array) -> tuple[Array, Array]:
    """The shares of non-members and of members at or above each distinct probability, from the highest."""
    order = np.argsort(-probability)
    ends = np.flatnonzero(np.diff(probability[order], append=-1))
    found = np.cumsum(member[order])[ends]
    alarms = ends + 1 - found
    return np.append(0, alarms / alarms[-1]), np.append(0, found / found[-1])
