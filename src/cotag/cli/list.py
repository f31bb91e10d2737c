"""`cotag list`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cotag.cli import console
from cotag.errors import CotagError

if TYPE_CHECKING:
    from cotag.library.library import Library

POSITION = click.IntRange(1)


def seconds(text: str) -> float:
    """Seconds from `75.5` or `1:15.5`."""
    parts = reversed(text.split(":"))
    return float(sum(float(part) * 60**power for power, part in enumerate(parts)))


start_option = click.option(
    "--start", type=seconds, metavar="TIME", help="From this time of the video: 75.5 or 1:15.5."
)
end_option = click.option("--end", type=seconds, metavar="TIME", help="Up to this time.")


@click.group("list")
def command() -> None:
    """Collect shots and photos in lists, and put them in order."""


@command.command()
@click.argument("name", required=False)
@console.library_option
@console.json_option
def show(name: str | None, library: Path | None, as_json: bool) -> None:
    """Show all lists with their lengths, or the entries of one."""
    with console.open_library(library) as opened:
        sizes = opened.lists()
        if name is not None:
            _require(opened, name)
        entries = [] if name is None else opened.collected(name)
    if as_json:
        fields = ("entry", "id", "path", "start", "end")
        listed = [{field: getattr(entry, field) for field in fields} for entry in entries]
        print(json.dumps(sizes if name is None else listed, indent=2, default=str))
    elif name is None:
        for listed_name, size in sizes.items():
            console.print_line(f"{size:>5,}  {listed_name}")
        if not sizes:
            console.say("There are no lists yet; start one with `cotag list add NAME ID`.")
    else:
        for position, entry in enumerate(entries, 1):
            console.print_line(f"{position:>3}  {console.located(entry)}")
        if not entries:
            console.say(f'The list "{name}" is empty.')


@command.command()
@click.argument("name")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@console.library_option
@start_option
@end_option
@click.option("--query", metavar="QUERY", help="Add the hits of this search.")
@click.option("--top", type=POSITION, default=20, metavar="N", help="With --query: the most hits.")
def add(
    name: str,
    ids: tuple[str, ...],
    library: Path | None,
    start: float | None,
    end: float | None,
    query: str | None,
    top: int,
) -> None:
    """Add items or a search's hits to the end of a list, which is made if it is new."""
    if (start, end) != (None, None) and (len(ids) != 1 or query):
        raise CotagError("--start and --end go with one ID")
    with console.open_library(library) as opened:
        # An id that the library lacks stops the command before anything is added.
        for id in ids:
            opened.thumbnail(id)
        hits = opened.search(query, top=top) if query else []
        before = opened.lists().get(name, 0)
        for pick in [(id, start, end) for id in ids] + [(h.id, h.start, h.end) for h in hits]:
            opened.collect(name, *pick)
        opened.create_list(name)
        after = opened.lists()[name]
    console.print_line(f'Added {after - before:,} to "{name}", which has {after:,}')


@command.command()
@click.argument("name")
@click.argument("positions", type=POSITION, nargs=-1, required=True, metavar="POSITION...")
@console.library_option
def drop(name: str, positions: tuple[int, ...], library: Path | None) -> None:
    """Take entries off a list, by the numbers that `show` gives them."""
    with console.open_library(library) as opened:
        entries = set(_entries_at(opened, name, *positions))
        for entry in entries:
            opened.uncollect(name, entry=entry)
        left = opened.lists()[name]
    console.print_line(f'Dropped {len(entries):,} from "{name}", which has {left:,}')


@command.command()
@click.argument("name")
@click.argument("position", type=POSITION)
@click.argument("to", type=POSITION)
@console.library_option
def move(name: str, position: int, to: int, library: Path | None) -> None:
    """Move an entry to another position."""
    with console.open_library(library) as opened:
        (entry,) = _entries_at(opened, name, position)
        opened.move_entry(name, entry, to - 1)
        console.print_line(f"{to:>3}  {console.located(opened.collected(name)[to - 1])}")


@command.command()
@click.argument("name")
@click.argument("position", type=POSITION)
@console.library_option
@start_option
@end_option
def trim(
    name: str, position: int, library: Path | None, start: float | None, end: float | None
) -> None:
    """Move an entry's start, its end or both."""
    if (start, end) == (None, None):
        raise CotagError("give --start, --end or both")
    with console.open_library(library) as opened:
        (entry,) = _entries_at(opened, name, position)
        opened.trim_entry(name, entry, start, end)
        trimmed = opened.collected(name)[position - 1]
    console.print_line(f"{position:>3}  {console.located(trimmed)}")


@command.command()
@click.argument("name")
@click.argument("new")
@console.library_option
def rename(name: str, new: str, library: Path | None) -> None:
    """Give a list another name."""
    with console.open_library(library) as opened:
        opened.rename_list(name, new)
    console.print_line(f'Renamed "{name}" to "{new}"')


@command.command()
@click.argument("name")
@console.library_option
def delete(name: str, library: Path | None) -> None:
    """Delete a list with all its entries."""
    with console.open_library(library) as opened:
        _require(opened, name)
        opened.uncollect(name)
    console.print_line(f'Deleted "{name}"')


@command.command("import")
@click.argument("table", type=Path)
@console.library_option
def import_lists(table: Path, library: Path | None) -> None:
    """Restore the lists that `cotag export --format lists` wrote."""
    with console.open_library(library) as opened:
        report = opened.import_lists(table)
    if report.waiting:
        console.say(f"Entries that wait for their files to be indexed: {report.waiting:,}")
    console.print_line(f"Added {report.added:,} entries to {', '.join(report.lists)}")


def _require(library: "Library", name: str) -> None:
    if name not in library.lists():
        raise CotagError(f'the library has no list "{name}"')


def _entries_at(library: "Library", name: str, *positions: int) -> list[int]:
    _require(library, name)
    entries = library.collected(name)
    if max(positions) > len(entries):
        raise CotagError(f'the list "{name}" has only {len(entries):,} entries')
    return [entries[position - 1].entry for position in positions]
