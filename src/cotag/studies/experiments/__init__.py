"""The experiments. Each is a function from `StudyInputs` to a `Finding`, listed in `catalogue`."""
