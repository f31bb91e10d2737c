"""`python -m cotag`, the same as the `cotag` command."""

from cotag.cli.app import main

if __name__ == "__main__":
    main()
