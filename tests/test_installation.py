"""A wheel and a git URL, each installed outside the checkout, are whole and run."""

import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
OFFLINE = ["--no-index", "--no-build-isolation", "--quiet"]

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def needed(requirements):
    """The installed distributions that these requirements call for, directly or not."""
    found, waiting = {}, [(line, "") for line in requirements]
    while waiting:
        line, asked = waiting.pop()
        wanted = Requirement(line)
        if wanted.marker is None or wanted.marker.evaluate({"extra": asked}):
            for extra in {"", *wanted.extras}:
                if (wanted.name, extra) not in found:
                    found[wanted.name, extra] = package = distribution(wanted.name)
                    waiting += [(each, extra) for each in package.requires or []]
    return found.values()


def make_environment(folder):
    """A virtual environment of links to the declared dependencies, and so without the tests'."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    declared = PROJECT["project"]["dependencies"] + PROJECT["build-system"]["requires"]
    tops = {each.locate_file(file.parts[0]) for each in needed(declared) for file in each.files}
    for top in tops:
        if top.name != "..":
            (packages / top.name).symlink_to(top)
    return packages, Path(sysconfig.get_path("scripts", "venv", {"base": folder}))


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_an_installation_is_whole_and_runs_demo_and_serve(source, tmp_path):
    packages, scripts = make_environment(tmp_path / "environment")
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    outside = {"cwd": tmp_path, "env": clean | {"COTAG_TOKEN": "t" * 32, "BROWSER": "true"}}
    pip = [sys.executable, "-m", "pip"]
    if source == "wheel":
        run(*pip, "wheel", *OFFLINE, "--no-deps", ROOT, **outside)
        (package,) = tmp_path.glob("*.whl")
        listing = ["ls-files"]
    else:
        package = f"git+{ROOT.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=ROOT).strip()}"
        listing = ["ls-tree", "-r", "--name-only", "HEAD"]
    run(*pip, "--python", scripts / "python", "install", *OFFLINE, package, **outside)

    tracked = run("git", *listing, cwd=ROOT / "src").splitlines()
    assert "cotag/web/static/index.html" in tracked
    assert [name for name in tracked if not (packages / name).is_file()] == []

    demo = run(scripts / "cotag", "demo", "--library", "library", **outside)
    assert "Launch of DSCOVR" in demo

    command = [scripts / "cotag", "serve", "--library", "library", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **outside) as server:
        try:
            check_the_app(httpx.URL(server.stdout.readline().strip()), "t" * 32)
        finally:
            server.terminate()


def check_the_app(link, token):
    with httpx.Client(
        base_url=link.copy_with(query=None),
        headers={"Authorization": f"Bearer {token}"},
        timeout=120,
        trust_env=False,
    ) as client:
        linked = re.findall(r'"(/static/[^"#]+)', client.get("/").text)
        assert {client.get(path).status_code for path in linked} == {200}
        assert client.get("/api/search", params={"q": "a rocket launch"}).json()["hits"]
