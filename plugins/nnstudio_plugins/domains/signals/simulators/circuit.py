"""Circuits of resistors, capacitors, inductors and ideal op-amps, by nodal analysis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array

GROUND, INPUT, OUTPUT = "0", "in", "out"
POWERS = {"R": (-1, 0), "C": (1, 1), "L": (-1, -1)}  # an admittance is value ** first * s ** second
AMPLIFIER = "U"
TOLERANCES = {"R": 0.05, "C": 0.1}
RATE, POINTS, PULSE_POINTS = 200_000.0, 128, 4
DISTINCT = 0.3  # the least share of a part's effect that the parts picked before it must be unable to mimic


@dataclass(frozen=True)
class Part:
    name: str  # its first letter says what it is
    nodes: tuple[str, ...]  # of an op-amp: the plus input, the minus input and the output
    value: float = 0  # ohms, farads or henries

    @property
    def kind(self) -> str:
        return self.name[0].upper()


# A band-pass filter: a Sallen-Key low-pass stage at 20 kHz, then a high-pass one at 6 kHz.
FILTER = (
    Part("R1", (INPUT, "a"), 2400),
    Part("R2", ("a", "b"), 2400),
    Part("C1", ("a", "c"), 10e-9),
    Part("C2", ("b", GROUND), 1e-9),
    Part("U1", ("b", "c", "c")),
    Part("C3", ("c", "d"), 10e-9),
    Part("C4", ("d", "e"), 10e-9),
    Part("R3", ("d", OUTPUT), 820),
    Part("R4", ("e", GROUND), 8200),
    Part("U2", ("e", OUTPUT, OUTPUT)),
)


def passive(circuit: Sequence[Part]) -> list[Part]:
    return [part for part in circuit if part.kind != AMPLIFIER]


def gains(circuit: Sequence[Part], factors: Array, frequencies: Array) -> Array:
    """(boards, frequencies): the complex gain, with each passive part's value times its one of (boards, parts)."""
    nodes = list(dict.fromkeys([GROUND, INPUT, OUTPUT, *(node for part in circuit for node in part.nodes)]))
    s, unit = 2j * np.pi * frequencies, np.eye(len(nodes))
    across = np.array([unit[nodes.index(p.nodes[0])] - unit[nodes.index(p.nodes[1])] for p in passive(circuit)])
    admittances = np.stack(
        [
            np.outer((part.value * factor) ** POWERS[part.kind][0], s ** POWERS[part.kind][1])
            for part, factor in zip(passive(circuit), factors.T, strict=True)
        ],
        axis=-1,
    )
    currents = np.tensordot(admittances, across[:, :, None] * across[:, None, :], 1)
    for part in circuit:
        if part.kind == AMPLIFIER:  # its output gives whatever current keeps its inputs equal
            plus, minus, output = map(nodes.index, part.nodes)
            currents[..., output, :] = unit[plus] - unit[minus]
    return np.asarray(np.linalg.solve(currents[..., 2:, 2:], -currents[..., 2:, 1:2])[..., 0, 0])


def sensitivities(circuit: Sequence[Part], frequencies: Array) -> Array:
    """(parts, frequencies): the change of the complex gain with each part's logarithm, as a share of the peak gain."""
    count, step = len(passive(circuit)), 1e-6
    every = gains(circuit, np.vstack([np.ones(count), 1 + step * np.eye(count)]), frequencies)
    return np.asarray((every[1:] - every[0]) / step / np.abs(every[0]).max())


def parts_to_watch(effects: Array) -> list[int]:
    """The strongest part, then again and again the one with the most effect that those picked cannot mimic."""
    left = np.hstack([effects.real, effects.imag])
    whole, picked = np.linalg.norm(left, axis=1), list[int]()
    while True:
        own = np.linalg.norm(left, axis=1)
        own[(own < DISTINCT * whole) | (whole < 0.01 * whole.max())] = 0
        if not own.any():
            return picked
        picked.append(int(np.argmax(own.round(4))))  # rounded, so that the first of two twins is picked
        direction = left[picked[-1]] / own[picked[-1]]
        left = left - np.outer(left @ direction, direction)


def pulse_response(drifted: Array, rng: np.random.Generator) -> Array:
    """(boards, POINTS) volts out of FILTER after a 5 V pulse. The parts marked in (boards, parts) are 30-70% high."""
    tolerances = np.array([TOLERANCES[part.kind] for part in passive(FILTER)])
    factors = 1 + np.where(
        drifted, rng.uniform(0.3, 0.7, drifted.shape), tolerances * rng.uniform(-1, 1, drifted.shape)
    )
    pulse = np.fft.rfft(5.0 * (np.arange(POINTS) < PULSE_POINTS))
    spectra = gains(FILTER, factors, np.fft.rfftfreq(POINTS, 1 / RATE)[1:]) * pulse[1:]
    volts = np.fft.irfft(np.pad(spectra, ((0, 0), (1, 0))), POINTS)  # the high-pass stage lets no steady voltage by
    return np.round(volts + rng.normal(0, 0.02, volts.shape), 4)
