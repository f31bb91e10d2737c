"""Names: when two spellings are the same concept, and how any name is safely written."""

import re
import unicodedata

# Controls, line separators, the stray bytes of names that are not UTF-8, and XML's two gaps.
UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")

HARMLESS = "\xa0\u202f\u3000\u200c\u200d"
"""Spaces and joiners that Python calls unprintable, as in macOS's screenshots and in Persian."""
SIGNATURE = "Written by cotag"
"""Near the start of a file, it marks one of cotag's own exports."""


def concept_key(name: str) -> str:
    """The form in which names are compared: letter case, `_` and spacing make no difference.

    >>> concept_key(" Traffic_Light") == concept_key("traffic light")
    True
    """
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())


def plain(name: object) -> str:
    r"""One line of valid text, so that a name can neither break a format nor add to it.

    >>> plain("a\nb.mp4")
    'a�b.mp4'
    """
    return UNWRITABLE.sub("\ufffd", str(name))


def as_utf8(name: str) -> str:
    r"""A file's name as a database or a table can hold it: stray bytes are spelled out.

    >>> print(as_utf8("caf\udce9 \ud83d.jpg"))
    caf\xe9 �.jpg
    """
    # Half an emoji, as a Windows name or a JSON text may hold, stands for no byte.
    name = re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", name)
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def printable(text: str, kept: str = HARMLESS) -> str:
    r"""Text that cannot steer a terminal: control characters and stray bytes become escapes.

    >>> print(printable("a\x1bb"))
    a\x1bb
    >>> printable("at 9.41\u202fAM.png") == "at 9.41\u202fAM.png"
    True
    """
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)
