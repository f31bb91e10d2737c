"""Opening a model by its name or folder. No heavy library loads until one is opened."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from cotag.detectors.protocol import Detector
from cotag.training.trained_model import TrainedModel, is_trained_model

Opener = Callable[[str], Detector]
ENTRY_POINTS = "cotag.models"

_registered: dict[str | None, Opener] = {}


def register_model(name: str | None, opener: Opener) -> ExitStack:
    """Make a model of your own known by a name, for `Library.index` and for searching later.

    An installed package can do the same for the commands, and for a cluster's workers, with an
    entry point of that name in the group `cotag.models`.

    Parameters
    ----------
    name : str or None
        The model's own `name`, which a library records. None replaces the default model.
    opener : callable
        Takes a device ("auto", "cpu" or "cuda"), and returns an `Embedder` or a `Scorer`.

    Returns
    -------
    A context manager. Leaving its block, or closing it, takes the registration back.

    Examples
    --------
    >>> with register_model("mine", lambda device: f"my model on {device}"):
    ...     open_detector("mine", "cpu")
    'my model on cpu'
    """
    undo = ExitStack()
    if name in _registered:
        undo.callback(_registered.update, {name: _registered[name]})
    undo.callback(_registered.pop, name, None)
    _registered[name] = opener
    return undo


def open_detector(model: str | Path | None = None, device: str = "auto") -> Detector:
    """Open a registered model, a trained model's folder, or a zero-shot model's folder or name."""
    if not isinstance(model, Path) and (opener := _registered.get(model) or _installed(model)):
        return opener(device)
    if model is not None and is_trained_model(model):
        return TrainedModel(model)

    from cotag.detectors.zero_shot import open_zero_shot

    return open_zero_shot(model, device)


def _installed(name: str | None) -> Opener | None:
    # Listing entry points is slow, and a name with a slash is a folder's or the hub's.
    if name is None or "/" in name:
        return None
    from importlib.metadata import entry_points

    return next((point.load() for point in entry_points(group=ENTRY_POINTS, name=name)), None)
