"""`python -m skiff` is the `skiff` command."""

import sys

from skiff._cli import main

sys.exit(main())
