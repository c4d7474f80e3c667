"""Fits a case to a model's window: all of the summary is covered, and the source is searched for what matters to it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from factmend.text.excerpts import choose_passages
from factmend.text.sentences import split_sentences
from factmend.text.source import Case, Source
from factmend.text.spans import Span

CountTokens = Callable[[list[str]], list[int]]


@dataclass(frozen=True)
class Window:
    source: Source
    part: Span  # of the summary
    passages: frozenset[int] | None = None  # where the source is an excerpt, those that it holds

    @property
    def has_whole_source(self) -> bool:
        return self.passages is None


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


def plan_windows(case: Case, count: CountTokens, max_tokens: int, max_summary_tokens: int) -> list[Window]:
    source_length, summary_length = count([case.source.text, case.summary])
    if summary_length <= max_summary_tokens and source_length + summary_length <= max_tokens:
        return [Window(case.source, Span(0, len(case.summary), case.summary))]

    sentences, sizes = zip(*_pieces(case.summary, count, max_summary_tokens, len(case.summary)), strict=True)
    passage_lengths = count([str(passage) for passage in case.source.passages])
    windows = []
    for run in pack([size + 1 for size in sizes], max_summary_tokens):
        start, end = sentences[run[0]].start, sentences[run[-1]].end
        room = max_tokens - sum(sizes[index] + 1 for index in run)
        claims = [sentences[index].text for index in run]
        part = Span(start, end, case.summary[start:end])
        if source_length <= room:
            windows.append(Window(case.source, part))
        else:
            chosen = choose_passages(case.source, passage_lengths, claims, room)
            windows.append(Window(case.source.excerpt(chosen), part, frozenset(chosen)))
    return windows
