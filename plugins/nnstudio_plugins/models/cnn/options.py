"""What a CNN lets the user choose."""

from typing import Annotated

from pydantic import Field, field_validator

from nnstudio import sdk
from nnstudio.sdk import Text, TrainerChoice, option
from nnstudio.sdk.neural.record import max_fail_option, time_limit_option

ADAM = {"id": "adam", "options": {"batch_size": 32, "anneal": True, "shrink": 1}}


class ConvOptions(sdk.Options):
    filters: list[Annotated[int, Field(ge=1, le=512)]] = option(
        [16, 32, 64],
        Text("Filters"),
        Text("How many patterns each convolution layer looks for: 16, 32 for two layers."),
        min_length=1,
        max_length=8,
        tune=[[8, 16], [16, 32], [16, 32, 64], [32, 64, 64]],
    )
    hidden: list[Annotated[int, Field(ge=1, le=4096)]] = option(
        [],
        Text("Dense units"),
        Text("How many units each ordinary layer between the filters and the outputs has, if there is any."),
        max_length=4,
    )
    mirror: bool = option(
        False,
        Text("Mirror pictures"),
        Text("Also learn from each picture flipped left to right. It suits most photos, but not digits or letters."),
    )
    trainer: TrainerChoice = option(ADAM, Text("Trainer"), Text("The rule that adjusts the weights."))
    epochs: int | None = option(
        None,
        Text("Epochs"),
        Text("Passes over the pictures. If left empty: 70 for a hundred pictures, down to 10 for thousands."),
        ge=1,
        le=10**5,
    )
    shift: float = option(
        0.12,
        Text("Largest shift"),
        Text("In training, each picture is moved at random by up to this share of its side."),
        ge=0,
        le=0.5,
        advanced=True,
    )
    smoothing: float | None = option(
        None,
        Text("Label smoothing"),
        Text("The share of each answer that is spread over all classes, against false certainty. Empty: automatic."),
        ge=0,
        le=0.5,
        advanced=True,
    )
    kernel: int = option(
        3, Text("Filter size"), Text("The side of each filter in pixels: an odd number."), ge=1, le=11, advanced=True
    )
    pool: int = option(
        2,
        Text("Pooling size"),
        Text("After each convolution, only the strongest of a square of this side is kept. 1 keeps all."),
        ge=1,
        le=4,
        advanced=True,
    )
    max_fail: int = max_fail_option(0)
    time_limit: float = time_limit_option()

    @field_validator("kernel")
    @classmethod
    def _odd(cls, kernel: int) -> int:
        if kernel % 2 == 0:
            raise ValueError(Text("A filter needs a middle pixel, so its size must be odd."))
        return kernel
