"""Clocks, memory readings and tables for the benchmarks."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

DATA = Path(os.environ.get("COTAG_DATA", Path(__file__).parents[2] / "shared" / "data"))
CACHE = Path(tempfile.gettempdir()) / "cotag-bench"
COTAG = [sys.executable, "-m", "cotag"]


def machine():
    """The processor and its core count."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.split(": ")[1] for line in lines if line.startswith("model name")]
    vnni = " with VNNI" if any("vnni" in line for line in lines) else ""
    return f"{names[0] if names else platform.processor()}{vnni}, {os.cpu_count()} cores"


def best_of(call, repeats=3):
    """The shortest wall time of `call()` in seconds, and its last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def run(*command):
    """Run a command to its end and return its standard output."""
    return subprocess.run([*map(str, command)], check=True, capture_output=True, text=True).stdout


def time_and_memory(*command):
    """Wall seconds, and the peak resident bytes of a command and all its child processes."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak


def table(title, header, rows):
    """Print a Markdown table; floats get three significant digits."""
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        cells = [
            _three_digits(cell) if isinstance(cell, float | np.floating) else str(cell)
            for cell in row
        ]
        print("|", " | ".join(cells), "|", flush=True)


def _three_digits(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
