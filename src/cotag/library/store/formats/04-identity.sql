-- Each copy of a file has an id of its own. One of them has the file's.
ALTER TABLE places ADD COLUMN id TEXT NOT NULL DEFAULT '';
UPDATE places SET id = main.id FROM (
    SELECT path, files.id,
        row_number() OVER (PARTITION BY file ORDER BY name != files.id, path) AS turn
    FROM places JOIN files ON number = file
) AS main WHERE main.path = places.path AND turn = 1;
UPDATE places SET id = iif(turn = 1, name, 'copy-' || turn || '/' || name) FROM (
    SELECT path,
        row_number() OVER (PARTITION BY name ORDER BY path) + (name IN (SELECT id FROM files)) AS turn
    FROM places WHERE id = ''
) AS copy WHERE copy.path = places.path;
CREATE INDEX places_by_id ON places (id);

-- Where a file lay that changed so much that labels or list entries could not follow it.
CREATE TABLE replaced (fingerprint TEXT PRIMARY KEY, path BLOB NOT NULL) WITHOUT ROWID;

-- Files that belong to an original and are no items: a Live Photo's clip, the JPEG of a raw file.
CREATE TABLE companions (
    path BLOB PRIMARY KEY,
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    original INTEGER NOT NULL REFERENCES files ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX companions_by_original ON companions (original);
