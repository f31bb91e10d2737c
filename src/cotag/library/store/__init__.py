"""The database and the files derived from it. No other package runs SQL."""
