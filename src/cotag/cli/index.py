"""`cotag index`."""

from collections import Counter
from pathlib import Path

import click

from cotag.cli import console
from cotag.errors import CotagError

STOPPED = "Stopped. The files that were finished are kept; run again for the rest."


@click.command("index")
@click.argument(
    "paths",
    type=Path,
    nargs=-1,
    metavar="[PATH]...",
    help="Videos, photos and folders of them. Default: the folders indexed before.",
)
@console.library_option
@console.file_option("--lexicon", help="The concepts to tag, one a line.")
@console.file_option("--graph", help="A concept graph to diffuse scores over.")
@click.option(
    "--model", metavar="NAME|DIR", help="The detector. Default: the library's, or SigLIP 2."
)
@click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    help="Where the models run.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Send the files to this Dask scheduler.")
@click.option(
    "--skip", default="", metavar="NAMES", help="Extractors to leave out this time, as speech,text."
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="GLOB",
    help="Leave out matching files and folders, from now on. Repeatable; '' ends all exclusions.",
)
@click.option(
    "--speech-model",
    metavar="NAME|DIR",
    help="The Whisper that transcribes. Default: the library's, or openai/whisper-small.",
)
def command(
    paths: tuple[Path, ...],
    library: Path | None,
    lexicon: Path | None,
    graph: Path | None,
    model: str | None,
    device: str,
    scheduler: str | None,
    skip: str,
    speech_model: str | None,
    exclude: tuple[str, ...],
) -> None:
    """Add new and changed videos, photos and sound files to the library."""
    from cotag.library.library import Library

    # Checked first, so that a mistyped path makes no library.
    if paths and not any(path.exists() for path in paths):
        raise CotagError(f"{paths[0]} does not exist")
    try:
        with Library(library, create=bool(paths)) as opened, console.progress_bars() as progress:
            report = opened.index(
                paths or None,
                lexicon=lexicon,
                graph=graph,
                model=model,
                device=device,
                scheduler=scheduler,
                skip=skip.lower().replace(",", " ").split(),
                exclude=exclude or None,
                speech_model=speech_model,
                progress=progress,
            )
    except KeyboardInterrupt:
        console.say(STOPPED)
        raise
    if report.stopped:
        console.say(STOPPED)
        raise KeyboardInterrupt
    for problem in (*report.problems, *report.stranded):
        console.say(str(problem))
    if report.companions:
        console.say(f"Proxies, thumbnails and halves of pairs left out: {report.companions:,}")
    if skipped := Counter(report.unsupported).most_common():
        types = ", ".join(f"{count:,} {suffix or 'without suffix'}" for suffix, count in skipped)
        console.say(f"Skipped as unsupported: {types}")
    if report.provisional:
        console.say(
            f"Offline files embedded from their thumbnails: {report.provisional:,}. "
            "Run `cotag index` when they are back."
        )
    for extractor, reason in report.waiting.items():
        console.say(f"Waiting for the next `cotag index`: {extractor}, because {reason}")
    if paths and not report.usable:
        raise CotagError("found no video or photo that could be indexed")
    failed = sum(not problem.partial for problem in report.problems)
    print(
        f"{report.indexed:,} indexed ({report.items:,} items), {report.unchanged:,} unchanged, "
        f"{report.recognised:,} moved or copied, {failed:,} failed"
    )
