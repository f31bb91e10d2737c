"""`cotag shots`: list the shots of a video."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cotag.cli.console import JsonOption, say


def command(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="A video file.")],
    as_json: JsonOption = False,
) -> None:
    """List the shots of a video: seconds and frames from 0, ends exclusive."""
    from cotag.media.shots import read_shots
    from cotag.media.video import open_video

    with open_video(video) as opened:
        shots = list(read_shots(opened))
    if opened.damage:
        say(f"{video}: {opened.damage}")
    if as_json:
        print(json.dumps([vars(shot) for shot in shots], default=float, indent=2))
        return
    print(f"{'start':>10} {'end':>10} {'start_frame':>12} {'end_frame':>10}")
    for shot in shots:
        times = f"{float(shot.start):10.3f} {float(shot.end):10.3f}"
        print(f"{times} {shot.start_frame:12} {shot.end_frame:10}")
