"""The `cotag` command: its subcommands, and errors turned into short messages."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from cotag.errors import CotagError
from cotag.interrupts import keeping_interrupts

COMMANDS = (
    "demo", "index", "search", "label", "concept", "list", "export", "info", "remove", "relink",
    "serve", "shots", "refine", "eval", "graph", "train", "detect", "study",
)  # fmt: skip
INTERRUPTED = 130


class Commands(click.Group):
    """Loads only the command that is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        return import_module(f"cotag.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with keeping_interrupts():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


app = Commands(
    "cotag",
    help="Tag and search video and photo archives, and refine anyone's scores with context.",
    context_settings={"show_default": True, "max_content_width": 100},
)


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
