"""A corrector's decoding against plain greedy decoding, row by row and batched, in one precision.

python benchmarks/decoding_speed.py CORRECTOR LABELLED.jsonl[.gz] [COUNT]
"""

import sys
import time
from pathlib import Path
from unittest.mock import patch

from timing import report

from factmend.evaluation.run import spread_sample
from factmend.models import rewriter
from factmend.models.checkpoint import find_checkpoint, load_checkpoint
from factmend.models.runtime import pick_device
from factmend.readers.files import read_labelled
from factmend.text.source import Case

if __name__ == "__main__":
    model = load_checkpoint(find_checkpoint(sys.argv[1]), pick_device())
    wrong = [row for row in read_labelled(Path(sys.argv[2])) if not row.consistent]
    rows = spread_sample(wrong, int(sys.argv[3]) if sys.argv[3:] else 100)

    def decode(verify: bool, size: int) -> tuple[float, list[list[str]]]:
        started, written = time.perf_counter(), []
        with patch.object(rewriter, "can_verify", lambda _: verify):
            for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
                written += model.rewrite([Case.of(r.source, r.summary) for r in batch], [r.spans for r in batch])
        return time.perf_counter() - started, [[text.text for _, text in parts] for parts in written]

    plain_seconds, plain = decode(False, 1)
    for verify, size in ((True, len(rows)), (True, 1), (False, len(rows))):
        seconds, texts = decode(verify, size)
        same = sum(ours == theirs for ours, theirs in zip(texts, plain, strict=True))
        speed = {"rows_a_second": len(rows) / seconds, "times_faster": plain_seconds / seconds}
        report({"verified": verify, "batched": size > 1, "rows": len(rows), "same_as_plain": same, **speed})
