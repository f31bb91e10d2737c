"""One module for each kind of evidence in a file, behind one protocol."""
