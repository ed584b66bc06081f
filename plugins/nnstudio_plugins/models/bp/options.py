"""What every BP network lets the user choose."""

from typing import Annotated

from pydantic import Field

from nnstudio import sdk
from nnstudio.sdk import Span, Text, TrainerChoice, option
from nnstudio.sdk.neural import ActivationName
from nnstudio.sdk.neural.record import max_fail_option, time_limit_option


class NetworkOptions(sdk.Options):
    hidden: list[Annotated[int, Field(ge=1, le=4096)]] = option(
        [10],
        Text("Hidden units"),
        Text("How many units each hidden layer has: 10 for one layer, or 20, 10 for two."),
        max_length=16,
        tune=[[3], [5], [8], [12], [20], [30]],
    )
    find_size: bool = option(
        False,
        Text("Find the hidden size"),
        Text("Try ten sizes of the first hidden layer, and keep the one that does best on the validation rows."),
    )
    activation: ActivationName = option(
        "tansig",
        Text("Transfer function"),
        Text("The curve that each hidden unit applies to its sum."),
        labels={
            "tansig": Text("Tanh (tansig)"),
            "logsig": Text("Logistic (logsig)"),
            "relu": Text("ReLU (poslin)"),
            "silu": Text("SiLU"),
            "purelin": Text("Linear (purelin)"),
        },
    )
    trainer: TrainerChoice = option("lm", Text("Trainer"), Text("The rule that adjusts the weights."))
    epochs: int = option(1000, Text("Epochs"), Text("The most passes over the training rows."), ge=1, le=10**6)
    restarts: int = option(
        1,
        Text("Starts"),
        Text("Train from this many different start weights, and keep the best network on the validation rows."),
        ge=1,
        le=1000,
    )
    goal: float = option(0, Text("Error goal"), Text("Stop when the training error is this low."), ge=0, advanced=True)
    max_fail: int = max_fail_option(6)
    validation_share: float = option(
        0.15,
        Text("Validation share"),
        Text("The share of the training rows that is set aside to decide when to stop."),
        gt=0,
        le=0.5,
        advanced=True,
    )
    time_limit: float = time_limit_option()
    decay: float = option(
        0,
        Text("Weight decay"),
        Text("Pulls weights toward zero, for a smoother model."),
        ge=0,
        advanced=True,
        tune=Span(0.001, 10),
    )
    direct: bool = option(
        False, Text("Direct links"), Text("Also join the inputs straight to the outputs."), advanced=True
    )
    balance: bool = option(
        False,
        Text("Balance classes"),
        Text("Weigh rare classes as heavily as common ones. Their probabilities then come out too high."),
        advanced=True,
    )
