"""Train a model: python train.py model=joint_identifier data=samsum"""

import sys

from factmend.cli.app import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
