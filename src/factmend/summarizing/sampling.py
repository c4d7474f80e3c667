"""Stage 0: sample summaries, score them by log-probability, and merge those that say the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from factmend.models.generation import Generated
from factmend.models.pretrained import Embedder, Writer
from factmend.models.sampling import Sampling
from factmend.summarizing.settings import SummarizerSettings
from factmend.text.sentences import split_sentences
from factmend.text.source import Source
from factmend.text.windows import pack

_FACT = re.compile(r"#?\b[A-Z]\w*|\d+(?:[.,:]\d+)*|(?i:\b(?:two|three|four|five|six|seven|eight|nine|ten)\b)")
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|nobody|nothing|neither|without)\b|n['’]t\b", re.IGNORECASE)
_OPENERS = {"A", "An", "The", "He", "She", "It", "They"}


@dataclass
class Candidate:
    text: str
    log_probability: float  # the mean over its tokens
    copies: int = 1  # how many samples it stands for


def facts(text: str) -> tuple[set[str], int]:
    """The names and numbers in a text, and how many negations it has."""
    return set(_FACT.findall(text)) - _OPENERS, len(_NEGATION.findall(text))


def split_source(source: Source, writer: Writer, prompt: str) -> list[Source]:
    """Consecutive parts of about one size that each fit the writer's window."""
    whole, around = writer.count([source.text, prompt])
    room = writer.window - around - 2
    if whole <= room:
        return [source]
    lengths = [length + 1 for length in writer.count([str(passage) for passage in source.passages])]
    even_share = sum(lengths) // len(pack(lengths, room)) + max(lengths)
    return [source.excerpt(run) for run in pack(lengths, min(room, even_share))]


def _candidate(generated: Generated) -> Candidate | None:
    """A sample that the length limit cut keeps only its whole sentences."""
    sentences = split_sentences(generated.text)
    whole = sentences if generated.finished else sentences[:-1]
    text = generated.text[: whole[-1].end].strip() if whole else ""
    return Candidate(text, generated.mean_log_probability) if any(map(str.isalnum, text)) else None


def draw(writer: Writer, prompt: str, count: int, settings: SummarizerSettings) -> tuple[list[str], list[Candidate]]:
    """The greedy summary, if it is usable, and up to `count` nucleus samples."""
    sampling = Sampling(
        count, **settings.model_dump(include={"temperature", "top_p", "min_tokens", "max_tokens", "seed"})
    )
    greedy, *samples = map(_candidate, writer.sample(prompt, sampling))
    return [greedy.text] if greedy else [], list(filter(None, samples))


def deduplicate(samples: Sequence[Candidate], embed: Embedder, settings: SummarizerSettings) -> list[Candidate]:
    """Take samples in turn until enough are distinct. Of two that say the same, the likelier stands for both."""
    vectors = embed([sample.text for sample in samples]) if samples else torch.empty(0)
    pool: list[tuple[Candidate, torch.Tensor]] = []
    for sample, vector in zip(samples, vectors, strict=True):
        if len(pool) == settings.samples:
            break
        for index, (kept, kept_vector) in enumerate(pool):
            same_facts = not settings.compare_facts or facts(kept.text) == facts(sample.text)
            if same_facts and float(vector @ kept_vector) >= settings.duplicate_similarity:
                best, best_vector = (sample, vector) if sample.log_probability > kept.log_probability else pool[index]
                pool[index] = Candidate(best.text, best.log_probability, kept.copies + 1), best_vector
                break
        else:
            pool.append((sample, vector))
    return [candidate for candidate, _ in pool]
