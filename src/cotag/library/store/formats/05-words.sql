-- What is said or written in a file, and what it is called. Times are NULL for the whole file.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    -- The prefix that searches it: said, text, name, keyword or place.
    source TEXT NOT NULL,
    start REAL,
    end REAL,
    -- The passage from which a phrase can run on into this one.
    follows INTEGER,
    extractor TEXT NOT NULL,
    language TEXT,
    text TEXT NOT NULL
);
CREATE INDEX passages_by_file ON passages (file, extractor);

-- A JSON list of [text, start, end] for the words of a spoken passage.
CREATE TABLE timed_words (
    passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    words TEXT NOT NULL
);

-- The full-text index, with a passage's id as its row. `terms.py` describes its content.
CREATE VIRTUAL TABLE full_text USING fts5 (terms, columnsize = 0, tokenize = "ascii tokenchars '_'");
CREATE TRIGGER drop_terms AFTER DELETE ON passages BEGIN
    DELETE FROM full_text WHERE rowid = old.id;
END;

-- Files with only sound are a third kind. Each is one item, which has no embedding.
ALTER TABLE files ADD COLUMN new_kind TEXT NOT NULL DEFAULT 'photo';
UPDATE files SET new_kind = kind;
ALTER TABLE files DROP COLUMN kind;
ALTER TABLE files RENAME COLUMN new_kind TO kind;
