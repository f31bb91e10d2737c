-- Whether a running `cotag serve` indexes a folder's new files by itself.
ALTER TABLE folders ADD COLUMN watched INTEGER NOT NULL DEFAULT 0;
