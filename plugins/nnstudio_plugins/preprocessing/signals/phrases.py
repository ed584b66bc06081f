"""The names of the measures, which are stored in English, marked so that they can be shown translated."""

from nnstudio.sdk import Text

PHRASES = (
    Text("envelope {measure}"), Text("beat area"), Text("beat width"),
    Text("packet {band}"), Text("wavelet sum {band}"), Text("wavelet energy {band}"), Text("power {band}"),
    Text("part {part}, band {band}"), Text("swing {band}"), Text("bispectrum peak, {unit}"),
    Text("bispectrum {band}"), Text("phase coupling"), Text("cepstrum {number}"), Text("echo delay, {unit}"),
    Text("echo strength"), Text("period, {unit}"), Text("period variation"), Text("beat-to-beat change"),
    Text("{mark} time, {unit}"), Text("{mark} over main peak"), Text("main peak height"), Text("main peak"),
    Text("tidal wave"), Text("dicrotic notch"), Text("dicrotic wave"), Text("AR unexplained share"),
    Text("fractal dimension"), Text("main frequency, {unit}"), Text("mean frequency, {unit}"),
    Text("bandwidth, {unit}"), Text("below over above {split}"), Text("slope per {unit}"), Text("mean"),
    Text("lowest"), Text("highest"), Text("deviation"), Text("range"), Text("skewness"), Text("kurtosis"),
    Text("crest factor"), Text("{band} per sample"), Text("{band} per day"),
)  # fmt: skip
