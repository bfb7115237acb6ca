"""Pictures as the brains get them."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from orbi.contracts.errors import OrbiError

LONGEST_SIDE = 768


def to_jpeg(image: Image.Image) -> bytes:
    image = image.convert("RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    out = io.BytesIO()
    image.save(out, "JPEG", quality=85)
    return out.getvalue()


class PictureFile:
    """A camera that always faces one picture."""

    def __init__(self, path: Path) -> None:
        try:
            with Image.open(path) as image:
                upright = ImageOps.exif_transpose(image).convert("RGBA")
        except (OSError, Image.DecompressionBombError) as error:
            raise OrbiError(
                f"Could not read the picture {path} ({error}): give a JPEG or PNG file."
            ) from None
        white = Image.new("RGBA", upright.size, "white")
        self._jpeg = to_jpeg(Image.alpha_composite(white, upright))

    async def picture(self) -> bytes:
        return self._jpeg
