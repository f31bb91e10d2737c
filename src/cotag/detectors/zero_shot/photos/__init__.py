"""A few free photos, for the int8 statistics and the demo. CREDITS.md names their makers."""

from pathlib import Path


def bundled_photos() -> list[Path]:
    """The photos, in order of name."""
    return sorted(Path(__file__).parent.glob("*.jpg"))
