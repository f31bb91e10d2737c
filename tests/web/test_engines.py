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
    document.querySelector(".card[data-id^=NAME] > a").click();
    const video = await first("dialog[open] video");
    // A busy browser reports a seek as done before it has painted the frame.
    const still = (isThere) => until(() => {
        if (!video.paused || video.seeking || video.readyState < 2) return;
        const rgb = (SHOWN_COLOUR)(video);
        return isThere(video.currentTime, rgb) && [rgb, video.currentTime];
    });
    const atEnd = await still((time, [, green]) => time > 3.5 && green < 128);
    const slider = await first("[aria-label=Position]");
    slider.value = 0.5;
    slider.dispatchEvent(new Event("change"));
    return [video.src.startsWith("blob:"), atEnd, await still((time, [red]) => red < 128)];
}""".replace("SHOWN_COLOUR", SHOWN_COLOUR)


@pytest.mark.parametrize("engine", [engines.blink, engines.gecko, engines.webkit])
def test_a_hit_is_found_plays_to_its_end_and_seeks(library, tmp_path, engine):
    files = [tmp_path / "direct.mp4", tmp_path / "converted.mpg"]
    for seed, path in enumerate(files):
        stills = [painted(colour, seed) for colour in ("cyan", "purple", "white")]
        clips.write_video(path, [still for still in stills for _ in range(50)], audio=True)
    library.index(files)
    with serving(library) as link, engine() as run:
        for path in files:
            streamed, *seen = run(link, SEARCH_PLAY_AND_SEEK.replace("NAME", path.stem))
            assert streamed == (path.stem == "converted")
            assert [(colour_name(rgb), time) for rgb, time in seen] == [
                ("purple", pytest.approx(3.93, abs=0.07)),
                ("cyan", pytest.approx(0.5, abs=0.05)),
            ]
