"""The library: its store, the indexing pipeline, scores, labels and search."""
