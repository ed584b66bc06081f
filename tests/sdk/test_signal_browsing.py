import numpy as np
import pytest

from nnstudio.sdk import Note, Plot, Recording
from nnstudio.sdk.signals.browsing import MOST_CLASSES, WAYS, recording_views

pytestmark = pytest.mark.filterwarnings("error")


def humming(frequency, count=2048, rate=1000.0, seed=0):
    rng = np.random.default_rng(seed)
    wave = np.sin(2 * np.pi * (frequency * np.arange(count) / rate + rng.random()))
    return Recording(f"hum {seed}", 50 + wave + 0.1 * rng.normal(size=count), rate)


def test_each_class_peaks_at_its_own_frequency_whatever_its_length_and_rate():
    cells, classes = [humming(100), humming(100, 50_000), humming(340, rate=2000), None], ["low", "low", "high", "low"]
    (spectra,) = recording_views(cells, classes, "spectrum", None, 1)
    assert spectra.x_label == "Frequency (Hz)"
    for series, frequency in zip(spectra.series, (340, 100), strict=True):
        assert series.x[series.y.argmax()] == pytest.approx(frequency, abs=2)
        assert series.y.sum() * np.diff(series.x)[0] == pytest.approx(0.51, abs=0.02)
    (bands,) = recording_views(cells, classes, "band-energies", None, 1)
    assert [list(line.x[line.y == line.y.max()]) for line in bands.series] == [[312.5, 375], [62.5, 125]]


def test_the_time_frequency_picture_follows_a_sweep():
    times = np.arange(4000) / 1000
    (plot,) = recording_views([Recording("sweep", np.sin(100 * np.pi * times**2), 1000)], [""], "time-frequency", "", 1)
    assert np.allclose(plot.field.y[plot.field.values.argmax(axis=0)], 100 * plot.field.x, atol=5)


def test_days_read_in_hours_with_their_average_and_vibrations_without():
    shape = np.cos(np.arange(288) / 288 * 4 * np.pi)
    days = [Recording(f"day {n}", n + shape, 1 / 300) for n in range(5)]
    (plot,) = recording_views(days, ["normal"] * 5, "waveform", "normal", 7)
    assert (plot.title, plot.x_label, plot.series[1].x[144]) == ("day 1", "Time (hours)", pytest.approx(12))
    assert np.allclose(plot.series[0].y, 2 + shape)
    (plot,) = recording_views(days, ["normal"] * 5, "spectrum", "normal", 1)
    assert plot.series[0].x[plot.series[0].y.argmax()] == pytest.approx(2)
    (plot,) = recording_views([humming(100, seed=n) for n in range(30)], [""] * 30, "waveform", None, 1)
    assert len(plot.series) == 1


@pytest.mark.parametrize("way", WAYS)
def test_odd_recordings_and_many_classes_still_show_something(way):
    signals = [np.zeros(99), np.full(99, 0.1), np.ones(1), np.arange(16.0), 1e200 * np.arange(99), np.ones(0)]
    cells = [*(Recording("odd", x) for x in signals), None, Recording("slow", np.arange(99.0), 1e-4)]
    cells += [humming(100, seed=n) for n in range(MOST_CLASSES)]
    classes = [f"{n:02}" for n in range(len(cells))]
    for picked in (None, "absent", *classes[:9]):
        views = recording_views(cells, classes, way, picked, 1)
        assert 0 < len(views) <= MOST_CLASSES + 1
        for plot in (view for view in views if isinstance(view, Plot)):
            assert all(np.isfinite(series.y).all() for series in plot.series)
            assert not plot.field or np.isfinite(plot.field.values).all()
    assert isinstance(recording_views(cells, classes, way, None, 1)[0], Note)
