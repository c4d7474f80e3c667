"""Chooses the passages of a long source that matter to some claims."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import nlargest
from itertools import chain, zip_longest

from factmend.text.source import Source

HITS_PER_CLAIM = 32
REACH = 12  # passages: a reply such as "No." shares no word with the claim
DIALOGUE_DECAY, PROSE_DECAY = 0.8, 0.3  # of a hit's pull, for each passage further away
RIVAL_SHARE = 0.85  # of what the best scene has
SAID_SHARE = 0.5


def _ranking(source: Source, claim: str) -> list[int]:
    """Passages by their own match with the claim and that of their neighbours."""
    hits = nlargest(HITS_PER_CLAIM, source.index.scores(claim).items(), key=lambda hit: hit[1])
    decay = DIALOGUE_DECAY if source.speakers else PROSE_DECAY
    pull: dict[int, float] = defaultdict(float)
    for hit, score in hits:
        pull[hit] += score**2
        for index in range(max(hit - REACH, 0), min(hit + REACH + 1, len(source.passages))):
            pull[index] += score**2 * decay ** abs(index - hit)
    return sorted(pull, key=lambda index: (-pull[index], index))


def _scenes_meant(source: Source, claims: Sequence[str]) -> list[int]:
    """The scene with most of the claims' words, any that has more of one claim's, and those who are named beside it."""
    overall = source.scene_index.coverage(" ".join(claims))
    if len(source.scenes) == 1 or not overall:
        return []
    best = max(overall, key=overall.__getitem__)
    meant = {scene for scene, share in overall.items() if share >= RIVAL_SHARE * overall[best]}
    for shares in map(source.scene_index.coverage, claims):
        meant |= {scene for scene, share in shares.items() if share > max(shares.get(best, 0), SAID_SHARE)}
    words = set(re.findall(r"#?\w+#?", " ".join(claims).lower()))
    named = {speaker for speaker in source.speakers if speaker.split()[0].lower() in words}
    for scene in {best - 1, best + 1} & overall.keys():
        meant |= {scene for index in source.scenes[scene] if source.passages[index].speaker in named}
    return [index for scene in meant for index in source.scenes[scene]]


def choose_passages(source: Source, lengths: Sequence[int], claims: Sequence[str], budget: int) -> set[int]:
    """Whole scenes if they fit. If not, each claim in turn takes its next best passage until the budget is spent."""
    scenes = _scenes_meant(source, claims)
    if scenes and sum(lengths[index] + 1 for index in scenes) <= budget:
        return set(scenes)
    in_turn = chain.from_iterable(zip_longest(*(_ranking(source, claim) for claim in claims)))
    chosen: set[int] = set()
    for index in chain(in_turn, range(len(lengths))):
        if index is not None and index not in chosen and (lengths[index] <= budget or not chosen):
            chosen.add(index)
            budget -= lengths[index] + 1
        if budget < 4:
            break
    return chosen


def is_said_elsewhere(text: str, source: Source, read: Collection[int] | None) -> bool:
    """Whether a passage that was not read has most of these words, and so might support them."""
    if read is None:
        return False
    return any(share > SAID_SHARE and index not in read for index, share in source.index.coverage(text).items())
