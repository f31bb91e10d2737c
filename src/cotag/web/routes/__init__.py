"""The JSON API, one subject a module. Item ids hold `/` and `#`, so they go in the query."""
