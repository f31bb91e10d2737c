"""The default method: it uses context where that helps, and otherwise leaves scores alone."""
