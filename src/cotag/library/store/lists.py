"""The table `collected`."""

from collections.abc import Iterable

from cotag.library.store.database import Store
from cotag.library.store.labels import Stretch


def sizes(store: Store) -> dict[str, int]:
    """The number of entries of each list, less those whose file has left the library."""
    return dict(
        store.select(
            "SELECT list, count(*) FROM collected JOIN files USING (fingerprint)"
            " GROUP BY list ORDER BY min(position)"
        )
    )


def entries(store: Store, name: str) -> list[tuple[int, int, float | None, float | None]]:
    """The position, file number, start and end of a list's entries."""
    return store.select(
        "SELECT position, number, start, end FROM collected JOIN files USING (fingerprint)"
        " WHERE list = ? ORDER BY position",
        (name,),
    )


def video_length(store: Store, fingerprint: str) -> float:
    """Where the last item of a video ends."""
    query = "SELECT max(end) FROM items JOIN files ON number = file WHERE fingerprint = ?"
    return float(store.column(query, (fingerprint,))[0])


def append(store: Store, name: str, stretch: Stretch) -> None:
    """Put a stretch at the end of a list, unless it is there."""
    store.change(
        "INSERT INTO collected (list, fingerprint, start, end) SELECT ?, ?, ?, ?"
        " EXCEPT SELECT list, fingerprint, start, end FROM collected WHERE list = ?",
        (name, *stretch, name),
    )


def drop_entries(store: Store, positions: Iterable[int]) -> None:
    """Take entries off their lists."""
    store.change_many("DELETE FROM collected WHERE position = ?", [(at,) for at in positions])


def drop_list(store: Store, name: str) -> None:
    """Delete a list."""
    store.change("DELETE FROM collected WHERE list = ?", (name,))
