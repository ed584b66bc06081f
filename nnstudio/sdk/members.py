"""For models that are made of other models."""

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.context import Context
from nnstudio.sdk.dataset import Dataset, Shape
from nnstudio.sdk.errors import UserError
from nnstudio.sdk.model import Model
from nnstudio.sdk.options import ModelChoice
from nnstudio.sdk.plugin import Plugin, State


def member_unsuitable(choice: ModelChoice, shape: Shape, ctx: Context) -> str | None:
    return ctx.create(choice).refusal(shape, ctx)


def fit_member(choice: ModelChoice, data: Dataset, ctx: Context) -> State:
    """A state that also says which model it is for, to keep inside the owner's."""
    if reason := member_unsuitable(choice, data.shape, ctx):
        raise UserError(reason)
    state = ctx.create(choice).fit(data, ctx)
    return {"model": choice.model_dump(mode="json"), "state": state, "inputs": data.X.shape[1]}


def member_model(owner: Plugin, member: State) -> Model:
    return owner.create(ModelChoice(**member["model"]))


def predict_member(owner: Plugin, member: State, X: Array) -> Array:
    return member_model(owner, member).predict(member["state"], X)


def out_of_fold(choice: ModelChoice, data: Dataset, folds: list[Array], ctx: Context) -> Array:
    """Like `data.Y`: each fold's rows as predicted by a model that was fitted on the other rows."""
    model, predicted = ctx.create(choice), np.full(data.Y.shape, np.nan)
    for index, rows in enumerate(folds):
        rest = data.take(np.delete(np.arange(len(data.X)), rows))
        state = model.fit(rest, ctx.part(index, len(folds)).keeping([]))
        ctx.check()  # after Stop, a model returns half trained
        predicted[rows] = model.predict(state, data.X[rows])
    return predicted


def mean_loss(predicted: Array, data: Dataset) -> float:
    """Log loss for classes, else the mean squared error in the units that the user sees."""
    if data.task == "classification":
        return float(-np.log(np.maximum((predicted * data.Y).sum(axis=1), 1e-6)).mean())
    return float(np.mean(((predicted - data.Y) ** 2)[~np.isnan(data.Y)]) * data.error_scale)


def blend_weights(predictions: Array, data: Dataset, caution: float = 3.0) -> Array:
    """Shares, adding up to 1, that make the best average of (members, rows, outputs) out-of-fold predictions.

    They are drawn toward equal shares as if by `caution` more rows, which matters only when rows are few.
    """
    count, rows = predictions.shape[:2]
    if data.task == "classification":
        right = np.maximum((predictions * data.Y).sum(axis=2), 1e-6)
    else:
        errors = (predictions - data.Y).reshape(count, -1)
        products = errors @ errors.T + 1e-30
    shares = np.full(count, 1 / count)
    for _ in range(300):  # exponentiated gradient ascent on the log likelihood
        if data.task == "classification":
            slope = (right / (shares @ right)).mean(axis=1)
        else:
            slope = -(products @ shares) / max(shares @ products @ shares, 1e-30)
        slope += caution / (rows * count * shares)
        if np.abs(slope := slope - shares @ slope).max() < 1e-3:
            break
        shares *= np.exp(0.5 * np.clip(slope, -1, 1))
        shares /= shares.sum()
    return shares
