"""Write docs/reference/commands.md from the commands' help; `make docs` runs this."""

import inspect
import re
from pathlib import Path

import click

from cotag.cli.app import COMMANDS, app

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "commands.md"
INTRODUCTION = """\
<!-- Written by `make docs` from the commands' help. Edit that, in src/cotag/cli/. -->

# Commands

This is what each command's `--help` says. Results go to standard output, and progress and messages to
standard error. A command exits with 0 on success, and otherwise names the cause.
"""


def command_reference() -> str:
    """The page, as Markdown."""
    root = click.Context(app, info_name="cotag", **app.context_settings)
    contexts = [click.Context(app.get_command(root, name), root, name) for name in COMMANDS]
    summaries = [
        f"| [`{name}`](#cotag-{name}) | {as_text(context.command.get_short_help_str(100))} |"
        for name, context in zip(COMMANDS, contexts, strict=True)
    ]
    overview = "\n".join(["| command | does |", "|---|---|", *summaries, ""])
    return "\n".join([INTRODUCTION, overview, *map(section, contexts)])


def section(context: click.Context) -> str:
    """One command's usage, description, arguments and options."""
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    lines = [f"## {context.command_path}", "", f"`{usage}`", "", as_text(command.help or ""), ""]
    lines += ["| parameter | meaning |", "|---|---|"]
    for parameter in command.params:
        if record := parameter.get_help_record(context):
            name, meaning = record[0].replace("|", r"\|"), as_text(record[1])
            lines.append(f"| `{name}` | {meaning} |")
    return "\n".join([*lines, ""])


def as_text(sentences: str) -> str:
    """Help with what Markdown would interpret escaped, and its flags and variables as code."""
    text = re.sub(r"[|*<]", r"\\\g<0>", inspect.cleandoc(sentences).replace("  [", " ["))
    return re.sub(r"`[^`]*`|(\$\w+|--\w[\w-]*)", lambda m: f"`{m[1]}`" if m[1] else m[0], text)


if __name__ == "__main__":
    PAGE.write_text(command_reference(), encoding="utf-8")
