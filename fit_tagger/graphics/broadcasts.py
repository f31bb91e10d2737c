"""Drawings of maps, advertisements and captions, and photos made to look like footage."""

import matplotlib as mpl
import numpy as np
from PIL import Image, ImageOps

from fit_tagger.graphics.canvas import (
    BOLD,
    BRIGHT,
    DARK,
    HEAVY,
    HEIGHT,
    LAST,
    LIGHT,
    MONO,
    PALE,
    POINTS,
    SERIF,
    SLANT,
    TOWNS,
    Canvas,
    Colour,
)


def land(c: Canvas, style: int) -> list[tuple[float, float]]:
    """Draw a coast, as relief, countries or one green; return well-spaced places inland."""
    y, x = np.mgrid[:HEIGHT, : c.width]
    height = c.terrain() + 1.5 - 9 * ((x / c.width - 0.5) ** 2 + (y / HEIGHT - 0.55) ** 2)
    dry = height > 0
    if style == 1:
        u, v = x + 16 * c.terrain(), y + 16 * c.terrain()
        seats = c.rng.random((14, 2)) * c.image.size
        region = np.argmin([np.hypot(u - a, v - b) for a, b in seats], axis=0)
        ground = mpl.colormaps["Set3"](region % 12)[..., :3] * 255
        ground[np.hypot(*np.gradient(region)) > 0] = 90
    else:
        ramp = mpl.colormaps["terrain"](0.3 + height / 9)[..., :3] * 215
        ground = ramp if style == 0 else np.array([88, 140, 66]) + 10 * height[..., None]
        ground = ground + 260 * np.gradient(height)[0][..., None]
    picture = np.where(dry[..., None], ground, (24, 66, 130) if style == 2 else (165, 205, 232))
    picture[np.hypot(*np.gradient(dry * 1.0)) > 0] = 225 if style == 2 else 70
    c.put(picture)
    places: list[tuple[float, float]] = []
    for a, b in c.rng.uniform((0.12, 0.25), (0.85, 0.85), (150, 2)):
        apart = all(np.hypot(a - p, b - q) > 0.21 for p, q in places)
        if apart and dry[int(b * HEIGHT), int(a * c.width)]:
            places.append((a, b))
    return places


def streets(c: Canvas) -> None:
    c.fill("#e9e5dc")
    for x, y in c.rng.integers(0, 15, (9, 2)) / 16:
        c.box((x, y, x + 0.125, y + 0.125), "#bfe0b0")
    for k in range(17):
        for part in range(4):
            if c.rng.random() < 0.85:
                c.line((k / 16, part / 4, k / 16, (part + 1) / 4), "white", 5)
                c.line((part / 4, k / 12, (part + 1) / 4, k / 12), "white", 5)
    x, phase = np.linspace(0, c.width, 80), c.rng.uniform(0, 6)
    river = 300 + 90 * np.sin(x / 130 + phase)
    c.pen.line(list(zip(x, river, strict=True)), "#9cc8ee", 34, "curve")
    for a, b in c.rng.random((2, 2)):
        c.line((0, a, 1, b), "#f8cd6a", 9)
        c.line((a, 0, b, 1), "#f8cd6a", 9)
    for k, name in enumerate(c.some(LAST, 8)):
        c.text(c.rng.uniform(0.1, 0.9), (k + 2) / 12, f"{name} Street", 15, "#555")
    c.text(0.5, 0.4, "▼", 40, "#d62828")


def atlas(c: Canvas, i: int) -> None:
    if i in (3, 6):
        streets(c)
        return
    for (x, y), town in zip(land(c, i % 3), c.some(TOWNS, 8), strict=False):
        c.disc(x, y, 5, "#c01818")
        c.text(x + 0.012, y, town, 20, "white" if i % 3 == 2 else "#111", anchor="lm")
    for k in range(1, 6 * (i % 2)):
        c.line((k / 6, 0, k / 6, 1), (0, 0, 0, 50), 1)
        c.line((0, k / 6, 1, k / 6), (0, 0, 0, 50), 1)
    c.line((0.04, 0.95, 0.18, 0.95), "#222", 4)
    c.text(0.11, 0.92, "100 km", 15, "#222")


def weather_sign(c: Canvas, x: float, y: float) -> None:
    kind = c.rng.integers(3)
    if kind < 2:
        c.text(x + 0.012 * kind, y - 0.025 * kind, "☀", 72, "#ffd21f")
    if kind == 2:
        c.text(x, y + 0.055, "/ / /", 20, "#8fd3ff", BOLD)
    if kind:
        for dx, dy, radius in ((-19, 6, 13), (-3, -4, 19), (17, 5, 14), (0, 7, 12)):
            c.disc(x + dx / c.width, y + dy / HEIGHT, radius, "#f2f2f2")


def weather(c: Canvas, i: int) -> None:
    warmth = int(c.rng.integers(4, 26))
    if i % 3 == 1:
        c.fill("#3f8fdc", c.pick(("#0b2545", "#12408a")))
        days = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")[: 5 if i == 1 else 7]
        for k, day in enumerate(days):
            x, half = 0.04 + 0.92 * (k + 0.5) / len(days), 0.43 / len(days)
            c.box((x - half, 0.22, x + half, 0.9), (0, 20, 70, 130), r=8)
            c.text(x, 0.29, day, 28, face=BOLD)
            weather_sign(c, x, 0.47)
            c.text(x, 0.68, f"{warmth + c.rng.integers(5)}°", 46, face=BOLD, room=1.6 * half)
            c.text(x, 0.81, f"{warmth - c.rng.integers(3, 8)}°", 28, "#a8d4ff")
    else:
        places = land(c, 2)
        if i in (2, 6):
            rain = c.terrain()
            radar = mpl.colormaps["turbo"](rain / 2.5)[..., :3] * 255
            c.put(np.where(rain[..., None] > 0.6, 0.7 * radar + 0.3 * c.array(), c.array()))
        for (x, y), town in zip(places, c.some(TOWNS, 8), strict=False):
            if i not in (2, 6):
                weather_sign(c, x - 0.02, y)
            c.text(x + 0.06, y, f"{warmth + c.rng.integers(5)}°", 30, face=BOLD, stroke=2)
            c.text(x + 0.03, y + 0.085, town, 17, stroke=1)
    c.box((0, 0.04, 0.6, 0.15), c.pick(("#0b2545", "#1d70b8", "#b01818")))
    heading = c.pick(("WEATHER", "FORECAST", "OUTLOOK", "THIS WEEK"))
    c.text(0.04, 0.095, heading, 36, face=BOLD, anchor="lm")


def emblem(c: Canvas, x: float, y: float, size: int, colour: Colour, kind: int) -> None:
    if kind % 3 == 0:
        for k, shade in enumerate((colour, *c.some(BRIGHT, 2))):
            u, v = x * c.width, y * HEIGHT
            box = (u - size, v - size, u + size, v + size)
            c.pen.arc(box, 120 * k, 120 * k + 108, shade, size * 2 // 5)
    else:
        c.pen.regular_polygon((x * c.width, y * HEIGHT, size), (6, 60)[kind % 3 - 1], 0, colour)
        c.text(x, y, c.pick("★✦◆▲"), size * 6 // 5)


def logo(c: Canvas, i: int) -> None:
    name = ("Norvia", "ALTEX", "channel 8", "Brightway", "MERIDIAN", "kumo")[i]
    c.fill(c.pick(DARK) if i % 2 else c.pick(PALE), "black" if i % 2 else None)
    ink, face = "white" if i % 2 else c.pick(DARK), c.pick((BOLD, SLANT, HEAVY, LIGHT))
    if i in (0, 3, 5):
        emblem(c, 0.27, 0.5, 75, c.pick(BRIGHT), i)
        c.text(0.4, 0.5, name, 90, ink, face, "lm", room=0.48)
    else:
        emblem(c, 0.5, 0.4, 115, c.pick(BRIGHT), i)
        c.text(0.5, 0.74, name, 60, ink, face)


def poster(c: Canvas, i: int) -> None:
    number, words, face = (
        (2623, "VISIT\nTHE LAKES", HEAVY),
        (0, "SUMMER\nFESTIVAL", BOLD),
        (4903, "THE LAST\nNIGHT", SERIF),
        (0, "VOTE\nON 4 MAY", SLANT),
        (7623, "TRAVEL\nBY RAIL", BOLD),
    )[i]
    c.fill(c.pick(("#b8b0a2", "#777", "#d8d8d8")), "#444")
    c.grain(6)
    half = 185 / c.width
    c.box((0.5 - half, 0.02, 0.5 + half, 0.98), c.pick(DARK if number else BRIGHT), "#eee")
    if number:
        c.photo(number, (0.51 - half, 0.29, 0.49 + half, 0.8))
    else:
        emblem(c, 0.5, 0.54, 120, c.pick(DARK), i + i // 2)
    c.text(0.5, 0.16, words, 52, "#ffe9a8", face, room=1.8 * half)
    c.text(0.5, 0.85, f"{c.pick(TOWNS).upper()} · FROM 4 MAY", 24, face=BOLD, room=1.8 * half)
    c.text(0.5, 0.93, "\n".join(c.prose(50, 2)), 11)


def advertisement(c: Canvas, i: int) -> None:
    number, words, price = (
        (8574, "HOT & FRESH\nto your door", "$7.99"),
        (2860, "Drive it\nhome today", "0% APR"),
        (2114, "Escape to\nthe sun", "£299"),
        (0, "BIG SALE\nends Sunday", "-50%"),
        (8471, "Fly for less\nthis spring", "€39"),
        (8944, "The new\nCity 125", "$1,999"),
    )[i]
    colour = c.pick(BRIGHT)
    c.fill(colour, c.pick(DARK))
    if number:
        c.photo(number, (0.44, 0, 1, 0.86) if i % 2 else (0, 0, 1, 0.86))
    x = 0.22 if number else 0.5
    c.text(x, 0.22, words, 76, face=SLANT, stroke=2 * (1 - i % 2), room=0.38 if number else 0.8)
    c.disc(x, 0.61, 92, "#ffd21f")
    c.text(x, 0.61, price, 56, "#c01818", BOLD, room=160 / c.width)
    c.box((0, 0.86, 1, 1), "white")
    emblem(c, 0.06, 0.93, 28, colour, i)
    c.text(0.55, 0.93, "Call now 0800 555 0142 · example.com", 30, "#222", BOLD, room=0.8)


def scoreboard(c: Canvas, i: int) -> None:
    teams = [town.upper() for town in c.some(TOWNS, 8)]
    if i < 3:
        c.photo((4201, 6216, 4172)[i])
        top = (0.06, 0.76, 0.78)[i]
        for k in range(2):
            y = top + 0.085 * k
            c.box((0.05, y, 0.45, y + 0.08), "#0b2545")
            c.box((0.33, y, 0.45, y + 0.08), "#f0f0f0")
            name = c.pick(LAST).upper() if i == 1 else teams[k]
            c.text(0.065, y + 0.04, name, 24, face=BOLD, anchor="lm", room=0.25)
            score = ("3", "1", "6  40", "4  15", "24", "21")[2 * i + k]
            c.text(0.39, y + 0.04, score, 27, "#111", BOLD)
    elif i == 3:
        c.fill("#1d70b8", "#06142a")
        c.text(0.5, 0.1, "FULL TIME RESULTS", 40, face=BOLD)
        for k in range(4):
            y = 0.3 + 0.17 * k
            c.box((0.06, y - 0.065, 0.94, y + 0.065), "#f0f0f0", r=6)
            c.text(0.25, y, teams[k], 28, "#111", BOLD)
            c.text(0.75, y, teams[k + 4], 28, "#111", BOLD)
            c.text(0.5, y, f"{c.rng.integers(5)} - {c.rng.integers(4)}", 38, "#b01818", BOLD)
    else:
        c.fill("#8fb4d8" if i == 4 else "#333")
        c.box((0.05, 0.08, 0.95, 0.92), c.pick(DARK), "white", 10)
        for x, y, label, value in (
            (0.5, 0.3, "TIME", f"{c.rng.integers(20):02}:{c.rng.integers(60):02}"),
            (0.22, 0.7, "HOME", str(c.rng.integers(10, 90))),
            (0.78, 0.7, "GUEST", str(c.rng.integers(10, 90))),
        ):
            c.box((x - 0.14, y - 0.1, x + 0.14, y + 0.12), "black", "#999")
            c.text(x, y - 0.15, label, 38, face=BOLD)
            c.text(x, y + 0.01, value, 100, c.pick(("#ff3b1f", "#ffb000")), MONO, room=0.26)
        c.text(0.5, 0.7, "PERIOD\n2", 34, "#ffb000", BOLD)


def news(c: Canvas, i: int) -> None:
    number, words = (
        (2055, "Mayor to stand down in May"),
        (2258, "Flights delayed by strike"),
        (5131, "Thousands attend ceremony"),
        (7396, "Rail fares to rise again"),
        (5313, "New bus routes announced"),
        (3008, "Inquiry hears evidence"),
        (7455, "Harbour plan approved"),
        (5139, "Champion out in first round"),
    )[i]
    c.photo(number)
    accent, left = c.pick(("#b80000", "#0b3d91")), 0.05 * (i % 2)
    c.box((left, 0.7, 0.36, 0.77), accent)
    label = c.pick(("BREAKING NEWS", "TOP STORY", c.person().upper()))
    c.text(left + 0.02, 0.735, label, 22, face=BOLD, anchor="lm", room=0.27)
    c.box((left, 0.77, 1 - left, 0.89), (245, 245, 245, 240) if i % 3 else accent)
    c.text(left + 0.02, 0.83, words, 36, "#111" if i % 3 else "white", BOLD, "lm", room=0.84)
    if i % 4 != 1:
        c.box((left, 0.89, 1 - left, 0.95), "#14141c")
        c.text(0.5, 0.92, "  •  ".join(c.some(POINTS, 3)), 18, room=0.86)
    c.box((0.85, 0.05, 0.96, 0.12), accent)
    c.text(0.905, 0.085, c.pick(("LIVE", "N24")), 24, face=BOLD)


def subtitles(c: Canvas, i: int) -> None:
    number, words = (
        (7733, "I told you it was too sweet."),
        (4624, "They stay up here all summer,\nuntil the first cold nights."),
        (4993, "- Where are you?\n- I'm almost there."),
        (2742, "On commence très tôt le matin."),
        (8422, "Nobody knew when\nwe would be coming back."),
        (5373, "Das habe ich selbst gemacht."),
        (597, "The herd has walked for days."),
    )[i]
    c.photo(number)
    if i % 3 == 0:
        c.box((0, 0, 1, 0.11), "black")
        c.box((0, 0.89, 1, 1), "black")
    if i in (1, 4):
        c.box((0.17, 0.77, 0.83, 0.94), (0, 0, 0, 200))
    ink = "#ffee44" if i in (2, 5) else "white"
    c.text(0.5, 0.85 if i % 3 else 0.82, words, 31, ink, stroke=2, room=0.63)


def split(c: Canvas, i: int) -> None:
    numbers = (
        (2055, 3008),
        (5811, 3804),
        (36, 5373, 2055, 5139),
        (1407, 8979),
        (2114, 3860, 5883),
        (6004, 5757, 4891, 1785),
    )[i]
    c.fill(c.pick(("black", "white", "#0b3d91")))
    rows = 2 if len(numbers) == 4 else 1
    across, margin = len(numbers) // rows, 0.18 if i == 0 else 0.006
    for k, number in enumerate(numbers):
        x, y = k % across / across, k // across / rows
        c.photo(number, (x + 0.004, y + margin, x + 1 / across - 0.004, y + 1 / rows - margin))


def blurred(c: Canvas, i: int) -> None:
    c.photo((1762, 110, 3860, 5253, 2755, 8568)[i])
    if i % 2:
        c.blur(7 + 2 * i)
    else:
        padded = np.pad(c.array(), ((0, 0), (35, 35), (0, 0)), "edge").cumsum(1)
        c.put((padded[:, 70:] - padded[:, :-70]) / 70)


def old_film(c: Canvas, i: int) -> None:
    c.photo((7623, 3160, 8432, 7524, 2833, 6819)[i])
    c.blur(1.4)
    faded = ImageOps.colorize(c.image.convert("L"), "#141210", ("#e4e4e4", "#ecd6ac")[i % 2])
    c.image = Image.blend(faded, c.image, 0.4 * (i == 5))
    for x in c.rng.random(6):
        c.line((x, 0, x + c.rng.normal(0, 0.004), 1), c.pick(("#ffffff90", "#00000090")), 1)
    for x, y in c.rng.random((45, 2)):
        c.disc(x, y, c.rng.uniform(0.6, 3), c.pick(("#ffffffb0", "#000000b0")))
    edge = np.asarray(Image.radial_gradient("L").resize(c.image.size)) / 255
    c.put(c.array() * (1 - 0.8 * edge**3)[..., None])
    c.grain(11)


def security(c: Canvas, i: int) -> None:
    c.photo((1053, 6517, 4761, 5073, 4289, 3148)[i])
    c.image = c.image.resize((240, 150)).resize(c.image.size)
    grey = ImageOps.colorize(c.image.convert("L"), "#101410", "#dcf0dc" if i == 2 else "#eee")
    c.image = Image.blend(grey, c.image, 0.5 * (i % 2))
    c.put(c.array() * (1 - 0.13 * (np.arange(HEIGHT) // 2 % 2))[:, None, None])
    c.grain(8)
    stamp = f"20{14 + i}-0{i + 2}-17 {c.rng.integers(24):02}:{c.rng.integers(60):02}:08"
    c.text(0.04, 0.07, stamp, 27, face=MONO, anchor="lm", stroke=2)
    c.text(0.96, 0.93, f"CAM {i + 1:02}", 27, face=MONO, anchor="rm", stroke=2)
    if i % 2:
        c.text(0.9, 0.07, "● REC", 24, "#ff3030", BOLD)
