"""The families of the committee, sized to the problem. benchmarks/auto.py holds the tables that these were tuned on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import Literal

from nnstudio.sdk import Shape, Text, TrainerChoice
from nnstudio.sdk.neural import Network
from nnstudio.sdk.neural.jacobian import product_cost

Effort = Literal["quick", "standard", "thorough"]
TITLES = {
    "line": Text("Straight line"),
    "smooth": Text("Small smooth networks"),
    "precise": Text("Precise smooth networks"),
    "gentle": Text("Briefly trained deep networks"),
    "cautious": Text("Cautious deep networks"),
    "detailed": Text("Detailed deep networks"),
}
MEMBERS: dict[Effort, int] = {"quick": 3, "standard": 5, "thorough": 10}
WORK: dict[Effort, float] = {"quick": 0.4, "standard": 1, "thorough": 3}
MOST_LM_ROWS = 8000  # for each member; a small network learns little from more
CHECKS = 30  # how many times a deep family is judged on its validation rows


@dataclass(frozen=True)
class Family:
    id: str
    hidden: tuple[int, ...]
    trainer: TrainerChoice
    epochs: int
    patience: int
    rows_per_epoch: int = 0  # 0: trained by Levenberg-Marquardt, on all its rows
    most_ramps: int = 0  # for each input
    ramps_in_all: int = 0
    columns: tuple[int, ...] = ()  # the inputs that it sees, if not all
    directions: tuple[int, ...] = ()  # for each input, 1 or -1 if the output may only rise or fall with it, else 0


def design(shape: Shape, effort: Effort, telling: Sequence[int] = ()) -> list[Family]:
    """If some of very many inputs are `telling`, the smooth and the detailed family look at those alone."""
    if len(telling):
        close = [each for each in design(narrowed(shape, telling), effort) if each.id in ("smooth", "detailed")]
        broad = [each for each in design(shape, effort) if each.id in ("line", "cautious")]
        return broad + [replace(each, columns=tuple(map(int, telling))) for each in close]
    work, rows = WORK[effort], round(0.8 * shape.rows)
    wide = 128 if effort == "thorough" or rows > 20_000 else 64 if rows > 300 else 32
    ramps = round(min(320, 24 + rows / 4) * sqrt(work))
    families = [
        _line(shape),
        _smooth(shape, work),
        _deep("cautious", (wide, wide // 2), rows, 40 * work, 1000 * work, 0.02, 1.0, 16, ramps),
        _deep("detailed", (wide, wide), rows, 80 * work, 2400 * work, 0.015, 0.4, round(40 * sqrt(work)), ramps),
    ]
    return [family for family in families if family]


def risk_design(shape: Shape, effort: Effort, directions: Sequence[int] = ()) -> list[Family]:
    """For outcomes that are mostly chance: narrower networks, which also score quickly. See benchmarks/credit.py."""
    work, rows = WORK[effort], round(0.85 * shape.rows)
    ramps = round(min(400, 24 + rows / 4))
    deep = [
        _deep("gentle", (24, 12), rows, 20 * work, 1600 * work, 0.01, 0.6, 10, ramps),
        _deep("cautious", (32, 16), rows, 45 * work, 2400 * work, 0.02, 0.9, 14, ramps),
    ]
    if not any(directions):
        return [family for family in (_line(shape), _smooth(shape, work / 2), *deep) if family]
    # Only Adam's small steps can be held to a sign.
    line = _deep("line", (), rows, 30, 600, 0.02, 0.4, 0, 0)
    return [replace(family, directions=tuple(directions)) for family in (line, *deep)]


def narrowed(shape: Shape, columns: Sequence[int]) -> Shape:
    return replace(shape, inputs=tuple(shape.inputs[index] for index in columns)) if len(columns) else shape


def _line(shape: Shape) -> Family:
    if _lm_cost(Network.for_shape(shape, ()), shape) < 1e6:
        return Family("line", (), _bayesian(per_input=False), epochs=15, patience=4)
    return _deep("line", (), shape.rows, 30, 600, 0.01, 0.4, 0, 0)


def _smooth(shape: Shape, work: float) -> Family | None:
    """As many units as the rows can feed and Levenberg-Marquardt can afford."""
    for units in range(min(max(round(sqrt(shape.rows) / 2.5), 3), round(24 * work**0.3)), 1, -1):
        if _lm_cost(Network.for_shape(shape, (units,), direct=True), shape) < 6e4 * work:
            return Family("smooth", (units,), _bayesian(per_input=True), round(40 * max(work, 0.6)), patience=4)
    return None


def precise(smooth: Family, shape: Shape, effort: Effort) -> Family | None:
    """For a law with little noise, more units and epochs cut the error several times over. See benchmarks/laws.py."""
    shape, work = narrowed(shape, smooth.columns), WORK[effort]
    for units in range(min(max(round(sqrt(shape.rows) / 1.5), 10), 20), min(smooth.hidden[0], 10) - 1, -1):
        if _lm_cost(Network.for_shape(shape, (units,), direct=True), shape) * shape.rows < 4e7 * work:
            return replace(smooth, id="precise", hidden=(units,), epochs=round(150 * work), patience=40)
    return None


def _lm_cost(network: Network, shape: Shape) -> float:
    """Multiplications for each row and epoch. Tiny tables are allowed more, since they take no time anyway."""
    rows = min(0.8 * shape.rows, MOST_LM_ROWS)
    system = min(network.size, rows * network.outputs)
    product = rows * product_cost(network) if system == network.size else 3 * network.size * system**2
    return (product + 2 * system**3) / (rows + 100)


def _bayesian(per_input: bool) -> TrainerChoice:
    return TrainerChoice(id="br", options={"per_input": per_input, "min_gain": 1e-4, "mu": 1e-4})


def _deep(
    id: str,
    hidden: tuple[int, ...],
    rows: int,
    passes: float,
    usual_steps: float,
    rate: float,
    caution: float,
    most_ramps: int,
    ramps_in_all: int,
) -> Family:
    """`caution` is about how many standard errors from zero an input weight's gradient must be for it to survive."""
    batch = min(rows, 48) if rows <= 1200 else 128 if rows < 20_000 else 512
    steps = min(max(passes * rows / max(batch, 128), 150), usual_steps * (1 if rows < 100_000 else 1.5))
    options = {"rate": rate, "batch_size": batch, "anneal": True, "memory": 0.99, "shrink": 0.1}
    trainer = TrainerChoice(id="adam", options=options | {"sparsity": min(0.5, caution * sqrt(batch / rows))})
    return Family(id, hidden, trainer, CHECKS, 8, batch * round(steps / CHECKS), most_ramps, ramps_in_all)
