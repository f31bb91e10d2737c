"""`cotag concept`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from cotag.cli import console
from cotag.cli.label import print_report

ANSWERS = {"yes": True, "no": False, "withdraw": None}


@click.group("concept")
def command() -> None:
    """See and correct a concept's labels; rename, merge and delete taught concepts."""


@command.command()
@click.argument("name", required=False)
@console.library_option
@console.json_option
def show(name: str | None, library: Path | None, as_json: bool) -> None:
    """Show all concepts with their counts, or the yeses and noes of a concept or a search."""
    with console.open_library(library) as opened:
        summaries = opened.concepts() if name is None else []
        hits = [] if name is None else opened.labelled(name)
    if as_json:
        fields = ("id", "path", "start", "end", "label")
        listed = [{field: getattr(hit, field) for field in fields} for hit in hits]
        print(json.dumps(listed or list(map(asdict, summaries)), indent=2, default=str))
    elif name is None:
        print(f"{'tagged':>8}{'yes':>7}{'no':>7}  concept")
        for each in summaries:
            counts = f"{each.tagged:>8,}{each.yes:>7,}{each.no:>7,}"
            category = f"  ({each.category})" if each.category else ""
            console.print_line(f"{counts}  {each.name}{category}")
    else:
        for hit in hits:
            console.print_line(f"{'yes' if hit.label else 'no':<3}  {console.located(hit)}")
        if not hits:
            console.say(f'No item is judged for "{name}".')


@command.command()
@click.argument("name")
@click.argument("id")
@click.argument("answer", type=click.Choice(list(ANSWERS)))
@console.library_option
def judge(name: str, id: str, answer: str, library: Path | None) -> None:
    """Say whether a hit shows a concept, or answers a search. This makes no new concept."""
    with console.open_library(library) as opened:
        print_report(opened.judge(id, name, ANSWERS[answer]))


@command.command()
@click.argument("name")
@click.argument("new")
@console.library_option
def rename(name: str, new: str, library: Path | None) -> None:
    """Give a taught concept another name."""
    with console.open_library(library) as opened:
        report = opened.rename_concept(name, new)
    console.print_line(f"Finished {report.source} (batch {report.batch})")


@command.command()
@click.argument("name")
@click.argument("into")
@console.library_option
def merge(name: str, into: str, library: Path | None) -> None:
    """Give a taught concept's labels to another concept, and delete it."""
    with console.open_library(library) as opened:
        report = opened.merge_concept(name, into)
    moved = f"{report.yes:,} yes and {report.no:,} no"
    console.print_line(f"Finished {report.source}, with {moved} (batch {report.batch})")


@command.command()
@click.argument("name")
@console.library_option
def delete(name: str, library: Path | None) -> None:
    """Delete a taught concept with its labels, or the corrections of a search."""
    with console.open_library(library) as opened:
        report = opened.delete_concept(name)
    console.print_line(
        f"Finished {report.source}; `cotag label --undo` brings it back (batch {report.batch})"
    )
