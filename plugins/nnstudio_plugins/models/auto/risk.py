"""Auto's committee, shaped for yes-or-no risks and able to keep required directions."""

from typing import ClassVar

from nnstudio import sdk
from nnstudio.sdk import Context, Dataset, Shape, Text, UserError, hookimpl
from nnstudio.sdk.risk import bad_position, required_directions
from nnstudio_plugins.models.auto import Auto
from nnstudio_plugins.models.auto.design import Effort, Family, risk_design


class RiskNetworks(Auto):
    id = "risk-networks"
    title = Text("Risk networks")
    summary = Text("A committee of cautious networks with calibrated probabilities. It keeps required directions.")
    order = 1
    tasks = ("classification",)
    members: ClassVar[dict[Effort, int]] = {"quick": 4, "standard": 7, "thorough": 14}

    def plan(self, shape: Shape) -> list[Family]:
        return risk_design(shape, self.options.effort)

    def plan_for(self, data: Dataset, ctx: Context) -> list[Family]:
        required = required_directions(ctx.setup)
        for name in required:
            if name not in data.inputs:
                message = Text(
                    "“{name}” must act in one direction, but a preprocessing step removes or mixes it. "
                    "Remove that step, or the direction.",
                    name=name,
                )
                raise UserError(message)
        side = 1 if bad_position(ctx.setup) else -1  # a network gives the odds of the second class
        return risk_design(data.shape, self.options.effort, [side * required.get(name, 0) for name in data.inputs])


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [RiskNetworks]
