"""Drawings of blank frames, titles, charts, documents and screens."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from fit_tagger.graphics.canvas import (
    BOLD,
    BRIGHT,
    DARK,
    HEAVY,
    ITALIC,
    JOBS,
    LIGHT,
    MONO,
    PALE,
    POINTS,
    SANS,
    SERIF,
    SLANT,
    STEPS,
    TOPICS,
    TOWNS,
    TYPED,
    Box,
    Canvas,
)


def black(c: Canvas, i: int) -> None:
    shade = ("#000", "#101010", "#050505", "#0a0c12", "#161412", "#000", "#0c0c0c")[i]
    c.fill(shade, "#030303" if i > 1 else None)
    if i == 5:
        c.photo(4903)
        c.put(c.array() * 0.04)
    c.grain((0, 0, 6, 3, 10, 1, 2)[i])


def plain(c: Canvas, i: int) -> None:
    c.fill(("white", "#ecece6", "#0018d8", "#10b040", "#b01818", "#808080")[i])
    c.grain(3 * (i % 2))


def bars(c: Canvas, i: int) -> None:
    level = 255 if i % 3 == 1 else 191
    colours = [(level * (k >> 1 & 1), level * (k >> 2), level * (k & 1)) for k in range(7, -1, -1)]
    count = 8 if i % 2 else 7
    for k in range(count):
        c.box((k / count, 0, (k + 1) / count, 1), colours[k])
    if i % 2 == 0:
        for k in range(7):
            c.box((k / 7, 0.67, (k + 1) / 7, 0.75), "#131313" if k % 2 else colours[6 - k])
        for k, colour in enumerate(
            ("#00214c", "white", "#32006a", "#131313", "#090909", "#1d1d1d")
        ):
            c.box((k * 0.178, 0.75, 1, 1), colour)
    if i == 3:
        c.box((0, 0.68, 1, 1), "#bf0000")
    if i >= 4:
        c.box((0.25, 0.28, 0.75, 0.42), "black")
        c.text(0.5, 0.35, ("STUDIO 2  1kHz", "10:00:00:00")[i - 4], 38, face=MONO)
    if i in (2, 3):
        c.blur(2.5)
        c.grain(7)


def title(c: Canvas, i: int) -> None:
    words = ("THE LONG WINTER", "Chapter Two", "Three years later", "A QUESTION\nOF TIME",
             "“We must leave\nbefore morning!”", "EPISODE 4", "Northlight Pictures\npresents",
             "THE OPEN\nCOUNTRY", "Part One\nBeginnings")[i]  # fmt: skip
    c.fill(c.pick(DARK + BRIGHT) if i % 2 else "black", "black")
    if i == 8:
        c.fill("#f3efe6")
    if i == 7:
        c.photo(2623)
    face = (SERIF, ITALIC, LIGHT, BOLD, HEAVY, SLANT, SERIF, HEAVY, LIGHT)[i]
    ink = "#222" if i == 8 else c.pick(("white", "white", "#f0d078"))
    c.text(0.5, 0.48, words, 38 if i in (2, 6) else 72, ink, face, stroke=2 * (i == 7), room=0.75)
    if i == 4:
        for m in (0.05, 0.07):
            c.box((m, m, 1 - m, 1 - m), None, ink, 24)
        c.blur(1.2)
        c.grain(9)


def closing(c: Canvas, i: int) -> None:
    c.fill(c.pick(DARK) if i % 3 == 2 else "black")
    if i == 6:
        c.photo(2563)
        c.put(c.array() * 0.5)
    face, size = c.pick((SANS, SERIF, LIGHT, BOLD)), c.pick((19, 22, 26))
    for k, job in enumerate(c.some(JOBS, 13)):
        if i % 2:
            y = 0.03 + k * size / 300
            c.text(0.48, y, job, size, "#c8c8c8", face, "rm")
            c.text(0.52, y, c.person().upper(), size, "white", face, "lm")
        else:
            y = 0.06 + k * size / 110
            c.text(0.5, y, job, size - 3, "#e6cf7a" if i % 4 else "#bbb", face)
            c.text(0.5, y + size / 230, f"{c.person()}\n{c.person()}", size, "white", face)


def plot(c: Canvas, axes: Axes, kind: int) -> None:
    years, colours = np.arange(2012, 2024), c.some(BRIGHT, 5)
    if kind == 0:
        axes.bar_label(axes.bar(c.some(TOWNS, 5), c.rng.integers(15, 90, 5), color=colours[0]))
    elif kind == 1:
        for town, colour in zip(c.some(TOWNS, 3), colours, strict=False):
            axes.plot(years, 30 + c.rng.normal(2, 5, 12).cumsum(), "o-", c=colour, label=town)
        axes.legend()
        axes.grid(alpha=0.3)
    elif kind == 2:
        axes.pie(c.rng.uniform(1, 5, 5), labels=c.some(TOWNS, 5), colors=colours, autopct="%d%%")
    elif kind == 3:
        walk = 400 + c.rng.normal(0.2, 4, 250).cumsum()
        axes.plot(walk, color=colours[0])
        axes.fill_between(np.arange(250), walk, walk.min(), color=colours[0], alpha=0.3)
    elif kind == 4:
        axes.barh(c.some(TOWNS, 5), np.sort(c.rng.uniform(5, 45, 5)), color=colours)
    elif kind == 5:
        x = c.rng.normal(5, 2, 120)
        axes.scatter(x, x + c.rng.normal(0, 1.5, 120), color=colours[0], alpha=0.7)
        axes.set(xlabel="Predicted", ylabel="Measured")
    else:
        axes.stackplot(years, c.rng.uniform(0, 3, (4, 12)).cumsum(1), colors=colours)


def chart(c: Canvas, i: int, box: Box = (0, 0, 1, 1)) -> None:
    x0, y0, x1, y1 = c.pixels(box)
    paper, ink = (c.pick(DARK), "white") if i in (3, 4, 7) else ("white", "#222")
    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    with mpl.rc_context():
        mpl.rcdefaults()
        for key in inked:
            mpl.rcParams.update({key: ink})
        mpl.rc("font", size=(x1 - x0) / 62)
        figure = Figure(((x1 - x0) / 100, (y1 - y0) / 100), 100, facecolor=paper, layout="tight")
        axes = figure.add_subplot(facecolor=paper)
        axes.set_title(c.pick(TOPICS), weight="bold")
        plot(c, axes, i % 7)
        drawn = FigureCanvasAgg(figure)
        drawn.draw()
        c.image.paste(Image.fromarray(np.asarray(drawn.buffer_rgba())), (x0, y0))


def diagram(c: Canvas, i: int) -> None:
    ink = "white" if i in (2, 5) else "#222"
    c.fill(c.pick(DARK if i in (2, 5) else PALE))
    ring = [(0.5 + 0.3 * np.sin(a), 0.56 - 0.32 * np.cos(a)) for a in np.arange(6) * np.pi / 3]
    tree = [(0.5, 0.24), (0.27, 0.52), (0.73, 0.52), *((0.14 + 0.24 * k, 0.82) for k in range(4))]
    flow = [(x, 0.35) for x in (0.17, 0.5, 0.83)] + [(x, 0.75) for x in (0.83, 0.5, 0.17)]
    nodes, links = (
        (flow, [(k, k + 1) for k in range(5)] + [(4, 1)]),
        (tree, [((k - 1) // 2, k) for k in range(1, 7)]),
        (ring, [(k, (k + 1) % 6) for k in range(6)]),
        ([*ring, (0.5, 0.56)], [(6, k) for k in range(6)]),
    )[i % 4]
    for a, b in links:
        c.line((*nodes[a], *nodes[b]), ink, 3)
        x0, y0, x1, y1 = c.pixels((*nodes[a], *nodes[b]))
        turn = -90 - float(np.degrees(np.arctan2(y1 - y0, x1 - x0)))
        c.pen.regular_polygon(((x0 + x1) / 2, (y0 + y1) / 2, 11), 3, turn, ink)
    for (x, y), word in zip(nodes, c.some(STEPS, 9), strict=False):
        colour = "white" if i == 4 else c.pick(BRIGHT)
        if i % 4 > 1:
            c.disc(x, y, 52, colour)
        else:
            c.box((x - 0.1, y - 0.07, x + 0.1, y + 0.07), colour, ink, 3 * i)
        c.text(x, y, word, 21, ink if i == 4 else "white")
    c.text(0.5, 0.07, c.pick(("How it works", "The process", "System structure")), 30, ink, BOLD)


def document(c: Canvas, i: int) -> None:
    c.fill(c.pick(("#4a3524", "#333", "#1c2a3a")), "#111")
    left = 0.03 if i % 2 else 0.22
    c.box((left, 0.03, 1 - left, 1), c.pick(("white", "#f1e8d0", "#f4f4f0")))
    left += 0.05
    room, face = 1 - 2 * left, (SERIF, TYPED, SANS, SERIF, TYPED, SERIF)[i]
    heading = ("AGREEMENT", "MEMORANDUM", "APPLICATION FORM", "Summary of Findings", "NOTICE")
    c.text(0.5, 0.11, heading[i % 5], 28, "#111", HEAVY, room=room)
    for k, line in enumerate(c.prose(68, 13 if i % 2 else 22)):
        y = 0.2 + k * (0.06 if i % 2 else 0.031)
        if i == 2 and k > 5:
            if k % 2:
                c.box((left, y - 0.03, 1 - left, y + 0.03), None, "#555")
                c.text(left + 0.01, y, c.pick(("Name", "Date", "Address")), 12, "#222", face, "lm")
        elif k % 7 != 6:
            if i == 3 and k in (3, 4):
                c.box((left, y - 0.025, 1 - left, y + 0.025), "#ffee55")
            c.text(left, y, line, 23 if i % 2 else 13, "#222", face, "lm", room=room)
    if i % 2 == 0:
        c.text(0.62, 0.93, c.person(), 24, "#1a2a7a", ITALIC)
    c.image = c.image.rotate(c.rng.uniform(-4, 4), Image.Resampling.BICUBIC, fillcolor="#181410")
    c.grain(3)


def slide(c: Canvas, i: int) -> None:
    dark, accent, face = i in (1, 4), c.pick(BRIGHT + DARK), c.pick((SANS, LIGHT, SERIF))
    c.fill(c.pick(DARK) if dark else "white" if i % 3 == 2 else c.pick(PALE))
    ink = "white" if dark else "#222"
    c.box((0, 0, 1, 0.19) if i % 2 else (0.06, 0.19, 0.94, 0.198), accent)
    c.text(0.06, 0.1, c.pick(TOPICS), 42, "white" if i % 2 else ink, face, "lm")
    shared = i in (2, 3, 5)
    for k, point in enumerate(c.some(POINTS, c.pick((4, 5)))):
        c.disc(0.07, 0.31 + 0.125 * k, 5, ink)
        c.text(0.095, 0.31 + 0.125 * k, point, 20 if shared else 31, ink, face, "lm")
    if i == 3:
        c.photo(5088, (0.56, 0.28, 0.95, 0.85))
    elif shared:
        chart(c, i % 5, (0.52, 0.25, 0.98, 0.9))
    c.text(0.96, 0.96, f"{c.person()}  |  {i + 3}", 14, "#888", anchor="rm")


def screenshot(c: Canvas, i: int) -> None:
    kind, dark = i % 4, i % 4 == 1
    c.fill(c.pick(BRIGHT), c.pick(DARK))
    c.box((0, 0.95, 1, 1), "#20242c")
    for k in range(8):
        c.box((0.01 + k * 0.035, 0.958, 0.032 + k * 0.035, 0.992), c.pick(BRIGHT), r=4)
    c.text(0.96, 0.975, "14:32", 13)
    outer = c.image.copy()
    c.fill("#1e1e1e" if dark else "white")
    c.box((0, 0, 1, 0.11), "#3a3a3a" if dark else "#dee1e6")
    for k, colour in enumerate(("#ff5f57", "#febc2e", "#28c840")):
        c.disc(0.02 + 0.022 * k, 0.028, 6, colour)
    c.text(0.1, 0.028, "File   Edit   View   Tools   Window   Help", 14, "#777", anchor="lm")
    c.box((0.08, 0.058, 0.9, 0.1), "#555" if dark else "white", r=10)
    address = ("www.example.org/travel", "src/report.py", "=SUM(B2:B14)", "Search mail")[kind]
    c.text(0.1, 0.08, address, 13, "#999", anchor="lm")
    if kind == 0:
        c.box((0, 0.11, 1, 0.22), c.pick(BRIGHT))
        c.text(0.04, 0.165, "Home     News     Travel     About us     Contact", 20, anchor="lm")
        for k, number in enumerate(c.some((2114, 7455, 3860, 4624, 6004, 1785), 3)):
            x = 0.04 + 0.315 * k
            c.photo(number, (x, 0.27, x + 0.29, 0.55))
            c.text(x, 0.6, f"Visit {c.pick(TOWNS)}", 19, "#1a0dab", BOLD, "lm")
            c.text(x, 0.65, "\n".join(c.prose(30, 9)), 13, "#444", anchor="la")
    for row in range(21 if kind else 0):
        y = 0.135 + row * 0.042
        if kind == 1:
            a, b = (word.lower() for word in c.some(STEPS, 2))
            code = c.pick((f"def {a}(self, {b}):", f"    {a} = self.{b}.get({row}, None)",
                           f"    for {a} in {b}s:", f"        return {a}[{b}]"))  # fmt: skip
            c.text(0.02, y, f"{a}.py", 13, "#aaa", anchor="lm")
            ink = c.pick(("#9cdcfe", "#ce9178", "#dcdcaa", "#c586c0"))
            c.text(0.17, y, f"{row + 1:2}  {code}", 16, ink, MONO, "lm")
            continue
        c.line((0.16 * (kind == 3), y + 0.021, 1, y + 0.021), "#ccc", 1)
        if kind == 2:
            for k in range(10):
                c.line((k / 10, y - 0.021, k / 10, y + 0.021), "#ccc", 1)
                cell = f"{c.rng.uniform(0, 900):.1f}" if k else c.pick(TOWNS)
                c.text(k / 10 + 0.05, y, cell if row else "ABCDEFGHIJ"[k], 13, "#222")
        else:
            folder = ("Inbox", "Starred", "Sent", "Drafts", "Archive", "")[min(row, 5)]
            c.text(0.02, y, folder, 14, "#1d70b8", BOLD, "lm")
            c.text(0.18, y, c.person(), 13, "#111", BOLD, "lm")
            c.text(0.38, y, f"{c.pick(TOPICS)} - {c.pick(POINTS)}", 13, "#555", anchor="lm")
    x0, y0, x1, y1 = c.pixels((0.1, 0.07, 0.9, 0.88) if i > 3 else (0, 0, 1, 0.95))
    outer.paste(c.image.resize((x1 - x0, y1 - y0)), (x0, y0))
    c.image = outer
