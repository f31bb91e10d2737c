"""Search and playback in each of the three browser engines."""

import pytest

from tests.library.fakes import painted
from tests.media import clips
from tests.web import engines
from tests.web.browser.looking import SHOWN_COLOUR, colour_name
from tests.web.serving import serving

SEARCH_PLAY_AND_SEEK = """async () => {
    const until = async (find) => {
        for (const end = Date.now() + 60_000; Date.now() < end; ) {
            const found = find();
            if (found) return found;
            await new Promise((go) => setTimeout(go, 50));
        }
        const { currentTime, paused, readyState, error } = document.querySelector("video") ?? {};
        throw new Error(`${[find, currentTime, paused, readyState, error?.message, location]}`);
    };
    const first = (selector) => until(() => document.querySelector(selector));
    await first(".card");
    const box = await first("[name=q]");
    box.value = "purple";
    box.form.requestSubmit();
    await until(() => document.querySelector("h1").textContent === "purple");
    const seen = {};
    for (const link of document.querySelectorAll(".card > a")) {
        link.click();
        const video = await first("dialog[open] video");
        const still = async (where) => {
            await until(() => where() && video.paused && !video.seeking && video.readyState >= 2);
            await new Promise((go) => setTimeout(go, 300));
            return [(SHOWN_COLOUR)(video), video.currentTime];
        };
        const atEnd = await still(() => video.currentTime > 3.5);
        const slider = await first("[aria-label=Position]");
        slider.value = 0.5;
        slider.dispatchEvent(new Event("change"));
        const afterSeek = await still(() => video.currentTime < 1);
        seen[link.parentElement.dataset.id] = [video.src.startsWith("blob:"), atEnd, afterSeek];
        document.querySelector("dialog").close();
        await until(() => !location.search.includes("item") && !document.querySelector("dialog"));
    }
    return seen;
}""".replace("SHOWN_COLOUR", SHOWN_COLOUR)


@pytest.mark.parametrize("engine", [engines.blink, engines.gecko, engines.webkit])
def test_a_hit_is_found_plays_to_its_end_and_seeks(library, tmp_path, engine):
    for seed, name in enumerate(("direct.mp4", "converted.mpg")):
        frames = [
            painted(colour, seed) for colour in ("cyan", "purple", "white") for _ in range(50)
        ]
        library.index([clips.write_video(tmp_path / name, frames, audio=True)])
    with serving(library) as link, engine() as run:
        seen = run(link, SEARCH_PLAY_AND_SEEK)
    assert {id: streamed for id, (streamed, *_) in seen.items()} == {
        "direct.mp4#2": False,
        "converted.mpg#2": True,
    }
    for _, *stills in seen.values():
        assert [(colour_name(rgb), time) for rgb, time in stills] == [
            ("purple", pytest.approx(3.93, abs=0.07)),
            ("cyan", pytest.approx(0.5, abs=0.05)),
        ]
