"""`cotag info`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from cotag.cli import console


@click.command("info")
@console.library_option
@console.json_option
def command(library: Path | None, as_json: bool) -> None:
    """Show the library's contents, offline files and failures."""
    with console.open_library(library) as opened:
        info = opened.info()
    if as_json:
        print(json.dumps(asdict(info), default=str, indent=2))
        return
    lines = [
        f"Library   {info.folder}",
        f"Model     {info.model or 'none yet'}",
        f"Photos    {info.photos:,}",
        f"Videos    {info.videos:,}",
        f"Sound     {info.sounds:,}",
        f"Hours     {info.hours:,.2f}",
        f"Items     {info.items:,}",
        f"Concepts  {info.concepts:,}",
        f"Labels    {info.labels:,}",
    ]
    if info.activity:
        lines.append(f"Indexing  {info.activity.done:,} of {info.activity.total:,} files done")
    lines += [f"Offline   {count:,} in {place}" for place, count in info.offline.items()]
    lines += [f"Problem   {problem}" for problem in info.problems]
    lines += [f"Changed   {stranded}" for stranded in info.stranded]
    for line in lines:
        console.print_line(line)
