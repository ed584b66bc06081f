"""WAV recordings."""

import io
import warnings

import numpy as np

from nnstudio.sdk import Context, Importer, Plugin, Recording, Text, hookimpl
from nnstudio.sdk.formats import Request, Sheet


class WavImporter(Importer):
    id = "wav"
    title = Text("Recording (WAV)")
    suffixes = (".wav",)
    holds = "recording"

    def recognises(self, data: bytes) -> bool:
        return data.startswith((b"RIFF", b"RIFX", b"RF64")) and data[8:12] == b"WAVE"

    def read(self, request: Request, ctx: Context) -> Sheet:
        from scipy.io import wavfile

        try:
            with warnings.catch_warnings(action="ignore"):  # of the tags that recorders add
                rate, values = wavfile.read(io.BytesIO(request.data))
        except Exception as error:  # SciPy meets damage with whatever error its parser runs into
            raise request.damaged() from error
        if len(values) < 2 or not np.isfinite(values).all():
            raise request.damaged()
        request.check_size(values.size, 1)
        channels = np.ascontiguousarray(values.reshape(len(values), -1).T, float)
        if values.dtype.kind != "f":  # full scale is 1, whatever the number of bits
            channels = channels / 2 ** (8 * values.itemsize - 1) - (values.dtype.kind == "u")
        if len(channels) == 2 and np.array_equal(*channels):
            channels = channels[:1]
        names = [f"Channel {number + 1}" for number in range(len(channels))] if len(channels) > 1 else ["Recording"]
        cells = (Recording(request.name, samples, float(rate)) for samples in channels)
        return Sheet(media=dict(zip(names, cells, strict=True)))


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [WavImporter]
