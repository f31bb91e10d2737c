-- Format 1. Paths are the file system's own bytes, because names need not be UTF-8.
-- Fractions are text, such as 30000/1001. Times are seconds from a file's first frame.

-- JSON values: model, epoch, lexicon, graph, activity, staged.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Counts that rise with every change, so that readers know when to look again.
CREATE TABLE revisions (name TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO revisions VALUES ('removals', 0), ('places', 0), ('labels', 0);

-- One row for each content, however many copies there are.
CREATE TABLE files (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint TEXT NOT NULL UNIQUE,
    sketch TEXT NOT NULL,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('photo', 'video')),
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    recorded TEXT,
    duration TEXT,
    rate TEXT,
    codec TEXT,
    timecode TEXT,
    reel TEXT,
    audio_channels INTEGER NOT NULL DEFAULT 0,
    audio_rate INTEGER NOT NULL DEFAULT 0,
    damage TEXT,
    -- The file was offline when the model changed, so its embeddings come from its thumbnails.
    provisional INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX files_by_sketch ON files (sketch);

-- `name` is the path under the indexed folder, as text: the id a copy would have had by itself.
CREATE TABLE places (
    path BLOB PRIMARY KEY,
    name TEXT NOT NULL,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    disk BLOB NOT NULL,
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX places_by_file ON places (file);

CREATE TABLE failures (path BLOB PRIMARY KEY, cause TEXT NOT NULL) WITHOUT ROWID;

-- A row is never changed or used twice, and a file's rows are consecutive and in order of
-- time: derived data is addressed by row and only ever appended to.
CREATE TABLE items (
    row INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    shot INTEGER,
    start REAL,
    end REAL,
    key_time REAL
);
CREATE INDEX items_by_file ON items (file);

-- Little-endian half precision.
CREATE TABLE embeddings (
    row INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    vector BLOB NOT NULL
);

-- The embeddings of a change of model in progress. They replace the others all at once.
CREATE TABLE staged (
    row INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    vector BLOB NOT NULL,
    provisional INTEGER NOT NULL
);

CREATE TABLE thumbnails (
    row INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

CREATE TABLE batches (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    made TEXT NOT NULL
);

-- Tied to content and time, not to items, so labels outlive files, shots, models and lexicons.
-- The latest batch wins; a NULL value withdraws an earlier judgement. `concept` is a name's key.
CREATE TABLE labels (
    concept TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    start REAL,
    end REAL,
    value INTEGER CHECK (value IN (0, 1)),
    batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE
);
CREATE INDEX labels_by_concept ON labels (concept, batch);
CREATE INDEX labels_by_fingerprint ON labels (fingerprint);
CREATE INDEX labels_by_batch ON labels (batch);

-- Concepts that the user taught, beyond the lexicon.
CREATE TABLE taught (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE
);

CREATE TABLE collected (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    list TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    start REAL,
    end REAL
);
