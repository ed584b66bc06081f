"""The beats of a pulse, or of anything else that repeats, and the landmarks of its average beat."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk.arrays import Array

LANDMARKS = MAIN, TIDAL, NOTCH, DICROTIC = "main peak", "tidal wave", "dicrotic notch", "dicrotic wave"
POINTS, MOST_BEATS = 200, 500  # of the average beat: per period, and how many it is taken over
LEAD = 0.45  # how much of a period before the upstroke its foot may lie
SYSTOLE, LATEST = 0.36, 0.75  # of a period: a lone wave before the first is tidal, and none counts after the second
FAINTEST = 0.03  # the bend of a wave, as a share of the main peak's


@dataclass(frozen=True)
class Beat:
    times: Array  # in samples, from the foot
    heights: Array  # above the line from foot to foot
    marks: dict[str, int]  # places in both, of those LANDMARKS that it has


def beat_times(samples: Array, prominence: float = 0.5) -> Array:
    """When each main peak is half way up, in samples. That moment is sharper than the top, which may be flat or split.

    A main peak rises by at least `prominence` of the usual one's rise.
    """
    from scipy.signal import find_peaks, peak_widths

    peaks, found = find_peaks(samples, prominence=0)
    if not len(peaks):
        return np.empty(0)
    sizes = np.sort(found["prominences"])
    # A median weighted by size: many ripples do not pull it down, nor does one jolt pull it up.
    weights = np.cumsum((np.minimum(sizes, sizes[-min(3, len(sizes))] * 4) / sizes[-1]) ** 2)
    main = found["prominences"] >= prominence * sizes[np.searchsorted(weights, weights[-1] / 2)]
    bases = found["prominences"][main], found["left_bases"][main], found["right_bases"][main]
    return np.unique(peak_widths(samples, peaks[main], 0.5, bases)[2])


def average_beat(samples: Array, times: Array) -> Beat | None:
    """The beats laid over each other at their `times`. A recording of a single beat is that beat."""
    from scipy.ndimage import gaussian_filter1d

    if not len(times):
        return None
    period = float(np.median(np.diff(times))) if len(times) > 1 else len(samples) - 1.0
    lead, step = round(LEAD * POINTS), period / POINTS
    whole = times[(times >= LEAD * period) & (times + period < len(samples))]
    places = (whole[:: len(whole) // MOST_BEATS + 1] if len(whole) else times[:1])[:, None] + np.arange(
        -lead, POINTS + 1
    ) * step
    # Smoothed before it is thinned, or a fast recording's noise would stay.
    even = gaussian_filter1d(samples, step / 2, mode="nearest") if step > 2 else samples
    mean = np.interp(places, np.arange(len(samples)), even).mean(axis=0)
    width = max(POINTS / 100, 0.7 / step)  # no finer than the samples, whose corners would pass for waves
    smooth = gaussian_filter1d(mean, width, mode="nearest")
    rise = mean[: lead + 1] - smooth[: lead + 1].min()
    foot = int(np.flatnonzero(rise <= max(0.04 * rise[-1], rise.min()))[-1])
    beat = slice(foot, foot + POINTS + 1)
    heights = mean[beat] - mean[foot] - np.linspace(0, smooth[beat][-1] - smooth[foot], POINTS + 1)
    bend = -np.gradient(np.gradient(smooth))[beat]
    marks = _landmarks(heights, gaussian_filter1d(heights, width / 2, mode="nearest"), bend)
    return Beat(np.arange(POINTS + 1) * step, heights, marks) if marks else None


def _landmarks(heights: Array, smooth: Array, bend: Array) -> dict[str, int]:
    """A wave is often only a shoulder on the way down, so waves are found by their bend."""
    from scipy.signal import find_peaks

    tops = find_peaks(smooth)[0]
    if heights.max() <= 0 or not len(high := tops[smooth[tops] >= 0.7 * smooth.max()]):
        return {}
    main, reach = int(high[0]), POINTS // 20
    least = FAINTEST * bend[: main + reach].max()
    waves, found = find_peaks(bend, height=least / 3, prominence=least)
    later = (waves > main + reach // 2) & (waves < LATEST * POINTS)
    waves, strengths = waves[later], found["prominences"][later]

    def crest(wave: int) -> int:
        near = tops[(np.abs(tops - wave) <= reach) & (tops > main)]
        return int(near[np.abs(near - wave).argmin()] if len(near) else wave)

    marks, early = {MAIN: main}, len(waves) > 0 and waves[0] < SYSTOLE * POINTS
    if early:
        marks[TIDAL] = crest(waves[0])
    if len(waves) > early:
        start, wave = marks.get(TIDAL, main), crest(waves[int(early) + strengths[int(early) :].argmax()])
        if wave > start + 1:
            lowest = start + int(smooth[start : wave + 1].argmin())
            marks[NOTCH] = lowest if start < lowest < wave else start + 1 + int(bend[start + 1 : wave].argmin())
            marks[DICROTIC] = wave
    return marks
