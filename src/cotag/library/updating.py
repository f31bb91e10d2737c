"""An `index` as readers see it: the choices it makes, and the scores that follow its items."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from cotag.library.store import Store
from cotag.library.view import View
from cotag.progress import Progress

REFIT_GROWTH = 1.5
"""During an `index`, context is learned again each time the library has grown by this factor."""


@dataclass
class Update:
    """`choices` are settings that wait until the run has something to show."""

    store: Store
    open_view: Callable[[], AbstractContextManager[View]]
    choices: dict[str, object]
    progress: Progress
    settled_items: int = 0

    def settle(self, growth: float = REFIT_GROWTH) -> None:
        """Make the choices, and derive scores if the library has grown enough since last time."""
        if self.choices:
            with self.store.writing():
                while self.choices:
                    self.store.set_setting(*self.choices.popitem())
                self.store.bump("lexicon")
        with self.open_view() as view:
            if len(view.catalogue) >= growth * self.settled_items:
                view.settle(self.progress)
                self.settled_items = len(view.catalogue)
