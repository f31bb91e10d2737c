"""The extractors that follow the pictures, and where the library keeps their evidence."""

from collections.abc import Collection
from typing import Any

from cotag.errors import CotagError
from cotag.library.indexing.extraction import Stage
from cotag.library.store.database import Store


def stages(store: Store, skip: Collection[str], device: str) -> list[Stage[Any]]:
    """Those that are not skipped, cheapest first."""
    known: list[Stage[Any]] = []
    names = [stage.extractor.name for stage in known]
    if unknown := sorted(set(skip) - set(names)):
        raise CotagError(f'"{unknown[0]}" is no extractor that can be skipped: {", ".join(names)}')
    return [stage for stage in known if stage.extractor.name not in skip]
