-- How users spelled the names that labels are stored under.
CREATE TABLE spellings (key TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO spellings SELECT key, name FROM taught;

-- Each batch that taught a concept, or with a NULL name gave it up. The latest counts.
CREATE TABLE teachings (
    key TEXT NOT NULL,
    name TEXT,
    batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE
);
-- Until now a correction made a concept too. Its labels stay, and correct that search.
INSERT INTO teachings
SELECT key, name, number FROM taught JOIN batches ON source != 'correction' AND number > 0
WHERE number = taught.batch OR EXISTS (SELECT 1 FROM labels WHERE concept = key AND batch = number)
ORDER BY number, taught.rowid;
DROP TABLE taught;
INSERT INTO revisions VALUES ('lexicon', 1) ON CONFLICT DO UPDATE SET count = count + 1;
