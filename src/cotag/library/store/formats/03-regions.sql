-- An item's regions, packed as `detectors.zero_shot.regions` describes. Not all models give them.
CREATE TABLE regions (
    row INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    packed BLOB NOT NULL
);

-- A change of model that was interrupted starts again, since its embeddings lack regions.
DELETE FROM staged;
ALTER TABLE staged ADD COLUMN regions BLOB NOT NULL DEFAULT x'';
