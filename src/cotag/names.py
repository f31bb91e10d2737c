"""When two spellings name the same concept."""

import unicodedata


def concept_key(name: str) -> str:
    """The form in which names are compared: letter case, `_` and spacing make no difference.

    >>> concept_key(" Traffic_Light") == concept_key("traffic light")
    True
    """
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())
