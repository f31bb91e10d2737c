"""Refining anyone's score table: in memory, streamed from Parquet, or on Dask."""
