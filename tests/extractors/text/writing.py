"""Pictures with known text."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont


def written(picture, text, at=(20, 20), size=28):
    """A copy of the picture with white text in a black outline."""
    image = Image.fromarray(picture)
    font = ImageFont.load_default(size)
    ImageDraw.Draw(image).text(at, text, "white", font, stroke_width=size // 14, stroke_fill=0)
    return np.asarray(image)
