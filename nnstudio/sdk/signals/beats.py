"""The beats of a pulse, or of anything else that repeats, and the landmarks of its average beat."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk.arrays import Array

LANDMARKS = MAIN, TIDAL, NOTCH, DICROTIC = "main peak", "tidal wave", "dicrotic notch", "dicrotic wave"
POINTS, MOST_BEATS = 200, 500  # of the average beat: per period, and how many it is taken over
# Shares of a period.
SOONEST = 0.55  # a peak nearer than this to a higher one is a wave of the same beat
LEAD = 0.5  # how long before its peak a beat may start
SYSTOLE, LATEST = 0.36, 0.85  # a lone shoulder before the first is tidal, and no wave counts after the second
FAINTEST = 0.03  # the bend of a wave, as a share of the main peak's


@dataclass(frozen=True)
class Beat:
    times: Array  # in samples, from the foot
    heights: Array  # above the line from foot to foot
    marks: dict[str, int]  # places in both, of those LANDMARKS that it has


def beat_times(samples: Array, prominence: float = 0.5) -> Array:
    """When each beat is half way up, in samples. That moment is sharper than the top, which may be flat or split.

    A beat's peak stands out by at least `prominence` of what the usual one does.
    """
    from scipy.signal import find_peaks

    peaks, found = find_peaks(samples, prominence=0)
    if not len(peaks):
        return np.empty(0)
    peaks = peaks[found["prominences"] >= prominence * _usual_size(np.sort(found["prominences"]))]
    period = _period(samples, np.diff(peaks)) if len(peaks) > 1 else len(samples)
    spikes = np.full(len(samples), -np.inf)
    spikes[peaks] = samples[peaks]
    peaks, lead = find_peaks(spikes, distance=max(SOONEST * period, 1))[0], int(np.ceil(LEAD * period))
    if len(peaks) > 2:
        peaks = peaks[peaks >= lead]  # an earlier one may have lost its foot, or be the tail of a lost beat
    rises = samples[np.maximum(peaks[:, None] + np.arange(-lead, 1), 0)]
    half, rows = (rises.min(axis=1) + rises[:, -1]) / 2, np.arange(len(peaks))
    past = ((rises >= half[:, None]) & (np.arange(lead + 1) > rises.argmin(axis=1)[:, None])).argmax(axis=1)
    above, below = rises[rows, past], rises[rows, past - 1]
    return np.asarray(peaks - lead + past - (above - half) / np.where(above > below, above - below, 1))


def _usual_size(sizes: Array) -> float:
    """A median of the rising `sizes` weighted by their squares, so that many ripples do not pull it down."""
    weights = sizes / sizes[-1]
    if len(sizes) > 3 and weights[-4] > 0.12:  # more than the three waves of one beat: the highest may be jolts
        weights = np.minimum(weights, 1.5 * weights[-4])
    running = np.cumsum(weights**2)
    return float(sizes[np.searchsorted(running, running[-1] / 2)])


def _period(samples: Array, gaps: Array) -> float:
    """The usual gap between peaks is too short if a beat has several. The recording then repeats at a longer one."""
    from scipy.ndimage import uniform_filter1d

    gap, longest = float(np.median(gaps)), int(3.6 * gaps.mean())
    swing = samples - uniform_filter1d(samples, longest)  # without the drift, which resembles itself at any lag
    swing /= np.abs(swing).max()
    likeness = np.fft.irfft(np.abs(np.fft.rfft(swing, 2 * len(swing))) ** 2)[: min(longest, len(swing))]
    lags = 1 + np.flatnonzero((likeness[1:-1] > likeness[:-2]) & (likeness[1:-1] >= likeness[2:]))
    lags = lags[(lags > 0.7 * gap) & (likeness[lags] > 0.55 * likeness[0])]
    return float(lags[likeness[lags] >= 0.75 * likeness[lags].max()][0]) if len(lags) else gap


def average_beat(samples: Array, times: Array) -> Beat | None:
    """The beats laid over each other at their `times`. A recording of a single beat is that beat."""
    from scipy.ndimage import gaussian_filter1d

    if not len(times):
        return None
    period = float(np.median(np.diff(times))) if len(times) > 1 else len(samples) - 1.0
    lead, step = round(LEAD * POINTS), period / POINTS
    whole = times[times + period < len(samples)]
    starts = whole[:: len(whole) // MOST_BEATS + 1] if len(whole) else times[:1]
    # Smoothed before it is thinned, or a fast recording's noise would stay.
    even = gaussian_filter1d(samples, step / 2, mode="nearest") if step > 2 else samples
    beats = np.interp(starts[:, None] + np.arange(-lead, POINTS + 1) * step, np.arange(len(samples)), even)
    width = max(POINTS / 70, 0.8 / step)  # no finer than the samples, whose corners would pass for waves
    bends = -np.gradient(np.gradient(gaussian_filter1d(beats, width, mode="nearest"), axis=1), axis=1)
    smooth = gaussian_filter1d(mean := beats.mean(axis=0), width / 2, mode="nearest")
    rise = smooth[: lead + 1] - (floor := smooth[: lead + 1].min())
    foot = int(np.flatnonzero(rise <= 0.04 * rise[-1])[-1])
    beat = slice(foot, foot + POINTS + 1)
    base = floor + np.linspace(0, smooth[beat][-1] - smooth[foot], POINTS + 1)
    error = float(np.median(bends[:, beat].std(axis=0))) / max(len(beats) - 1, 1) ** 0.5
    marks = _landmarks(smooth[beat] - base, bends[:, beat].mean(axis=0), error)
    return Beat(np.arange(POINTS + 1) * step, mean[beat] - base, marks) if marks else None


def _landmarks(heights: Array, bend: Array, error: float) -> dict[str, int]:
    """A wave is often only a shoulder on the way down, so waves are found by their bend, where it beats its `error`."""
    from scipy.signal import find_peaks

    tops = find_peaks(heights)[0]
    if heights.max() <= 0 or not len(high := tops[heights[tops] >= 0.7 * heights.max()]):
        return {}
    main, reach = int(high[0]), POINTS // 20
    least = FAINTEST * bend[: main + reach].max()
    waves, found = find_peaks(bend, height=max(least / 3, 3 * error), prominence=max(least, 5 * error))
    later = (waves > main + reach) & (waves < LATEST * POINTS)
    strongest = np.sort(waves[later][np.argsort(-found["prominences"][later])[:2]])

    def crest(wave: int) -> int:
        near = tops[np.abs(tops - wave) <= reach]
        return int(near[heights[near].argmax()] if len(near) else wave)

    marks, crests = {MAIN: main}, sorted({crest(wave) for wave in strongest})
    early = crests and crests[0] < SYSTOLE * POINTS and heights[main : crests[0] + 1].min() > heights[main] / 3
    if len(crests) == 2 or early:
        marks[TIDAL] = crests.pop(0)
    if crests and (wave := crests[0]) > (start := marks.get(TIDAL, main)) + 1:
        lowest = start + int(heights[start : wave + 1].argmin())
        marks[NOTCH] = lowest if start < lowest < wave else start + 1 + int(bend[start + 1 : wave].argmin())
        marks[DICROTIC] = wave
    return marks
