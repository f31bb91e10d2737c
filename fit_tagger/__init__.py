"""The labels behind the tagger that ships with cotag, and the command that fits it again."""
