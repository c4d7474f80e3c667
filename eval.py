"""Score a pair of models: python eval.py identifier=DIR corrector=DIR file=LABELLED.jsonl"""

import sys

from factmend.cli.app import main

if __name__ == "__main__":
    main(["eval", *sys.argv[1:]])
