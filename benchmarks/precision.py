"""How the path for processors without bf16 compares with the bf16 one. It needs a processor that has bf16.

python benchmarks/precision.py ROWS.jsonl[.gz] [COUNT]
"""

import sys
import time
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from timing import report

from factmend import Mender
from factmend.models import runtime
from factmend.readers.files import read_rows

if __name__ == "__main__":
    rows = list(islice(read_rows(Path(sys.argv[1])), int(sys.argv[2]) if sys.argv[2:] else 300))
    verdicts = []
    for bf16 in (True, False):
        with patch.object(runtime, "has_bf16", lambda _, bf16=bf16: bf16):
            mender = Mender.load(device="cpu")
        started = time.perf_counter()
        verdicts.append([result.consistent for result in mender.fix_many(rows)])
        same = 100 * sum(a == b for a, b in zip(verdicts[0], verdicts[-1], strict=True)) / len(rows)
        report({"bf16": bf16, "rows_a_second": len(rows) / (time.perf_counter() - started), "same_verdicts": same})
