"""A picture being drawn, and the invented words and colours that go on it."""

import textwrap
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import matplotlib as mpl
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

Colour = str | tuple[int, ...]
Box = tuple[float, float, float, float]
Array = NDArray[np.float64]
T = TypeVar("T")

HEIGHT, SAVED_HEIGHT = 540, 384
SANS, BOLD, SLANT = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-BoldOblique"
SERIF, HEAVY, ITALIC = "STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic"
MONO, LIGHT, TYPED = "DejaVuSansMono", "cmss10", "cmtt10"
UPRIGHT = (2055,)  # photos that were taller than wide
DARK = ("#0b2545", "#1b1b1f", "#12372a", "#3d0c11", "#2b1b4d", "#073b4c")
BRIGHT = ("#d62828", "#1d70b8", "#f77f00", "#2a9d5c", "#7b2cbf", "#00a0b0")
PALE = ("#ffffff", "#f3efe6", "#e8f0f8", "#f5f5f5")
TOWNS = ("Ashford", "Port Ellis", "Norwick", "Belmar", "Kingsby", "Dunmore", "Westhaven", "Alton")
FIRST = ("Anna", "David", "Maria", "Tom", "Priya", "Kenji", "Laura", "Omar", "Helen", "Peter")
LAST = ("Walsh", "Novak", "Okafor", "Lindgren", "Reyes", "Carter", "Moreau", "Sato", "Brandt")
JOBS = ("Director", "Producer", "Editor", "Camera", "Sound", "Music", "Research", "Narrator",
        "Colourist", "Production Manager", "Graphics", "Casting", "Costumes")  # fmt: skip
TOPICS = ("Quarterly results", "Project overview", "Key findings", "Next steps", "Annual report",
          "Research methods", "Market share", "Survey responses")  # fmt: skip
POINTS = ("Demand grew in every region", "Costs fell for a third year", "Review the plan in March",
          "Two new sites are now open", "Training starts next month", "Most targets were met",
          "More data is still needed", "Results vary between groups")  # fmt: skip
STEPS = ("Input", "Plan", "Design", "Review", "Build", "Test", "Release", "Measure", "Report")


@cache
def font(name: str, size: int) -> ImageFont.FreeTypeFont:
    """One of matplotlib's bundled fonts."""
    return ImageFont.truetype(Path(mpl.get_data_path()) / "fonts" / "ttf" / f"{name}.ttf", size)


class Canvas:
    """A picture being drawn. Positions and sizes are fractions of it; fonts are in pixels."""

    def __init__(self, name: str, photos: Path, wide: bool) -> None:
        self.rng = np.random.default_rng(zlib.crc32(name.encode()))
        self.photos = photos
        self.width = 960 if wide else 720
        self.image = Image.new("RGB", (self.width, HEIGHT))

    @property
    def pen(self) -> ImageDraw.ImageDraw:
        return ImageDraw.Draw(self.image, "RGBA")

    def pick(self, options: Sequence[T]) -> T:
        return options[self.rng.integers(len(options))]

    def some(self, options: Sequence[T], count: int) -> list[T]:
        return [options[i] for i in self.rng.permutation(len(options))[:count]]

    def person(self) -> str:
        return f"{self.pick(FIRST)} {self.pick(LAST)}"

    def prose(self, columns: int, lines: int) -> list[str]:
        words = " ".join(f"{self.pick(POINTS)}." for _ in range(columns * lines // 20))
        return textwrap.wrap(words, columns)[:lines]

    def pixels(self, box: Box) -> tuple[int, int, int, int]:
        x0, y0, x1, y1 = box
        return int(x0 * self.width), int(y0 * HEIGHT), int(x1 * self.width), int(y1 * HEIGHT)

    def array(self) -> Array:
        return np.asarray(self.image, dtype=np.float64)

    def put(self, values: Array) -> None:
        self.image = Image.fromarray(values.clip(0, 255).astype(np.uint8))

    def fill(self, centre: Colour, edge: Colour | None = None) -> None:
        ramp = Image.radial_gradient("L").resize(self.image.size)
        self.image = ImageOps.colorize(ramp, centre, edge or centre)

    def box(self, box: Box, fill: Colour | None, edge: Colour | None = None, r: int = 0) -> None:
        self.pen.rounded_rectangle(self.pixels(box), r, fill, edge, 2)

    def line(self, box: Box, colour: Colour, width: int = 2) -> None:
        self.pen.line(self.pixels(box), colour, width)

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        self.pen.circle((x * self.width, y * HEIGHT), radius, colour)

    def text(
        self, x: float, y: float, words: str, size: int, colour: Colour = "white",
        face: str = SANS, anchor: str = "mm", stroke: int = 0, room: float = 0.92,
    ) -> None:  # fmt: skip
        """Write words, made smaller if they are wider than `room`."""
        length = max(font(face, size).getlength(line) for line in words.split("\n"))
        fitted = font(face, min(size, int(size * room * self.width / max(length, 1))))
        self.pen.text(
            (x * self.width, y * HEIGHT), words, colour, fitted, anchor, size // 4,
            "center" if anchor[0] == "m" else "left", stroke_width=stroke, stroke_fill="black",
        )  # fmt: skip

    def photo(self, number: int, box: Box = (0, 0, 1, 1)) -> None:
        """Fill a box with a COCO photo. They are stored squeezed square, so reshape it first."""
        x0, y0, x1, y1 = self.pixels(box)
        with Image.open(self.photos / f"COCO_train2014_{number:012}.jpg") as stored:
            whole = stored.convert("RGB").resize((720, 800 if number in UPRIGHT else 570))
        centre = (0.5, 0.12 if number in UPRIGHT else 0.35)
        self.image.paste(ImageOps.fit(whole, (x1 - x0, y1 - y0), centering=centre), (x0, y0))

    def blur(self, radius: float) -> None:
        self.image = self.image.filter(ImageFilter.GaussianBlur(radius))

    def grain(self, strength: float) -> None:
        self.put(self.array() + self.rng.normal(0, strength, (HEIGHT, self.width, 1)))

    def terrain(self) -> Array:
        """Fractal heights with mean 0 and deviation 1."""
        total = np.zeros((HEIGHT, self.width))
        for cells in (3, 6, 12, 24, 48, 96):
            coarse = self.rng.normal(size=(cells, cells * 3 // 2)).astype(np.float32)
            total += np.asarray(Image.fromarray(coarse).resize(self.image.size)) / cells**1.1
        return np.asarray((total - total.mean()) / total.std())
