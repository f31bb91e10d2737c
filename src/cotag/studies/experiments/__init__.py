"""One experiment a module, each with a `TITLE` and a function `run`."""
