"""The JSON API, one subject a module. ItemOut ids hold `/` and `#`, so they go in the query."""
