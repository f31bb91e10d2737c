-- How a video is stored, as JSON: frame size, pixel shape, fields, sound and the timecode's rate.
ALTER TABLE files ADD COLUMN format TEXT;

-- What a file and its sidecars say. `record` is all of it, as JSON; the rest serves the filters.
CREATE TABLE metadata (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    rating INTEGER,
    camera TEXT,
    place TEXT,
    camera_words TEXT NOT NULL,
    place_words TEXT NOT NULL,
    record TEXT NOT NULL
);

-- What a file holds, as XMP in zlib and its keywords in JSON, so that an export opens no media.
CREATE TABLE sidecar_templates (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    document BLOB NOT NULL,
    lists TEXT NOT NULL
);

-- The first release did not mark the tags that it exported, so these files' sidecars may hold some.
INSERT INTO settings SELECT 'first_release_files', ifnull(max(number), 0) FROM files;
