-- Which version of which extractor has seen which file.
CREATE TABLE extractions (
    extractor TEXT NOT NULL,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    version INTEGER NOT NULL,
    -- The state of all else that the extractor read, such as a sidecar.
    stamp TEXT NOT NULL DEFAULT '',
    -- The seconds that an unfinished extraction has covered; NULL once it is finished.
    resume_at REAL,
    failure TEXT,
    PRIMARY KEY (extractor, file)
) WITHOUT ROWID;
CREATE INDEX extractions_by_file ON extractions (file);
INSERT INTO extractions (extractor, file, version) SELECT 'pictures', number, 1 FROM files;

-- The folders given to `index`, each with a JSON list of the patterns to leave out.
CREATE TABLE folders (path BLOB PRIMARY KEY, exclude TEXT NOT NULL DEFAULT '[]') WITHOUT ROWID;
-- A place's name is its path under such a folder, unless the file was given by itself.
INSERT OR IGNORE INTO folders (path)
SELECT substr(path, 1, length(path) - length(CAST(name AS BLOB)) - 1) FROM places
WHERE instr(name, '/') AND replace(CAST(substr(path, -length(CAST(name AS BLOB))) AS TEXT), '\', '/') = name;
