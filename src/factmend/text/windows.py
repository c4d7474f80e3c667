"""Fits a case to a model's window: all of the summary is covered, and the source is searched for what matters to it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain, zip_longest

from factmend.text.sentences import split_sentences
from factmend.text.source import Case, Source
from factmend.text.spans import Span

CountTokens = Callable[[list[str]], list[int]]
HITS_PER_CLAIM = 64
NEIGHBOUR_WEIGHTS = (1.0, 0.4, 0.25, 0.15)  # by distance: a reply such as "No." shares no word with the claim


@dataclass(frozen=True)
class Window:
    source: Source
    part: Span  # of the summary
    has_whole_source: bool


def pack(lengths: Sequence[int], budget: int) -> list[range]:
    """Consecutive runs of items that stay within the budget. An item larger than it stands alone."""
    runs = []
    start = used = 0
    for index, length in enumerate(lengths):
        if index > start and used + length > budget:
            runs.append(range(start, index))
            start, used = index, 0
        used += length
    return [*runs, range(start, len(lengths))]


def _pieces(text: str, count: CountTokens, budget: int, max_characters: int) -> Iterator[tuple[Span, int]]:
    sentences = split_sentences(text, max_characters)
    for sentence, length in zip(sentences, count([sentence.text for sentence in sentences]), strict=True):
        if length <= budget or len(sentence.text) == 1:
            yield sentence, length
        else:
            smaller = _pieces(sentence.text, count, budget, len(sentence.text) * 2 // 3)
            yield from ((piece.shifted(sentence.start), size) for piece, size in smaller)


def _ranking(source: Source, claim: str) -> list[int]:
    spread: dict[int, float] = defaultdict(float)
    for index, score in nlargest(HITS_PER_CLAIM, source.index.scores(claim).items(), key=lambda hit: hit[1]):
        for distance, weight in enumerate(NEIGHBOUR_WEIGHTS):
            for neighbour in (index - distance, index + distance):
                spread[neighbour] = max(spread[neighbour], weight * score)
    return sorted((i for i in spread if 0 <= i < len(source.passages)), key=lambda i: (-spread[i], i))


def _search(source: Source, lengths: Sequence[int], claims: Sequence[str], budget: int) -> Source:
    """Each claim in turn takes its next best passage, until the budget is spent."""
    in_turn = chain.from_iterable(zip_longest(*(_ranking(source, claim) for claim in claims)))
    chosen: set[int] = set()
    for index in chain(in_turn, range(len(lengths))):
        if index is None or index in chosen:
            continue
        if lengths[index] <= budget or not chosen:
            chosen.add(index)
            budget -= lengths[index] + 1
        if budget < 4:
            break
    return source.excerpt(chosen)


def plan_windows(case: Case, count: CountTokens, max_tokens: int, max_summary_tokens: int) -> list[Window]:
    source_length, summary_length = count([case.source.text, case.summary])
    if summary_length <= max_summary_tokens and source_length + summary_length <= max_tokens:
        return [Window(case.source, Span(0, len(case.summary), case.summary), True)]

    sentences, sizes = zip(*_pieces(case.summary, count, max_summary_tokens, len(case.summary)), strict=True)
    passage_lengths = count([str(passage) for passage in case.source.passages])
    windows = []
    for run in pack([size + 1 for size in sizes], max_summary_tokens):
        start, end = sentences[run[0]].start, sentences[run[-1]].end
        room = max_tokens - sum(sizes[index] + 1 for index in run)
        claims = [sentences[index].text for index in run]
        source = case.source if source_length <= room else _search(case.source, passage_lengths, claims, room)
        windows.append(Window(source, Span(start, end, case.summary[start:end]), source is case.source))
    return windows
