"""Opens the picture of a map, and reads a colour that the GM types."""

from io import BytesIO

from PIL import Image, ImageColor, ImageOps

from thread_reader.errors import UsageError, UserError
from thread_reader.files import MEGABYTE, too_large

MAX_FILE = 50 * MEGABYTE
MAX_PIXELS = 40_000_000
# Pillow's own limit would raise or warn before ours could name the size.
Image.MAX_IMAGE_PIXELS = None


def open_picture(data: bytes, name: str) -> Image.Image:
    """Returns a picture in RGB as a browser shows it: upright, and white where it is transparent."""
    if len(data) > MAX_FILE:
        raise too_large(name, MAX_FILE)
    try:
        image: Image.Image = Image.open(BytesIO(data), formats=("PNG", "JPEG"))
        if image.width * image.height > MAX_PIXELS:
            raise UserError(
                f"{name} is {image.width} by {image.height} pixels, which is over the limit of "
                f"{MAX_PIXELS // 1_000_000} million; scale it down in a paint program."
            )
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "I;16":
            image = image.point(lambda grey: grey / 257)
        if not image.has_transparency_data:
            return image if image.mode == "RGB" else image.convert("RGB")
        image, paper = image.convert("RGBA"), Image.new("RGB", image.size, "white")
        paper.paste(image, mask=image)
        return paper
    except (OSError, SyntaxError, ValueError):
        raise UserError(
            f"{name} is damaged, or is no PNG or JPEG picture; save it again as PNG from a paint program."
        ) from None


def read_colour(typed: str) -> str:
    """Returns a colour like "#55c8f0" from its code, with or without the #, or from a name like "light blue"."""
    bare = typed.replace(" ", "").casefold()
    try:
        red, green, blue = ImageColor.getrgb(bare if bare in ImageColor.colormap else "#" + bare.lstrip("#"))[:3]
    except ValueError:
        raise UsageError(f"“{typed}” is no colour; write a name like crimson, or a code like #dc143c.") from None
    return f"#{red:02x}{green:02x}{blue:02x}"
