"""The first extractor: a file's items, with their thumbnails and embeddings."""
