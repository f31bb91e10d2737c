"""`refine`, `evaluate`, `train` and `detect`, on arrays, frames and files."""
