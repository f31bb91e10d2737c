"""Drawn pictures of the kinds that videos have and photo collections lack."""
