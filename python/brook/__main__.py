"""`python -m brook` runs the brcc that belongs to this package."""

import os
import sys

from ._compiler import BRCC


def main() -> None:
    os.execv(BRCC, [str(BRCC), *sys.argv[1:]])


if __name__ == "__main__":
    main()
