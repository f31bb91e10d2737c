"""Write docs/reference/commands.md from the commands' help; `make docs` runs this."""

import inspect
import re
from pathlib import Path

import click

from cotag.cli.app import app

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "commands.md"
INTRODUCTION = """\
<!-- Written by `make docs` from the commands' help. Edit that, in src/cotag/cli/. -->

# Commands

This is what each command's `--help` says. Results go to standard output, and progress and
messages to standard error. A command exits with 0 on success, and otherwise names the cause.
"""


def command_reference() -> str:
    """The page, as Markdown."""
    commands = subcommands(click.Context(app, info_name="cotag", **app.context_settings))
    lines = [INTRODUCTION, "| command | does |", "|---|---|"]
    for each in commands:
        summary = as_text(each.command.get_short_help_str(100))
        lines.append(f"| [`{each.info_name}`](#cotag-{each.info_name}) | {summary} |")
    return "\n".join([*lines, "", *map(section, commands)])


def subcommands(context: click.Context) -> list[click.Context]:
    """The commands of a group, and none for any other command."""
    group = context.command
    if not isinstance(group, click.Group):
        return []
    names = group.list_commands(context)
    return [click.Context(group.get_command(context, name), context, name) for name in names]


def section(context: click.Context) -> str:
    """One command's usage, description, arguments and options."""
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    heading = "#" * len(context.command_path.split())
    lines = [f"{heading} {context.command_path}", "", f"`{usage}`", "", as_text(command.help), ""]
    if parts := subcommands(context):
        return "\n".join([*lines, *map(section, parts)])
    lines += ["| parameter | meaning |", "|---|---|"]
    for parameter in command.params:
        record = parameter.get_help_record(context)
        if record and record[1]:
            name, meaning = record[0].replace("|", r"\|"), as_text(record[1])
            lines.append(f"| `{name}` | {meaning} |")
    return "\n".join([*lines, ""])


def as_text(sentences: str) -> str:
    """Help with what Markdown would interpret escaped, and its flags and variables as code."""
    text = re.sub(r"[|*<]", r"\\\g<0>", inspect.cleandoc(sentences).replace("  [", " ["))
    return re.sub(r"`[^`]*`|(\$\w+|--\w[\w-]*)", lambda m: f"`{m[1]}`" if m[1] else m[0], text)


if __name__ == "__main__":
    PAGE.write_text(command_reference(), encoding="utf-8")
