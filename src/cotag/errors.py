"""The one exception that cotag raises for a fault its user can mend."""


class CotagError(ValueError):
    """Bad input or a failed step. The message says what was wrong, where, and what to do."""
