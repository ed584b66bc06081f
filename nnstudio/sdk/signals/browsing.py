"""Recordings by class, in four ways."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.media import Recording
from nnstudio.sdk.signals.batches import Usual, batches, centred, comparable, shares, usual_of
from nnstudio.sdk.signals.plots import FEWEST_SAMPLES, nothing_in, time_frequency, trace, waveform
from nnstudio.sdk.signals.spectra import band_powers, line_edges, power_spectrum
from nnstudio.sdk.signals.units import units_of
from nnstudio.sdk.signals.wavelets import packet_energies
from nnstudio.sdk.text import Label, Text
from nnstudio.sdk.views import Note, Plot, Series, View

Way = Literal["waveform", "spectrum", "time-frequency", "band-energies"]
WAYS: dict[str, Text] = {
    "waveform": Text("Waveform"),
    "spectrum": Text("Spectrum"),
    "time-frequency": Text("Time-frequency picture"),
    "band-energies": Text("Band energies"),
}
MOST_CLASSES, MOST_LINES, BANDS = 12, 256, 8
# What an average is taken over, for each class.
MOST_RECORDINGS, MOST_SAMPLES, LONGEST_PIECE = 100, 2**16, 2**13

Groups = dict[Label, list[Recording]]


def recording_views(
    cells: Iterable[object], classes: Iterable[str], way: str, picked: str | None, number: int
) -> list[View]:
    """The recording `number` (from 1, wrapping round) of the class `picked` or, with None, all classes side by side."""
    groups: dict[str, list[Recording]] = defaultdict(list)
    for cell, label in zip(cells, classes, strict=True):
        if isinstance(cell, Recording) and len(cell.samples) and picked in (None, label):
            groups[label].append(cell)
    if not groups:
        return [Note(Text("There are no recordings to show."), "info")]
    with np.errstate(all="ignore"):
        if len(groups) == 1:
            return [_one(next(iter(groups.values())), way, number)]
        shown = {label or Text("No class"): groups[label] for label in sorted(groups)[:MOST_CLASSES]}
        views = _side_by_side(shown, way, number)
    if len(groups) > len(shown):
        text = Text(
            "These are the first {shown} of {count} classes. Pick a class to see any other.",
            shown=len(shown),
            count=len(groups),
        )
        views.insert(0, Note(text))
    return views


def _one(members: list[Recording], way: str, number: int) -> View:
    cell, this, average = _numbered(members, number), Text("This recording"), Text("Class average")
    if way == "time-frequency":
        return time_frequency(cell.name, cell)
    if way == "waveform":
        if (mean := _common_shape(members, cell)) is None:
            return waveform(cell.name, cell.rate, trace(cell.samples, cell.rate))
        return waveform(cell.name, cell.rate, trace(mean, cell.rate, average, 1), trace(cell.samples, cell.rate, this))
    plot = _overlaid(cell.name, {this: [cell], average: members if len(members) > 1 else []}, way, usual_of([cell]))
    if not any(series.name == this for series in plot.series):
        return nothing_in(cell)
    return replace(plot, series=plot.series[::-1])


def _side_by_side(groups: Groups, way: str, number: int) -> list[View]:
    if way in ("spectrum", "band-energies"):
        title = Text("Average spectrum of each class") if way == "spectrum" else Text("Average band energies")
        usual = usual_of(cell for members in groups.values() for cell in _spread(members, MOST_RECORDINGS))
        return [_overlaid(title, groups, way, usual)]
    views: list[View] = []
    for colour, (label, members) in enumerate(groups.items()):
        cell = _numbered(members, number)
        named = cell.name if cell.name.startswith(label) else Text("{label}: {name}", label=label, name=cell.name)
        if way == "waveform":
            views.append(waveform(named, cell.rate, trace(cell.samples, cell.rate, colour=colour)))
        else:
            views.append(time_frequency(named, cell))
    return views


def _overlaid(title: Label, groups: Groups, way: str, usual: Usual) -> Plot:
    units = units_of(usual.rate)
    if way == "band-energies":
        x = np.linspace(0, units.frequency / 2, BANDS + 1).repeat(2)[1:-1]  # a step across each band
        lines = _averages(groups, usual, x, lambda X: 100 * shares(packet_energies(centred(X))).repeat(2, axis=1))
        lopsided = any(line.y.max() > 80 for line in lines)  # the other bands would lie on the axis
        return Plot(title, units.frequency_axis, Text("Share of energy (%)"), lines, log_y=lopsided, wide=True)
    length = np.clip(usual.length, 2, 2 * MOST_LINES)
    edges, x = line_edges(length)[1:], np.fft.rfftfreq(length)[1:] * units.frequency
    widths = np.diff(edges) * units.frequency
    lines = _averages(groups, usual, x, lambda X: band_powers(power_spectrum(X), X.shape[1], edges) / widths)
    return Plot(title, units.frequency_axis, Text("Power density"), lines, log_y=True, wide=True)


def _averages(groups: Groups, usual: Usual, x: Array, measure: Callable[[Array], Array]) -> tuple[Series, ...]:
    lines = []
    for colour, (label, members) in enumerate(groups.items()):
        stacks = (X for _, X in batches(_pieces(members, usual.rate), usual.rate) if X.shape[1] >= FEWEST_SAMPLES)
        rows = np.concatenate([np.empty((0, len(x))), *map(measure, stacks)])
        if len(rows := rows[np.isfinite(rows).all(axis=1) & rows.any(axis=1)]):
            y = rows.mean(axis=0)
            lines.append(Series("line", label, x, np.maximum(y, 1e-8 * y.max()), colour=colour))
    return tuple(lines)


def _common_shape(members: list[Recording], cell: Recording) -> Array | None:
    """The average waveform, if the recordings keep in step as days do. That of vibrations would be a flat line."""
    alike = [each for each in members if (len(each.samples), each.rate) == (len(cell.samples), cell.rate)]
    X = np.array(
        [each.samples for each in _spread(alike, min(MOST_RECORDINGS, 16 * MOST_SAMPLES // len(cell.samples)))]
    )
    if len(X) < 3:
        return None
    mean = np.asarray(X.mean(axis=0))
    return mean if mean.var() > (0.2 + 1 / len(X)) * X.var(axis=1).mean() else None


def _pieces(members: list[Recording], rate: float) -> list[Recording]:
    """Few enough samples to be quick, taken evenly from the recordings and from along each long one."""
    some = [cell for cell in _spread(members, MOST_RECORDINGS) if comparable(cell.rate, rate)]
    pieces = []
    for cell in some:
        count = min(-(-len(cell.samples) // LONGEST_PIECE), MOST_SAMPLES // LONGEST_PIECE)
        starts = np.linspace(0, len(cell.samples) - LONGEST_PIECE, count).astype(int) if count > 1 else ()
        pieces += [replace(cell, samples=cell.samples[at : at + LONGEST_PIECE]) for at in starts] or [cell]
    return _spread(pieces, len(pieces) * MOST_SAMPLES // max(sum(len(each.samples) for each in pieces), 1))


def _spread(cells: Sequence[Recording], most: int) -> list[Recording]:
    return [cells[place] for place in np.linspace(0, len(cells) - 1, min(most, len(cells))).astype(int)]


def _numbered(members: list[Recording], number: int) -> Recording:
    return members[(number - 1) % len(members)]
