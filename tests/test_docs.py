"""The docs' examples run, their links lead somewhere, and they cover every command."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cotag.cli.app import app
from cotag.detectors.zero_shot.photos import bundled_photos
from cotag.library.demo import make_clip
from tools.command_reference import PAGE, command_reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
COMMANDS = {name: app.get_command(None, name) for name in app.list_commands(None)}


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def options(command):
    return {name for option in command.params for name in option.opts + option.secondary_opts}


def title(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, cli):
    """The folder `archive` of the examples, and its library, which is made only once."""
    folder = tmp_path_factory.mktemp("manual")
    (folder / "archive").mkdir()
    for photo in bundled_photos():
        shutil.copy(photo, folder / "archive")
    shutil.copy(make_clip(), folder / "archive" / "clip.mp4")
    cli("index", folder / "archive", "--library", folder / "library")
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python", "sh")], ids=title
)
def test_examples_run_in_order(page, indexed, tmp_path):
    (tmp_path / "archive").symlink_to(indexed / "archive")
    shutil.copy(make_clip(), tmp_path / "clip.mp4")
    shutil.copytree(indexed / "library", os.environ["COTAG_LIBRARY"])
    script = "\n".join(
        code
        if language == "python"
        else f"__import__('subprocess').run(['sh', '-ec', {code!r}], check=True)"
        for language, code in blocks(page, "python", "sh")
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "Nothing in the library" not in result.stderr


@pytest.mark.parametrize("page", PAGES, ids=title)
def test_commands_that_cannot_run_here_use_real_options(page):
    for _, code in blocks(page, "bash"):
        for line in re.findall(r"^cotag (.*)", code, re.MULTILINE):
            name, *words = shlex.split(line, comments=True)
            assert {word for word in words if word.startswith("-")} <= options(COMMANDS[name])


@pytest.mark.parametrize("page", PAGES, ids=title)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_page_of_commands_is_their_help():
    assert PAGE.read_text(encoding="utf-8") == command_reference(), "run `make docs`"
