"""Tells models apart by their weights, without reading gigabytes."""

import hashlib
from pathlib import Path

# In a model of the default's size, that is at least one sample from every weight matrix.
SAMPLES = 1024
SAMPLE_BYTES = 256


def fingerprint(folder: Path) -> str:
    """A hash of evenly spaced samples of a model folder's weight files."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")) or sorted(folder.glob("*.bin")):
        size = path.stat().st_size
        with path.open("rb", buffering=0) as file:
            for sample in range(SAMPLES):
                file.seek(sample * size // SAMPLES)
                digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()[:16]
