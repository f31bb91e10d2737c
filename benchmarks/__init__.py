"""Each module times cotag and a peer in one run and prints Markdown tables."""
