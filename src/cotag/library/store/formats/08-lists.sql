-- A list exists whether or not it has entries.
CREATE TABLE lists (name TEXT PRIMARY KEY);
INSERT INTO lists SELECT list FROM collected GROUP BY list ORDER BY min(position);

-- An entry keeps its number for good, wherever `position` puts it in its list.
ALTER TABLE collected RENAME COLUMN position TO entry;
ALTER TABLE collected ADD COLUMN position INTEGER NOT NULL DEFAULT 0;
UPDATE collected SET position = entry;
-- A time in the item that was collected, whose id and picture stand for the entry.
ALTER TABLE collected ADD COLUMN moment REAL;
ALTER TABLE collected ADD COLUMN trimmed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX collected_by_list ON collected (list, position);
CREATE INDEX collected_by_fingerprint ON collected (fingerprint);
