"""Tables as spreadsheets and their users make them, and as spreadsheets will open ours."""

import codecs
import csv
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import cotag
from cotag import CotagError
from cotag.detectors import read_lexicon
from cotag.tables import as_labels, as_scores, read_edges, read_labels, read_scores, spreadsheet
from cotag.tables.spreadsheet import guarded, guarded_cell, unguarded, unguarded_cell
from cotag.tables.stream import open_scores
from cotag.tables.writing import write_frame, write_frames

FAULTS = Path(__file__).parent / "faults"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_keywords_in_one_cell_are_a_label_each():
    labels = read_labels(FAULTS / "keywords-in-one-cell.csv")
    assert (labels.concepts, labels.values.tolist()) == (("giraffe", "zebra"), [[1, 1], [0, 1]])


def test_a_name_with_a_comma_stays_whole_if_the_scores_have_it():
    scores = pl.DataFrame({"id": ["a", "b"], "tench, Tinca": [0.9, 0.1], "cod": [0.1, 0.9]})
    labels = pl.DataFrame({"id": ["a", "b"], "concept": ["tench, Tinca", "cod; fish"]})
    assert cotag.evaluate(scores, labels)["ap"].to_list() == [1, 1]


def test_labels_without_a_concept_ask_for_it():
    with pytest.raises(CotagError, match='which concept is "label" about'):
        read_labels(FAULTS / "id-label.csv")


def test_letters_and_crosses_are_labels():
    table = pl.DataFrame({"id": list("abc"), "car": ["Y", "n", None], "sky": ["x", None, "X"]})
    assert_array_equal(as_labels(table).values, [[1, 1], [0, np.nan], [np.nan, 1]])
    with pytest.raises(CotagError, match='row 2: an x under "car" may mean yes or no'):
        as_labels(table.with_columns(car=pl.Series(["✓", "x", None])))


def test_excels_hint_is_no_concept():
    names = [concept.name for concept in read_lexicon(FAULTS / "lexicon-sep-line.csv")]
    assert names[:3] == ["lighthouse", "car ferry", "sea chart"]


def test_a_quoted_cell_may_hold_a_line_end(tmp_path):
    assert read_edges(FAULTS / "edges-newline.csv").weights.tolist() == [0.8, 0.25, -0.5]
    (path := tmp_path / "wrapped.csv").write_text('id,"traffic\nlight",sky\na,0.5,0.25\n')
    assert read_scores(path).values.tolist() == [[0.5, 0.25]]
    assert read_scores(path).concepts == ("traffic\nlight", "sky")


def test_a_column_of_frame_numbers_is_carried_through_and_named(tmp_path):
    refinement = cotag.prepare_refinement(FAULTS / "frame-column.csv", method="sd")
    refinement.write(tmp_path / "out.csv")
    written = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["frame"] for row in written] == ["1", "250", "900", "1400"]
    assert list(written[0]) == ["id", "frame", "car", "sky"]
    assert '"frame"' in refinement.summary()


@pytest.mark.parametrize(
    ("name", "values", "is_score"),
    [
        ("take", [1, 250, 900], False),
        ("start_time", [0.0, 4.2, 81.5], False),
        ("fold", [0, 1, 2], False),
        ("frame", [0.5, 0.1, 1.0], True),
        ("picture frame", [0.5, 2.1, 1.0], True),
        ("bus", [0, 1, 0], True),
        ("bus", [-9, 4, 30], True),
    ],
)
def test_other_numbers_are_told_from_scores(name, values, is_score, tmp_path):
    table = pl.DataFrame({"id": list("abc"), name: values, "car": [-2.5, 0.1, 3.5]})
    table.write_parquet(tmp_path / "table.parquet")
    assert (name in as_scores(table).concepts) == is_score
    assert open_scores(tmp_path / "table.parquet").outline.concepts == as_scores(table).concepts


def test_a_workbook_reads_as_its_text_would(tmp_path):
    assert read_scores(FAULTS / "scores.xlsx").concepts
    rows = [["Tape 4"], [], ["id", "car", "sky"], [7, True, "Y"], ["Åre, 1.jpg", 0]]
    labels = read_labels(workbook(tmp_path / "a.xlsx", notes=[["by eye"]], labels=rows))
    assert labels.ids.to_list() == ["7", "Åre, 1.jpg"]
    assert_array_equal(labels.values, [[1, 1], [0, np.nan]])
    with pytest.raises(CotagError, match='sheets "train", "test"'):
        read_labels(workbook(tmp_path / "b.xlsx", train=rows, test=rows))


def test_what_is_too_large_or_no_table_is_refused_unread(tmp_path, monkeypatch):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(8 * 2**30)
    with pytest.raises(CotagError, match="over 4 GB"):
        read_scores(path)
    with zipfile.ZipFile(path := tmp_path / "other.xlsx", "w") as archive:
        archive.writestr("content.xml", "<a/>")
    with pytest.raises(CotagError, match=r"not an \.xlsx workbook"):
        read_scores(path)
    monkeypatch.setattr(spreadsheet, "MAX_WORKBOOK_BYTES", 100)
    with pytest.raises(CotagError, match="too much for a workbook"):
        read_scores(FAULTS / "scores.xlsx")


def test_only_text_with_accents_gets_the_mark_that_excel_needs(tmp_path):
    plain, accented = (pl.DataFrame({"id": [id], "car": [0.5]}) for id in ("a", "Åre"))
    write_frames([plain, accented], path := tmp_path / "out.csv")
    assert path.read_bytes() == codecs.BOM_UTF8 + "id,car\na,0.5\nÅre,0.5\n".encode()
    write_frame(plain, path)
    assert path.read_bytes() == b"id,car\na,0.5\n"


@given(st.text(";=+-@'\"\t\n a", max_size=8))
def test_no_cell_is_a_formula_whatever_parts_the_cells(cell):
    frame = guarded(pl.DataFrame({"id": ["a"], "path": [cell]}))
    assert frame["path"][0] == guarded_cell(cell)
    assert unguarded_cell(guarded_cell(cell)) == unguarded(frame["path"])[0] == cell
    for separator in ",;\t":
        rows = csv.reader(frame.write_csv().splitlines(), delimiter=separator)
        assert not any(part.startswith(("=", "+", "@")) for row in rows for part in row)
