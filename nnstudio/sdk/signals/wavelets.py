"""Wavelet and wavelet-packet bands. The ends are mirrored, as in MATLAB."""

import numpy as np

from nnstudio.sdk.arrays import Array


def packet_energies(X: Array, wavelet: str = "db4", levels: int = 3) -> Array:
    """(recordings, 2 ** levels): each equal band's sum of squares per sample, lowest frequency first."""
    import pywt

    nodes = X[:, None]
    for _ in range(levels):
        low, high = pywt.dwt(nodes, wavelet)
        nodes = np.stack([low, high], axis=2).reshape(len(X), -1, low.shape[-1])
    places = np.arange(2**levels)
    # Halving a high band turns its frequencies over, which leaves the nodes in Gray-code order.
    return np.asarray(np.einsum("rbs,rbs->rb", nodes, nodes)[:, places ^ (places >> 1)] / X.shape[1])


def octave_bands(X: Array, wavelet: str, levels: int) -> tuple[Array, Array]:
    """Absolute sums and energies per sample, each (recordings, levels + 1), lowest frequency first."""
    import pywt

    bands = pywt.wavedec(X, wavelet, level=levels)
    sums = np.column_stack([np.abs(band).sum(axis=1) for band in bands])
    energies = np.column_stack([np.square(band).sum(axis=1) for band in bands])
    return sums / X.shape[1], energies / X.shape[1]


def fewest_samples(wavelet: str, levels: int) -> int:
    """With fewer, every coefficient of the last level would rest on the mirrored ends."""
    import pywt

    return int((pywt.Wavelet(wavelet).dec_len - 1) * 2**levels)
