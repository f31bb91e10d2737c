"""The command line: parse, call, show. Heavy imports stay inside the commands."""
