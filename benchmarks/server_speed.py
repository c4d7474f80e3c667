"""The server's throughput at 16 clients against that of bulk fixing, both with their models loaded.

python benchmarks/server_speed.py ROWS.jsonl[.gz] [COUNT]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from timing import report, serving

from factmend import Mender
from factmend.readers.files import read_rows

CLIENTS = 16

if __name__ == "__main__":
    count = int(sys.argv[2]) if sys.argv[2:] else 400
    rows = [
        {key: row[key] for key in ("id", "source", "summary")} for row in islice(read_rows(Path(sys.argv[1])), count)
    ]
    mender = Mender.load()
    started = time.perf_counter()
    expected = mender.fix_many(rows)
    bulk = len(rows) / (time.perf_counter() - started)
    with serving() as (client, _), ThreadPoolExecutor(CLIENTS) as pool:
        started = time.perf_counter()
        answers = list(pool.map(lambda row: client.post("/fix", json=row).json(), rows))
        served = len(rows) / (time.perf_counter() - started)
    pairs = list(zip(answers, expected, strict=True))
    lost = sum(answer.get("id") != result.id for answer, result in pairs)
    same = sum(answer.get("corrected") == result.corrected for answer, result in pairs)
    speeds = {"bulk_rows_a_second": bulk, "served_rows_a_second": served, "percent_of_bulk": 100 * served / bulk}
    report({"rows": len(rows), "lost": lost, "same_as_bulk": same, **speeds})
