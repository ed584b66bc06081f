import numpy as np
import pytest
from scipy import signal

from nnstudio.sdk.signals.beats import beat_times
from nnstudio_plugins.domains.signals.simulators import bearing, circuit, regulator, wrist
from nnstudio_plugins.domains.signals.simulators.circuit import FILTER, Part

HERTZ = np.geomspace(1e3, 1e5, 60)


def test_nodal_analysis_gives_the_textbook_sallen_key_gains():
    factors = np.random.default_rng(0).uniform(0.7, 1.5, (1, 8))
    R1, R2, C1, C2, C3, C4, R3, R4 = factors[0] * [part.value for part in circuit.passive(FILTER)]
    s = 2j * np.pi * HERTZ
    low = 1 / (1 + s * C2 * (R1 + R2) + s**2 * R1 * R2 * C1 * C2)
    high = s**2 / (s**2 + s * (C3 + C4) / (R4 * C3 * C4) + 1 / (R3 * R4 * C3 * C4))
    assert circuit.gains(FILTER, factors, HERTZ)[0] == pytest.approx(low * high)


def test_sensitivity_is_the_derivative_of_the_gain():
    divider = [Part("L1", ("in", "out"), 0.01), Part("R1", ("out", "0"), 500)]
    ratio = 2j * np.pi * HERTZ * 0.01 / 500
    expected = ratio / (1 + ratio) ** 2 / np.abs(1 / (1 + ratio)).max()
    effects = circuit.sensitivities(divider, HERTZ)
    assert effects == pytest.approx(np.array([-expected, expected]), abs=1e-5)
    assert circuit.parts_to_watch(effects) == [0]  # only their ratio shows


def test_the_examples_faults_are_those_of_the_parts_worth_watching():
    picked = circuit.parts_to_watch(circuit.sensitivities(FILTER, HERTZ))
    assert {circuit.passive(FILTER)[k].name for k in picked} == {"C1", "C2", "R3", "R4"}


def test_a_dirty_valve_creeps_at_night_and_a_blocked_one_sags_at_supper():
    sound, dirty, blocked = (
        regulator.outlet_pressure(np.full(20, d), np.full(20, b), np.random.default_rng(0)).mean(axis=0)
        for d, b in ((0, 0), (1, 0), (0, 1))
    )
    night, supper = 3 * 12, 18 * 12
    assert sound[night] > sound[supper] + 0.1
    assert (dirty - sound)[[night, supper]] == pytest.approx([0.5, 0], abs=0.15)
    assert (blocked - sound)[[night, supper]] == pytest.approx([0, -0.6], abs=0.2)


def test_pulses_beat_at_their_rate():
    rng = np.random.default_rng(0)
    gaps = [np.median(np.diff(beat_times(wrist.wrist_pressure(wrist.Pulse(beats=90), rng)))) for _ in range(10)]
    assert 60 * wrist.RATE / np.mean(gaps) == pytest.approx(90, rel=0.05)


def test_a_pit_knocks_at_its_multiple_of_the_shafts_speed():
    rng = np.random.default_rng(0)
    envelopes = np.abs(signal.hilbert([bearing.vibration(3.585, 0, rng) for _ in range(10)]))
    hertz, power = signal.periodogram(envelopes, bearing.RATE)
    assert hertz[power.mean(axis=0).argmax()] == pytest.approx(3.585 * 29.5, abs=12)
