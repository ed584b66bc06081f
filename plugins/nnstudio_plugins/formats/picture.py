"""Pictures, through Pillow: upright, on white, in grey or in colour, and no larger than is asked for."""

from __future__ import annotations

import io
import re
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Context, Importer, Picture, Plugin, Text, UserError, hookimpl
from nnstudio.sdk.formats import Request, Sheet

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 80_000_000
_STARTS = re.compile(
    rb"(?P<PNG>\x89PNG)|(?P<JPEG>\xff\xd8\xff)|(?P<BMP>BM.{4}\0{4})|(?P<TIFF>II[*+]\0|MM\0[*+])|(?P<GIF>GIF8[79]a)"
    rb"|(?P<WEBP>RIFF.{4}WEBP)|(?P<PPM>P[56]\s+(#.*?\n\s*)*\d+\s+\d+\s+\d+\s)",
    re.S,
)


class PictureImporter(Importer):
    id = "picture"
    title = Text("Picture")
    suffixes = (".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".tif", ".tiff", ".gif", ".webp", ".pgm", ".ppm")
    holds = "picture"

    def recognises(self, data: bytes) -> bool:
        return bool(_STARTS.match(data, 0, 500))

    def read(self, request: Request, ctx: Context) -> Sheet:
        from PIL import Image, ImageOps

        start, side = _STARTS.match(request.data, 0, 500), request.picture_side
        oversized = Text(
            "“{name}” has more than {limit} million pixels, which is the limit. Save a smaller copy.",
            name=request.name,
            limit=MAX_PIXELS // 10**6,
        )
        try:
            image: Image.Image = Image.open(io.BytesIO(request.data), formats=[str(start and start.lastgroup)])
            longer = max(image.size)
            if image.width * image.height > MAX_PIXELS:
                raise UserError(oversized)
            if longer > side:  # a JPEG can be decoded at a half, a quarter or an eighth of its size
                image.draft(None, (max(2 * side * image.width // longer, 1), max(2 * side * image.height // longer, 1)))
            ImageOps.exif_transpose(image, in_place=True)
            image = _plain(image)
            image.thumbnail((side, side))
        except UserError:
            raise
        except (Image.DecompressionBombError, Image.DecompressionBombWarning):
            raise UserError(oversized) from None
        except Exception as error:  # each of Pillow's decoders has its own errors
            raise request.damaged() from error
        pixels = np.asarray(image).reshape(image.height, image.width, -1)
        if pixels.shape[2] == 3 and (pixels[..., 1:] == pixels[..., :1]).all():
            pixels = pixels[..., :1].copy()
        return Sheet(media={"Picture": Picture(request.name, pixels, longer / max(image.size))})


def _plain(image: Image) -> Image:
    """Eight bits of grey, or of red, green and blue."""
    from PIL import Image

    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        usual = (1, 255, 65_535) if image.mode == "F" else (65_535,)
        white = next((top for top in usual if values.max() <= top), values.max())
        return Image.fromarray((values.clip(0) * (255 / white) + 0.5).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [PictureImporter]
