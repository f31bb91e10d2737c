"""Finds and reads lines of text with the PP-OCR networks that RapidOCR's package holds.

A small copy of the picture is searched first. Large text is read from there, places that may hold
small text are searched again in detail, and a picture with neither costs nothing more.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from cotag.arrays import Floats, Picture

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
# The detector takes sides that are multiples of this.
STRIDE = 32
# The least and most pixels at which a picture is searched first.
COARSE_PIXELS = 110_000, 300_000
# The same for the search in detail. A photo with small text is then searched whole, and larger.
PHOTO_PIXELS, FRAME_PIXELS = (500_000, 1_000_000), (400_000, 2_100_000)
WHOLE_PIXELS = 1_400_000, 2_800_000
LARGEST_ZOOM = 3.0
# The detector's probabilities: for a closer look, for a pixel of a line, and for a line's mean.
HINT, TEXT_PIXEL, TEXT_LINE = 0.03, 0.3, 0.5
# Lines of this height in the small copy are outlined well enough there.
TALL = 20
# Searched in detail around a hint, in pixels of the small copy.
SURROUND = 16
# A hint that is this thick is no small text.
BLOT = 32
# The detector marks the core of a line, which grows by this × area / perimeter.
GROWTH = 1.6
LINE_HEIGHT, WIDEST_LINE = 48, 3200
# A line is kept if the mean probability of its characters reaches this.
LEGIBLE = 0.6
# One that reaches this is not read again in detail, unless the detail adds to its box.
SURE, KNOWN = 0.98, 0.85
SMALLEST_LINE = 6
MOST_LINES = 500
# A box with this share inside another outlines the same text.
SAME_PLACE = 0.6


@dataclass(frozen=True, slots=True)
class Box:
    """An upright rectangle in pixels."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def of(self, picture: NDArray[Any], scale: float = 1) -> NDArray[Any]:
        """This part of a picture, or of a copy of it at another scale."""
        rows = slice(int(self.top * scale), math.ceil(self.bottom * scale))
        return picture[rows, int(self.left * scale) : math.ceil(self.right * scale)]

    def within(self, other: "Box") -> float:
        """The share of this box that lies in the other."""
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(0, width) * max(0, height) / max(1, self.width * self.height)


@dataclass(frozen=True, slots=True)
class Line:
    """A line of text, where it stands, and the mean probability of its characters.

    An illegible line has no text.
    """

    text: str
    box: Box
    confidence: float
    variants: tuple[str, ...] = ()
    """Other readings of it."""


class TextReader:
    """Reads pictures on the calling thread, so that several threads can share one reader."""

    def __init__(self, gpu: bool = False) -> None:
        self._detector, self._recogniser = _session(DETECTOR, gpu), _session(RECOGNISER, gpu)
        listed = self._recogniser.get_modelmeta().custom_metadata_map["character"]
        self._alphabet = ["", *listed.removesuffix("\n").split("\n"), " "]

    def read_photo(self, picture: Picture) -> list[Line]:
        """The lines of a photo. Small text seldom comes alone, so it earns a search of all."""
        coarse = _scale(picture, *COARSE_PIXELS, share=1 / 9)
        lines = self._read(picture, [], coarse, _scale(picture, *PHOTO_PIXELS))
        small = any(len(line.text) > 3 and line.box.height * coarse < TALL for line in lines)
        # A thumbnail has no more detail to give.
        if small and coarse < 1:
            whole = Box(0, 0, picture.shape[1], picture.shape[0])
            lines += self._search(picture, whole, _scale(picture, *WHOLE_PIXELS), _sure(lines))
        return _best_readings(lines)

    def read_frame(self, picture: Picture, known: Sequence[Box]) -> list[Line]:
        """The lines of a video's frame, except those in the boxes that are `known` already."""
        coarse = _scale(picture, *COARSE_PIXELS, share=1 / 9)
        return _best_readings(self._read(picture, known, coarse, _scale(picture, *FRAME_PIXELS)))

    def _read(
        self, picture: Picture, known: Sequence[Box], coarse: float, detail: float
    ) -> list[Line]:
        heat = self._detect(picture, coarse)
        for box in known:
            box.of(heat, coarse)[:] = 0
        tall = [corners / coarse for corners in _lines(heat) if min(_sides(corners)) >= TALL]
        lines = self._lines_at(tall, picture, known)
        known = [*known, *_sure(lines)]
        for hint in _hints(heat, [line.box for line in lines if len(line.text) > 1], coarse):
            lines += self._search(picture, _bounds(hint / coarse, picture), detail, known)
        return lines

    def _search(self, picture: Picture, area: Box, scale: float, known: list[Box]) -> list[Line]:
        origin = np.array([area.left, area.top], np.float32)
        found = _lines(self._detect(area.of(picture), scale))
        return self._lines_at([corners / scale + origin for corners in found], picture, known)

    def _lines_at(
        self, outlines: list[Floats], picture: Picture, known: Sequence[Box]
    ) -> list[Line]:
        lines = []
        for corners in outlines[:MOST_LINES]:
            box = _bounds(corners, picture)
            if box.height < SMALLEST_LINE or any(box.within(other) > KNOWN for other in known):
                continue
            text, confidence = self._recognise(_straightened(picture, corners))
            legible = confidence >= LEGIBLE and any(map(str.isalnum, text))
            lines.append(Line(text if legible else "", box, confidence))
        return lines

    def _detect(self, picture: Picture, scale: float) -> Floats:
        """For each pixel of the scaled picture, the probability that it is in a line's core."""
        height, width = (max(1, round(side * scale)) for side in picture.shape[:2])
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        scaled = cv2.resize(picture, (width, height), interpolation=method)
        padded = cv2.copyMakeBorder(
            scaled, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE
        )
        heat: Floats = _run(self._detector, padded)[0, :height, :width].copy()
        return heat

    def _recognise(self, strip: Picture) -> tuple[str, float]:
        # Without room after it, the last character is often lost.
        strip = cv2.copyMakeBorder(strip, 0, 0, 0, STRIDE, cv2.BORDER_CONSTANT, value=(127,) * 3)
        probabilities = _run(self._recogniser, strip)
        best = probabilities.argmax(axis=1)
        # A character that spans several steps is repeated, and 0 stands between characters.
        steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        text = "".join(self._alphabet[number] for number in best[steps]).strip()
        return text, float(probabilities[steps, best[steps]].mean()) if text else 0.0


def _scale(picture: Picture, least: int, most: int, share: float = 1) -> float:
    """The factor that leaves a share of the pixels, within limits."""
    pixels = picture.shape[0] * picture.shape[1]
    return min(math.sqrt(min(max(share * pixels, least), most) / pixels), LARGEST_ZOOM)


def _sure(lines: list[Line]) -> list[Box]:
    return [line.box for line in lines if line.confidence >= SURE and len(line.text) > 1]


def _best_readings(lines: list[Line]) -> list[Line]:
    """Where both searches found a line, the longer and surer reading, with the other as variant."""
    kept: list[Line] = []
    for line in sorted(lines, key=lambda line: -len(line.text) * line.confidence**4):
        same = (n for n, other in enumerate(kept) if line.box.within(other.box) > SAME_PLACE)
        if (at := next(same, None)) is None:
            kept.append(line)
        elif line.text not in ("", kept[at].text):
            kept[at] = replace(kept[at], variants=(*kept[at].variants, line.text))
    return kept


def _session(name: str, gpu: bool) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Every input has another size, so planning memory for one is wasted.
    options.enable_mem_pattern = False
    wanted = ["CUDAExecutionProvider"] * gpu + ["CPUExecutionProvider"]
    providers = [each for each in wanted if each in onnxruntime.get_available_providers()]
    model = (files("rapidocr") / "models" / name).read_bytes()
    return onnxruntime.InferenceSession(model, options, providers=providers)


def _run(session: onnxruntime.InferenceSession, picture: NDArray[Any]) -> Floats:
    """Both networks take blue, green and red from -1 to 1."""
    blob = cv2.dnn.blobFromImage(picture, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
    result: Floats = session.run(None, {"x": blob})[0][0]
    return result


def _lines(heat: Floats) -> Iterator[Floats]:
    """The corners of each line, clockwise from the top left."""
    mask = cv2.dilate((heat > TEXT_PIXEL).astype(np.uint8), np.ones((2, 2), np.uint8))
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, (width, height), angle = cv2.minAreaRect(contour)
        left, top, columns, rows = cv2.boundingRect(contour)
        core = Box(left, top, left + columns, top + rows)
        if min(width, height) < 3 or core.of(heat)[core.of(mask) > 0].mean() < TEXT_LINE:
            continue
        growth = GROWTH * width * height / (width + height)
        corners = cv2.boxPoints((centre, (width + growth, height + growth), angle))
        # The first corner is the one whose edge to the next points most to the right.
        edges = np.roll(corners, -1, axis=0) - corners
        yield np.roll(corners, -int((edges[:, 0] / np.hypot(*edges.T)).argmax()), axis=0)


def _hints(heat: Floats, legible: list[Box], scale: float) -> Iterator[Floats]:
    """Opposite corners of the separate rectangles that hold all hints with their surroundings."""
    reach = np.ones((2 * SURROUND + 1, 4 * SURROUND + 1), np.uint8)
    hints = (heat > HINT).astype(np.uint8)
    # Where there is no text, the detector often takes the subject for one huge character.
    blots = cv2.morphologyEx(hints, cv2.MORPH_OPEN, np.ones((BLOT, BLOT), np.uint8))
    _, regions = cv2.connectedComponents(hints)
    hints[np.isin(regions, np.unique(regions[blots > 0]))] = 0
    for box in legible:
        box.of(hints, scale)[:] = 1
    mask = cv2.dilate(hints, reach)
    areas: list[list[int]] = []
    while len(found := cv2.connectedComponentsWithStats(mask)[2][1:, :4].tolist()) != len(areas):
        areas = found
        for left, top, width, height in areas:
            mask[top : top + height, left : left + width] = 1
    for left, top, width, height in found:
        yield np.array([[left, top], [left + width, top + height]], np.float32)


def _sides(corners: Floats) -> tuple[float, float]:
    return math.dist(corners[0], corners[1]), math.dist(corners[1], corners[2])


def _bounds(points: Floats, picture: Picture) -> Box:
    limits = picture.shape[1], picture.shape[0]
    left, top = np.floor(points.min(axis=0)).clip(0, np.subtract(limits, 1)).astype(int).tolist()
    right, bottom = np.ceil(points.max(axis=0)).clip(1, limits).astype(int).tolist()
    return Box(left, top, right, bottom)


def _straightened(picture: Picture, corners: Floats) -> Picture:
    """A line as a level strip of the recogniser's height. An upright line is laid on its side."""
    width, height = _sides(corners)
    if height >= 1.5 * width:
        corners, width, height = np.roll(corners, -1, axis=0), height, width
    columns, rows = max(1, round(width)), max(1, round(height))
    level = np.array([[0, 0], [columns, 0], [columns, rows]], np.float32)
    turn = cv2.getAffineTransform(corners[:3].astype(np.float32), level)
    strip = cv2.warpAffine(
        picture, turn, (columns, rows), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    size = min(max(16, round(width / height * LINE_HEIGHT)), WIDEST_LINE), LINE_HEIGHT
    method = cv2.INTER_AREA if rows > LINE_HEIGHT else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(strip, size, interpolation=method), np.uint8)
