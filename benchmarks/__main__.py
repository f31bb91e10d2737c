"""Run the named benchmarks, or all of them, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

from benchmarks.timing import machine

names = sys.argv[1:] or [
    path.stem.removeprefix("bench_") for path in sorted(Path(__file__).parent.glob("bench_*.py"))
]
print(machine(), flush=True)
codes = [subprocess.call([sys.executable, "-m", f"benchmarks.bench_{name}"]) for name in names]
sys.exit(any(codes))
