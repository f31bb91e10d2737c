"""Indexing with the colour detector, and reading back what was stored."""

import os

import numpy as np

from cotag.extractors.decoders import DecoderError
from cotag.library import overview
from cotag.library.indexing.pipeline import index_files
from cotag.library.vocabulary import Vocabulary
from tests.library.fakes import COLOURS, ColourDetector


def index(store, *paths, **options):
    return index_files(store, paths, **{"model": ColourDetector()} | options)


def info(store):
    return overview.info(store, Vocabulary.of(store))


def run_here(decoders, function, receive, *args):
    """Stands in for `Decoders.run`, and starts no process."""
    try:
        return function(receive, *args)
    except (ValueError, OSError) as error:
        raise DecoderError(str(error)) from error


def query(store, sql, *parameters):
    with store.reading() as db:
        return db.execute(sql, parameters).fetchall()


def colours(store):
    """Each item's main colour by its id, in the order of rows."""
    rows = query(store, "SELECT id, vector FROM items JOIN embeddings USING (row) ORDER BY row")
    return {id: [*COLOURS][np.frombuffer(v, "<f2")[-len(COLOURS) :].argmax()] for id, v in rows}


def paths(store):
    return [os.fsdecode(path) for (path,) in query(store, "SELECT path FROM places ORDER BY path")]


def contents(store):
    """All that indexing stores, after checking that it is sound."""
    assert query(store, "PRAGMA integrity_check") == [("ok",)]
    assert query(store, "PRAGMA foreign_key_check") == []
    tables = ("files", "places", "failures", "items", "embeddings", "thumbnails", "staged")
    rows = {table: query(store, f"SELECT * FROM {table}") for table in tables}
    return rows | {"model": store.setting("model")}


def add_label(store, id):
    with store.writing() as db:
        db.execute("INSERT INTO batches (source, made) VALUES ('test', '')")
        db.execute(
            "INSERT INTO labels (concept, fingerprint, start, end, value, batch)"
            " SELECT 'good', fingerprint, start, end, 1, last_insert_rowid()"
            " FROM items JOIN files ON file = number WHERE items.id = ?",
            (id,),
        )


def labelled(store):
    """The ids of the items that a label applies to."""
    sql = (
        "SELECT items.id FROM labels JOIN files USING (fingerprint)"
        " JOIN items ON file = number AND items.start IS labels.start"
    )
    return [id for (id,) in query(store, sql)]
