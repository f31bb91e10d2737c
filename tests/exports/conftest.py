from tests.exports.archive import fill, indexed, library, media

__all__ = ["fill", "indexed", "library", "media"]
