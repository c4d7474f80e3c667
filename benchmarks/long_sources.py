"""What a longer source does to results and to time.

    python benchmarks/long_sources.py LABELLED.jsonl[.gz] [COUNT]

Each source is padded to ten times its length with other sources of the file, at a random place: as they are, and with
their turns given to its own speakers. Then a meeting of 2,000 and one of 20,000 words are checked against one summary
of 400 words in Markdown.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path
from random import Random

from timing import report

from factmend import Mender
from factmend.evaluation.run import spread_sample
from factmend.readers.files import read_labelled
from factmend.text.source import Source


def padded(source: Source, others: list[Source], random: Random, same_speakers: bool) -> Source:
    filler, size = [], 0
    while size < 9 * len(source.text):
        other = random.choice(others)
        if set(other.speakers).isdisjoint(source.speakers):  # or it might speak of the same people
            cast = {name: source.speakers[nth % len(source.speakers)] for nth, name in enumerate(other.speakers)}
            filler.append([replace(t, speaker=cast.get(t.speaker)) if same_speakers else t for t in other.turns])
            size += len(other.text)
    filler.insert(random.randint(0, len(filler)), list(source.turns))
    return Source.of_turns(turn for turns in filler for turn in turns)


def first_words(texts: list[str], count: int) -> list[str]:
    return [text for nth, text in enumerate(texts[:1000]) if len(" ".join(texts[:nth]).split()) < count]


if __name__ == "__main__":
    every = read_labelled(Path(sys.argv[1]))
    rows, mender = spread_sample(every, int(sys.argv[2]) if sys.argv[2:] else 200), Mender.load()
    others, sources = [Source.of(row.source) for row in every], [Source.of(row.source) for row in rows]
    plain = mender.fix_many(zip(sources, (row.summary for row in rows), strict=True))
    for same_speakers in (False, True):
        random = Random(0)
        longer = (padded(source, others, random, same_speakers) for source in sources)
        pairs = list(zip(plain, mender.fix_many(zip(longer, (row.summary for row in rows), strict=True)), strict=True))
        verdicts = 100 * sum(a.consistent != b.consistent for a, b in pairs) / len(rows)
        either = 100 * sum((a.consistent, a.corrected) != (b.consistent, b.corrected) for a, b in pairs) / len(rows)
        report({"same_speakers": same_speakers, "verdict_changed": verdicts, "verdict_or_edits_changed": either})

    summary = "## Notes\n" + "\n".join(f"- {text}" for text in first_words([row.summary for row in every], 400))
    for words in (2_000, 20_000):
        source = "\n".join(first_words([row.source for row in every], words))
        started = time.perf_counter()
        mender.fix(source, summary)
        report({"source_words": words, "seconds": time.perf_counter() - started})
