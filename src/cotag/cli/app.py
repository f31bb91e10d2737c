"""The `cotag` command: its subcommands, and errors turned into short messages."""

import gc
import importlib
import io
import sys

import typer

from cotag.errors import CotagError

COMMANDS = (
    "demo", "index", "search", "label", "export", "info", "remove", "relink", "serve", "shots",
    "refine", "eval", "graph", "train", "detect", "study",
)  # fmt: skip

# Plain help, because loading Rich would double the time it takes.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def cotag() -> None:
    """Tag and search video and photo archives, and refine anyone's scores with context."""


for name in COMMANDS:
    app.command(name)(importlib.import_module(f"cotag.cli.{name}").command)


def main() -> None:
    """Run the command line."""
    # Collecting garbage while large libraries load, and at exit, is a tenth of a short command.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A closed pipe then shows while the command runs, and no file name stops the output.
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    try:
        app()
    except CotagError as error:
        sys.exit(f"cotag: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"cotag: {place}{error.strerror or error}")
    finally:
        gc.freeze()
