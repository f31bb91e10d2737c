"""Handing what users said of a file on to the file that succeeds it."""

from cotag.library.store.database import Store
from cotag.library.store.settings import Revision


def hand_on(store: Store, former: str, fingerprint: str) -> None:
    """Tie the labels and list entries of one fingerprint to another."""
    move, both = "SET fingerprint = ? WHERE fingerprint = ?", (fingerprint, former)
    with store.writing():
        store.change(f"UPDATE collected {move}", both)
        if store.change_many(f"UPDATE labels {move}", [both]):
            store.bump(Revision.LABELS)
