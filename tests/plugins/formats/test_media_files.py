import io
import wave

import numpy as np
import pytest
from PIL import Image

import nnstudio
from nnstudio.sdk import UserError
from nnstudio_plugins.formats import picture


def cell(tmp_path, image, format, reading=None, **saving):
    image.save(tmp_path / "picture", format, **saving)
    return nnstudio.read(tmp_path / "picture", **reading or {})["Picture"][0]


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        ("RGB", "BMP"),
        ("P", "GIF"),
        ("CMYK", "JPEG"),
        ("RGBA", "PNG"),
        ("RGB", "WEBP"),
        ("CMYK", "TIFF"),
        ("RGB", "PPM"),
    ],
)
def test_every_format_gives_the_same_colour(tmp_path, mode, format):
    found = cell(tmp_path, Image.new("RGB", (12, 8), (204, 51, 0)).convert(mode), format)
    np.testing.assert_allclose(found.pixels, np.broadcast_to([204, 51, 0], (8, 12, 3)), atol=3)


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bits_keep_their_brightness_however_dark(tmp_path, format):
    for level in (128, 8):
        assert cell(tmp_path, Image.fromarray(np.full((4, 4), level * 257, np.uint16)), format).pixels.max() == level


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_transparency_is_white(tmp_path, mode):
    image = Image.new("RGBA", (2, 1))
    image.putpixel((0, 0), (0, 0, 0, 255))
    assert cell(tmp_path, image.convert(mode), "PNG").pixels.tolist() == [[[0], [255]]]


def test_a_photograph_is_turned_upright_and_shrunk(tmp_path):
    pixels, exif = np.zeros((400, 800), np.uint8), Image.Exif()
    pixels[:, :400], exif[0x0112] = 255, 6  # the left side is the top
    found = cell(tmp_path, Image.fromarray(pixels), "JPEG", {"picture_side": 40}, exif=exif)
    assert (found.pixels.shape, found.shrunk) == ((40, 20, 1), 20)
    assert found.pixels[:15].min() > 250
    assert found.pixels[25:].max() < 5


def test_an_oversized_picture_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(picture, "MAX_PIXELS", 99)
    with pytest.raises(UserError, match="“picture” has more than"):
        cell(tmp_path, Image.new("L", (10, 10)), "PNG")


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_wav_samples_are_shares_of_full_scale(tmp_path, width):
    values = np.tile([[0.5, -0.25], [-1, 0]], (20, 1))
    numbers = (values * 2 ** (8 * width - 1)).astype(int).ravel().tolist()
    with wave.open(data := io.BytesIO(), "wb") as file:
        file.setparams((2, width, 8000, 0, "NONE", ""))
        file.writeframes(
            b"".join((n + 128 * (width == 1)).to_bytes(width, "little", signed=width > 1) for n in numbers)
        )
    (tmp_path / "a.wav").write_bytes(data.getvalue())
    left, right = nnstudio.read(tmp_path / "a.wav").loc[0, ["Channel 1", "Channel 2"]]
    np.testing.assert_array_equal(np.column_stack([left.samples, right.samples]), values)
    assert left.rate == 8000
