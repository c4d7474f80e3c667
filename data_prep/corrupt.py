"""Write corrupted copies of a corpus: python data_prep/corrupt.py data=samsum"""

import sys

from factmend.cli.app import main

if __name__ == "__main__":
    main(["prepare", *sys.argv[1:]])
