"""An output replaces only a file of its own kind, and is appended to a stream."""

import sqlite3
import subprocess
import sys

import pytest
from PIL import Image

import cotag
from cotag.refining.graph_drawing import write_drawing

SCORES = "id,car,sky\na,0.5,0.25\nb,0.75,0.5\n"


@pytest.fixture
def refinement(tmp_path):
    (tmp_path / "scores.csv").write_text(SCORES)
    return cotag.prepare_refinement(tmp_path / "scores.csv")


@pytest.mark.parametrize("name", ["a.CR2", "a.xmp", "a.csv", "a.txt", "a", "a.parquet", "a.npy"])
def test_files_of_other_kinds_are_kept(refinement, tmp_path, name):
    database = sqlite3.connect(tmp_path / "library.db")
    database.execute("CREATE TABLE labels (concept)")
    database.close()
    for content in (b"II*\0\x10\0", b"<x:xmpmeta/>", (tmp_path / "library.db").read_bytes()):
        (tmp_path / name).write_bytes(content)
        for write in (refinement.write, refinement.save):
            with pytest.raises(cotag.CotagError, match=name):
                write(tmp_path / name)
        assert (tmp_path / name).read_bytes() == content


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".txt", "", ".parquet", ".npy", ".refiner"])
def test_an_earlier_output_is_replaced_and_keeps_its_permissions(refinement, tmp_path, suffix):
    write, path = (
        refinement.save if suffix == ".refiner" else refinement.write,
        tmp_path / f"a{suffix}",
    )
    write(path)
    path.chmod(0o600)
    before = path.stat()
    write(path)
    assert path.stat().st_ino != before.st_ino and path.stat().st_mode == before.st_mode


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_a_drawing_replaces_a_drawing_but_no_photo(tmp_path, suffix):
    graph, path = cotag.concept_graph(edges=[("car", "road", 1)]), tmp_path / f"a{suffix}"
    write_drawing(graph, path)
    write_drawing(graph, path)
    Image.new("RGB", (8, 8)).save(path, "PDF" if suffix == ".pdf" else "PNG")
    with pytest.raises(cotag.CotagError, match="is not a drawn graph"):
        write_drawing(graph, path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdout")
def test_standard_output_that_appends_to_a_file_keeps_it(refinement, tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    command = [
        sys.executable,
        "-m",
        "cotag",
        "refine",
        tmp_path / "scores.csv",
        "-o",
        "/dev/stdout",
    ]
    with log.open("a") as file:
        subprocess.run(command, stdout=file, check=True)
        refinement.write(f"/dev/fd/{file.fileno()}")
    assert log.read_text() == "earlier\n" + 2 * SCORES
