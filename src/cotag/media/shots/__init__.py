"""From frames to shots, parts and keyframes."""
