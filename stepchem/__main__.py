"""`python -m stepchem` is the `stepchem` command."""

import sys

from stepchem.cli import main

if __name__ == "__main__":
    sys.exit(main())
