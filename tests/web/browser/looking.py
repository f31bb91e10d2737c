"""What the browser tests look at."""

import numpy as np

from tests.library.fakes import COLOURS

SHOWN_COLOUR = """video => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(video, 0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}"""
SETTLED = """() => {
    const video = [...document.querySelectorAll("video")].at(-1);
    return video?.paused && !video.seeking && video.readyState >= 2;
}"""
PLAYED = "() => [...document.querySelectorAll('video')].at(-1)?.played.length"


def card(page, id):
    return page.locator(f'.card[data-id="{id}"]')


def shown_ids(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.id)")


def colour_name(rgb):
    return min(COLOURS, key=lambda name: np.abs(np.subtract(COLOURS[name], rgb)).sum())


def still(page):
    """The colour and time of the topmost video, once it stands still."""
    page.wait_for_function(SETTLED)
    video = page.locator("video").last
    return colour_name(video.evaluate(SHOWN_COLOUR)), video.evaluate("video => video.currentTime")


def after_playing(page):
    """The same, once it has played."""
    page.wait_for_function(PLAYED)
    return still(page)
