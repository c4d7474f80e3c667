"""Builds the EitherOr benchmark: python data_prep/either_or.py output=DIR"""

import sys

from factmend.cli.app import main

if __name__ == "__main__":
    main(["either-or", *sys.argv[1:]])
