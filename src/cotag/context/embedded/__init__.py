"""`auto` for embeddings: any concept, known or new, becomes one linear function of an item.

A table has its columns once and for all. A library must refine a query that nobody foresaw, at
the cost of one pass over its embeddings, so here the same steps act on directions instead.
"""
