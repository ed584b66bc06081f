"""Each step on signals whose answer is known, and beside another implementation."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
import pywt
from scipy import linalg, signal, stats

import nnstudio
from nnstudio.core.registry import new_context
from nnstudio.sdk import Cancelled, Recording, Text, UserError, media_column
from nnstudio.sdk.phrases import recognised
from nnstudio_plugins.preprocessing.signals import nnstudio_plugins
from nnstudio_plugins.preprocessing.signals.phrases import PHRASES

MEASURING = [step.id for step in nnstudio_plugins() if step.id != "taper"]
pytestmark = pytest.mark.filterwarnings("error")


def table(*signals, rate=0.0):
    cells = (Recording(f"r{n}", x, rate) if isinstance(x, np.ndarray) else x for n, x in enumerate(signals))
    return pd.DataFrame({"R": media_column(cells)})


def fitted(id, columns, **options):
    step = next(each for each in nnstudio_plugins() if each.id == id)(**options)
    return step, step.fit(columns, pd.DataFrame(index=columns.index), new_context())


def measured(id, *signals, rate=0.0, **options):
    step, state = fitted(id, columns := table(*signals, rate=rate), **options)
    result = step.transform(state, columns)
    assert result.equals(step.transform_training(state, columns))
    return result.drop(columns="R").rename(columns=lambda name: name[3:-1])


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def tone(frequency, count, rate=1.0, phase=0.0):
    return np.sin(2 * np.pi * frequency * np.arange(count) / rate + phase)


def pulse(rate=200, period=0.8, tidal=0.55, dicrotic=0.35, jitter=0.0, beats=14):
    """Simulated from three bell curves a beat. Also the times at which the beats start."""
    starts = np.cumsum(period * (1 + jitter * noise(beats + 2, seed=5))) - 1.4 * period
    phase = (np.arange(int(rate * period * beats))[:, None] / rate - starts) / period
    waves = (1, 0.15, 0.04), (tidal, 0.28, 0.045), (dicrotic, 0.5, 0.06)
    return sum(size * np.exp(-(((phase - at) / width) ** 2) / 2) for size, at, width in waves).sum(axis=1), starts


@pytest.mark.parametrize(("wavelet", "levels", "length"), [("db4", 3, 288), ("sym5", 4, 333), ("haar", 1, 9)])
def test_packet_energies_match_pywavelets_one_by_one(wavelet, levels, length):
    X = noise(4, length).cumsum(axis=1)
    trees = [pywt.WaveletPacket(x, wavelet, maxlevel=levels) for x in X]
    energies = np.array([[np.sum(node.data**2) for node in tree.get_level(levels, "freq")] for tree in trees])
    options = {"wavelet": wavelet, "levels": levels, "centre": False}
    shares = energies / energies.sum(axis=1, keepdims=True)
    assert np.allclose(measured("packet-energies", *X, **options), shares)
    assert np.allclose(measured("packet-energies", *X, **options, log=True), np.log10(shares))
    assert np.allclose(measured("packet-energies", *X, **options, normalise=False), energies / length)


def test_a_tone_on_a_high_level_lands_in_the_packet_named_for_it():
    found = measured("packet-energies", *(2000 + tone(18 * n + 9, 288, 288) for n in range(8)), rate=1 / 300)
    assert list(found.to_numpy().argmax(axis=1)) == list(range(8))
    assert found.columns[2] == "packet 3: 36–54 per day"


def test_wavelet_bands_match_pywavelets_and_haar_by_hand():
    x = noise(300)
    bands = pywt.wavedec(x - x.mean(), "db4", level=5)
    expected = [np.abs(band).sum() for band in bands] + [np.sum(band**2) for band in bands]
    assert np.allclose(measured("wavelet-bands", x) * 300, [expected])
    found = measured("wavelet-bands", np.tile([3.0, 1.0], 8), wavelet="haar", levels=1)
    assert np.allclose(found, [[0, np.sqrt(2) / 2, 0, 1]])
    assert measured("wavelet-bands", noise(100), measures="sums").shape[1] == 4  # only three levels fit


@pytest.mark.parametrize("length", [1000, 1777])
def test_band_powers_of_two_tones(length):
    x = 500 + 3 * tone(4, length, 200) + tone(31, length, 200)
    found = measured("spectrum-bands", x, rate=200, edges=[0, 10, 20, 40], split=10, log=False).iloc[0]
    assert np.allclose(found.iloc[:3], [4.5, 0, 0.5], atol=0.01)
    assert found["below over above 10 Hz"] == pytest.approx(9, rel=0.01)
    assert found["main frequency, Hz"] == pytest.approx(4, abs=0.1)
    assert found["mean frequency, Hz"] == pytest.approx(0.9 * 4 + 0.1 * 31, rel=0.01)
    assert found["bandwidth, Hz"] == pytest.approx(27 * 0.3, rel=0.01)


@pytest.mark.parametrize("window", ["none", "tukey", "hann", "hamming", "blackman"])
@pytest.mark.parametrize("length", [256, 255])
def test_the_bands_add_up_to_scipys_periodogram(window, length):
    x = noise(length)
    power = signal.periodogram(x, window={"none": "boxcar", "tukey": ("tukey", 0.25)}.get(window, window))[1]
    for spacing in ("even", "log"):
        found = measured("spectrum-bands", x, window=window, log=False, spacing=spacing).filter(like="power")
        assert found.to_numpy().sum() == pytest.approx(power.sum() / length)


@pytest.mark.parametrize(("rate", "cause"), [(0, "no sampling rate"), (15, "reach only 7.5")])
def test_a_frequency_out_of_reach_is_refused(rate, cause):
    with pytest.raises(UserError, match=cause):
        measured("spectrum-bands", noise(100), rate=rate, split=10)


def test_the_envelope_gives_the_rate_at_which_a_tone_swells():
    x = 7 + (1 + 0.6 * tone(30, 4000, 4000)) * tone(900, 4000, 4000)
    found = measured("spectrum-bands", x, rate=4000, envelope=True, log=False).iloc[0]
    assert found["envelope main frequency, Hz"] == pytest.approx(30)
    assert found["envelope power 1: 0–125 Hz"] == pytest.approx(0.6**2 / 2, rel=0.01)


def test_short_time_fourier_follows_a_stepped_tone():
    x = np.concatenate([tone((band + 0.5) / 16, 1024) for band in (1, 6, 3, 3)])
    found = measured("short-time-fourier", x, log=False).iloc[0]
    parts = found.filter(like="part").to_numpy().reshape(4, 8)
    assert list(parts.argmax(axis=1)) == [1, 6, 3, 3]
    assert np.allclose(parts.max(axis=1), 0.5, atol=0.04)
    assert np.allclose(found.filter(like="swing").iloc[[1, 3]], [np.sqrt(3), 1], rtol=0.08)


def test_short_time_fourier_of_one_part_is_welchs_power():
    x = noise(8192)
    found = measured("short-time-fourier", x, parts=1, bands=1, log=False, length=64)
    assert found.iloc[0, 0] == pytest.approx(signal.welch(x, nperseg=64)[1].sum() / 64, rel=0.005)


@pytest.mark.parametrize("strength", [0.5, -0.4])
def test_the_cepstrum_finds_an_echo(strength):
    x = 100 + signal.lfilter(np.r_[1, np.zeros(149), strength], 1, noise(8000))
    found = measured("cepstrum", x, rate=1000).iloc[0]
    assert found["echo delay, s"] == pytest.approx(0.15)
    assert found["echo strength"] == pytest.approx(strength, abs=0.06)


def test_the_cepstrum_of_one_pole_is_its_series():
    n = np.arange(1, 5)
    found = measured("cepstrum", signal.lfilter([1], [1, -0.8], noise(30_000)), coefficients=4)
    assert np.allclose(found.iloc[0, :4], 0.8**n / (2 * n), atol=0.015)


def test_the_bispectrum_tells_locked_phases_from_the_same_spectrum_unlocked():
    first, other = 2 * np.pi * 0.11 * np.arange(16_384) + 0.15 * noise(2, 16_384).cumsum(axis=1)
    signals = (np.cos(first) + np.cos(2 * second) + 0.2 * noise(16_384, seed=1) for second in (first, other))
    found = measured("bispectrum", *signals, rate=1000, length=64, log=False)
    assert found["phase coupling"][0] > 0.8 and found["phase coupling"][1] < 0.05
    assert found["bispectrum peak, Hz"][0] == pytest.approx(110, abs=8)
    locked, free = found["bispectrum 4: 93.75–125 Hz"]
    assert locked > 5 * free


def test_ar_coefficients_match_statsmodels_and_the_process():
    from statsmodels.regression.linear_model import yule_walker

    x = 50 + signal.lfilter([1], [1, -1.2, 0.6], noise(10_000))
    found = measured("autoregression", x, order=5).iloc[0].to_numpy()
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        weights, deviation = yule_walker(x, 5, method="mle")
    assert np.allclose(found, [*weights, deviation**2 / x.var()])
    assert np.allclose(found[:5], [1.2, -0.6, 0, 0, 0], atol=0.04)


@pytest.mark.parametrize("hurst", [0.2, 0.5, 0.8])
def test_the_dimension_of_fractional_brownian_motion(hurst):
    lags, power = np.arange(600.0), 2 * hurst
    covariance = ((lags + 1) ** power - 2 * lags**power + np.abs(lags - 1) ** power) / 2
    X = (noise(12, 600) @ linalg.cholesky(linalg.toeplitz(covariance))).cumsum(axis=1)
    assert measured("fractal-dimension", *X).to_numpy().mean() == pytest.approx(2 - hurst, abs=0.025)


def test_the_dimension_matches_higuchis_sums_and_its_limits():
    x, steps = noise(500).cumsum(), np.arange(1, 9)
    lengths = [np.mean([np.abs(np.diff(x[m::k])).mean() * 499 / k**2 for m in range(k)]) for k in steps]
    found = measured("fractal-dimension", x, np.arange(99.0), noise(5000), tone(0.25, 100)).iloc[:, 0]
    assert found[0] == pytest.approx(-np.polyfit(np.log(steps), np.log(lengths), 1)[0], abs=1e-3)
    assert np.allclose(found[1:], [1, 2, np.nan], atol=0.01, equal_nan=True)


def test_statistics_match_scipy():
    x = 1e4 + noise(500) ** 2 + 0.01 * np.arange(500)
    expected = [x.mean(), np.sqrt(np.mean(x**2)), x.min(), x.max(), x.std(), np.ptp(x)]
    expected += [stats.linregress(np.arange(500) / 50, x).slope, stats.skew(x), stats.kurtosis(x, fisher=False)]
    assert np.allclose(measured("signal-statistics", x, rate=50), [[*expected, np.abs(stats.zscore(x)).max()]])
    assert measured("signal-statistics", 99 + tone(0.01, 500))["crest factor"][0] == pytest.approx(np.sqrt(2))


@pytest.mark.parametrize(("rate", "spoiled"), [(100, 0), (200, 0), (200, 1), (1000, 1)])
def test_the_landmarks_of_a_pulse_through_noise_and_breathing(rate, spoiled):
    x = pulse(rate)[0]
    x = 80 + 40 * (x + spoiled * (0.02 * noise(len(x)) + 0.25 * tone(0.23, len(x), rate)))
    found, one = measured("peaks", x, rate=rate).iloc[0], pulse(10_000, beats=2)[0][4800:12_800]
    (main, tidal, dicrotic), dips = signal.find_peaks(one, 0.1)[0], signal.find_peaks(-one)[0]
    notch = dips[(dips > tidal) & (dips < dicrotic)][0]
    assert found["period, s"] == pytest.approx(0.8, abs=0.005)
    assert found["period variation"] < 0.015
    assert found["main peak height"] == pytest.approx(40 * one[main], rel=0.05)
    assert found["main peak time, s"] == pytest.approx(0.095, abs=0.02)
    for mark, at in {"tidal wave": tidal, "dicrotic notch": notch, "dicrotic wave": dicrotic}.items():
        assert found[f"{mark} time, s"] - found["main peak time, s"] == pytest.approx((at - main) / 10_000, abs=0.013)
        assert found[f"{mark} over main peak"] == pytest.approx(one[at] / one[main], abs=0.035)


def test_a_wave_that_is_not_there_is_blank_and_a_shoulder_counts():
    signals = pulse(tidal=0)[0], pulse(dicrotic=0)[0], pulse(tidal=0.25)[0], tone(1.25, 2000, 200), pulse(tidal=1.1)[0]
    found = measured("peaks", *signals, rate=200)
    assert list(found["tidal wave over main peak"].notna()) == [False, True, True, False, True]
    assert list(found["dicrotic wave over main peak"].notna()) == [True, False, True, False, True]
    assert np.allclose(found["period, s"], 0.8, atol=0.002)
    assert found["main peak height"][3] == pytest.approx(2, rel=0.03)


def test_strong_later_waves_and_a_jolt_are_not_taken_for_beats():
    jolted = pulse()[0] + 5 * (np.arange(2240) == 1084)
    found = measured("peaks", pulse(tidal=0.1, dicrotic=0.8, jitter=0.02)[0], pulse(tidal=1.4)[0], jolted, rate=200)
    assert np.allclose(found["period, s"], 0.8, atol=0.015)
    assert found["dicrotic wave over main peak"][0] == pytest.approx(0.8, abs=0.05)


def test_an_irregular_pulse_and_a_single_beat():
    x, starts = pulse(jitter=0.08, beats=40)
    gaps = np.diff(starts[(starts > 0) & (starts < len(x) / 200 - 0.3)])
    found = measured("peaks", x, pulse()[0][96:256], rate=200)
    assert found["period variation"][0] == pytest.approx(gaps.std(ddof=1) / np.median(gaps), rel=0.05)
    assert found["beat-to-beat change"][0] == pytest.approx(np.diff(gaps).std() / np.median(gaps), rel=0.05)
    assert np.isnan(found["period, s"][1])
    assert found["dicrotic wave over main peak"][1] == pytest.approx(0.35, abs=0.03)


def test_windowing_matches_scipy_and_keeps_the_rest_of_the_cell():
    cell = Recording("day", 2000 + noise(288).cumsum(), 1 / 300, "log", 576)
    step, state = fitted("taper", columns := table(cell, None), remove="trend", window="hamming")
    tapered, blank = step.transform(state, columns)["R"]
    assert np.allclose(tapered.samples, signal.detrend(cell.samples) * signal.get_window("hamming", 288))
    assert (tapered.name, tapered.rate, tapered.source, tapered.start, blank) == ("day", 1 / 300, "log", 576, None)
    assert columns["R"][0] is cell


@pytest.mark.parametrize("id", MEASURING)
def test_any_recording_gets_the_same_columns_and_no_false_number(id):
    step, state = fitted(id, trained := table(*noise(3, 288), rate=100))
    odd = [np.zeros(288), np.full(288, 0.1), np.full(301, 2000.3), Recording("fast", np.full(999, 0.7), 130)]
    odd += [None, np.ones(0), noise(3), 1e200 * noise(288), 1e-200 * noise(288), np.arange(288.0), np.eye(288)[9]]
    result = step.transform(state, table(*odd, *(noise(length) for length in (*range(1, 70), 224, 5001)), rate=100))
    assert list(result) == list(step.transform(state, trained)) == list(step.transform(state, table(np.nan)))
    values = result.drop(columns=["R", "R (mean)", "R (RMS)", "R (lowest)", "R (highest)"], errors="ignore").to_numpy()
    assert not np.isinf(values).any() and not np.nan_to_num(values[:4]).any() and np.isnan(values[4:7]).all()
    assert np.isfinite(values[-1]).mean() > 0.5


@pytest.mark.parametrize("id", MEASURING)
def test_every_measure_has_a_name_that_can_be_translated(id):
    names = [name for name in measured(id, noise(288)) if not re.fullmatch(r"RMS|AR \d+", name)]
    assert all(isinstance(recognised(name, PHRASES), Text) for name in names)


@pytest.mark.parametrize("id", MEASURING)
def test_a_large_level_changes_nothing(id):
    x, options = pulse()[0] + 0.01 * noise(2240), {"level": False} if id == "signal-statistics" else {}
    low, high = measured(id, x, x + 1e5, **options).to_numpy()
    assert np.allclose(low, high, rtol=1e-5, atol=1e-7, equal_nan=True)


def test_another_sampling_rate_is_measured_in_the_same_bands():
    step, state = fitted("packet-energies", table(noise(1000), rate=1000))
    cells = [Recording("new", 900 + tone(160, rate, rate), rate) for rate in (1000, 800, 4410)]
    found = step.transform(state, table(*cells)).drop(columns="R").to_numpy()
    assert np.allclose(found, found[0], atol=0.01) and found[0].argmax() == 2
    with pytest.raises(UserError, match=r"“log” has 0.01 samples a second"):
        step.transform(state, table(Recording("log", noise(288), 0.01)))


def test_recordings_that_are_mostly_too_short_are_refused():
    with pytest.raises(UserError, match="at least 56 samples, but those in “R” have 40"):
        measured("packet-energies", *noise(2, 40), noise(99))


def test_cancel_is_heard_while_measuring():
    ctx = new_context()
    ctx.control.cancel = True
    with pytest.raises(Cancelled):
        nnstudio_plugins()[0]().fit(table(noise(99)), pd.DataFrame(), ctx)


def test_the_preview_shows_each_class():
    step, columns = fitted("packet-energies", table(noise(99)))[0], table(tone(0.03, 288), tone(0.47, 288))
    targets = pd.DataFrame({"Class": pd.Categorical(["slow", "fast"])})
    plot, grid = step.views(step.fit(columns, targets, new_context()))
    assert {series.name: series.y.argmax() for series in plot.series} == {"slow": 0, "fast": 7}
    assert len(grid.rows) == 8


def test_all_the_steps_stack_in_one_run():
    signals = [noise(200 + n, seed=n) + n % 2 * 2 * tone(0.2, 200 + n) for n in range(60)]
    frame = table(*signals, rate=100).assign(Class=["quiet", "humming"] * 30)
    steps = ["taper", *MEASURING, {"id": "packet-energies", "options": {"log": True}}, "fill", "scale"]
    run = nnstudio.train(frame[:40], domain="general", target="Class", model="pnn", options={"steps": steps})
    assert list(run.predict(frame[["R"]][40:]).iloc[:, 1]) == list(frame["Class"][40:])
