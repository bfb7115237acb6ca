"""Pictures as the brains and the screens get them."""

import io
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from orbi.contracts.errors import OrbiError

LONGEST_SIDE = 768
MOST_PIXELS = 80_000_000
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF")


def to_jpeg(image: Image.Image) -> bytes:
    image = image.convert("RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    out = io.BytesIO()
    image.save(out, "JPEG", quality=85)
    return out.getvalue()


def read_picture(file: Path | bytes, name: str) -> bytes:
    """Return any usual picture file as an upright JPEG, on white."""
    try:
        with Image.open(
            io.BytesIO(file) if isinstance(file, bytes) else file, "r", _FORMATS
        ) as image:
            if image.width * image.height > MOST_PIXELS:
                raise OSError("it is too large")
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        reason = "not a picture" if isinstance(error, UnidentifiedImageError) else error
        raise OrbiError(f"Could not read {name} ({reason}): give a JPEG or PNG file.") from None
    return to_jpeg(Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright))


class PictureFile:
    """A camera that always faces one picture."""

    def __init__(self, path: Path) -> None:
        self._jpeg = read_picture(path, f"the picture {path}")

    async def picture(self) -> bytes:
        return self._jpeg
