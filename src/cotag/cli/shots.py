"""`cotag shots`: list the shots of a video."""

import json
from pathlib import Path

import click

from cotag.cli.console import json_option, say


@click.command("shots")
@click.argument("video", type=Path, help="A video file.")
@json_option
def command(video: Path, as_json: bool) -> None:
    """List the shots of a video. Seconds and frames count from 0; ends are exclusive."""
    from cotag.media.decoding.video import open_video
    from cotag.media.shots.boundaries import read_shots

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
