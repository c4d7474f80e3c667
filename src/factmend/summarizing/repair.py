"""Stage 3: repairs of the sentence that was asked about, and the rule for keeping one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch

from factmend.models.pretrained import Writer
from factmend.summarizing.gate import MIN_CLAIM_WORDS, Hotspot
from factmend.summarizing.questions import Answer, Question
from factmend.summarizing.settings import SummarizerSettings
from factmend.summarizing.support import Support, claims_of
from factmend.text.spans import Span, apply_edits
from factmend.text.words import split_words

SAME_TOPIC, SAME_CLAIM = 0.6, 0.8  # cosines
MIN_SUPPORT = 0.5
_NUMBER = re.compile(r"(?<!\w)\d+(?:[.,:]\d+)*(?: (?:thousand|million|billion)| ?[ap]m\b)?")
_NAME = re.compile(r"#\w+#|\b(?!(?:The|An?)\b)[A-Z]\w*(?: [A-Z]\w+)*")


@dataclass(frozen=True)
class Repair:
    sentence: str  # in place of the claim; empty if the claim is dropped
    text: str
    gain: float
    preservation: float
    length_ratio: float
    rejected_for: tuple[str, ...]


def with_sentence(hotspot: Hotspot, sentence: str) -> str:
    before, after = hotspot.summary[: hotspot.claim.start], hotspot.summary[hotspot.claim.end :]
    return (before + sentence + (after if sentence else after.lstrip())).strip()


def _as_sentence(text: str) -> str:
    return text[0].upper() + text[1:] + ("" if text[-1] in ".!?\"'”’" else ".")


def _is_like(correction: str, wrong: str) -> bool:
    """Whether a few words could stand for the wrong ones: a number only for a number."""
    return len(correction.split()) <= len(wrong.split()) + 1 and correction[0].isdigit() == wrong[0].isdigit()


def _places_for(correction: str, claim: str) -> list[Span]:
    """Where a few words could go: a number takes a number's place, and a name a name's."""
    shape = _NUMBER if correction[0].isdigit() else _NAME if correction[0].isupper() else None
    if shape and (places := [Span(*match.span(), match[0]) for match in shape.finditer(claim)]):
        return places
    words = [word for word in split_words(claim) if word.text[0].isalnum()]
    runs = (run for size in {1, len(correction.split())} for run in zip(words, words[size - 1 :], strict=False))
    return [Span(first.start, last.end, claim[first.start : last.end]) for first, last in runs]


def user_sentence(question: Question, correction: str, support: Support) -> str:
    """The user's correction as a sentence: their own, or the claim with their few words where they fit best."""
    claim, span = question.claim, question.span
    if span and (correction in question.options or _is_like(correction, span.text)):
        unit = claim[span.end :].split()[:1]  # "4 million" for the "7" of "7 million" does not double the unit
        correction = correction.removesuffix(f" {unit[0].rstrip('.,')}") if unit else correction
        return _as_sentence(apply_edits(claim, [replace(span, replacement=correction)]))
    if len(correction.split()) >= MIN_CLAIM_WORDS or not (places := _places_for(correction, claim)):
        return _as_sentence(correction)
    if len(correction.split()) == 1 and _NUMBER.fullmatch(correction):  # "3" for "5 million" leaves the unit
        places = [replace(place, end=place.start + len(place.text.split()[0])) for place in places]
    sentences = [apply_edits(claim, [replace(place, replacement=correction)]) for place in places]
    likeness = support.embed([place.text for place in places]) @ support.embed([correction])[0]
    fits = likeness + torch.tensor(support.of_claims(sentences))
    return _as_sentence(sentences[int(fits.argmax())])


def alternatives(hotspot: Hotspot, samples: Sequence[str], support: Support, writer: Writer | None) -> list[str]:
    """Supported sentences on the denied claim's topic that neither say it again nor repeat the rest of the summary."""
    claim, evidence = hotspot.claim.text, support.evidence(hotspot.claim.text, 3)
    passages = "\n".join(map(str, evidence))
    instruction = f"{passages}\n\nThis sentence about the text is wrong: {claim}\nWrite a correct one."
    rewritten = writer.answer(instruction) if writer else None
    quoted = [] if support.source.speakers else [evidence[0].text]
    offered = [*claims_of(rewritten or ""), *quoted, *(sentence for text in samples for sentence in claims_of(text))]
    offered = [text for text in dict.fromkeys(offered) if text != claim and len(text.split()) >= MIN_CLAIM_WORDS]
    if not offered:
        return []
    cosines = support.embed(offered) @ support.embed([claim, *claims_of(with_sentence(hotspot, ""))]).T
    related = [
        text
        for text, (to_claim, *to_rest) in zip(offered, cosines.tolist(), strict=True)
        if to_claim >= SAME_TOPIC and max(to_rest, default=0) < SAME_CLAIM
    ]
    judged = zip(related, support.of_claims(related), support.entail([(text, claim) for text in related]), strict=True)
    return [text for text, score, repeats in judged if score >= MIN_SUPPORT > repeats.entailment]


def judge_repairs(
    hotspot: Hotspot, sentences: Sequence[str], direct: str, support: Support, settings: SummarizerSettings
) -> list[Repair]:
    """The keep rule for each sentence in the claim's place, best first, measured against the direct summary."""
    texts = {sentence: text for sentence in sentences if (text := with_sentence(hotspot, sentence))}
    baseline, *scores = support.of_summaries([direct, *texts.values()], settings.contradiction_weight)
    original, *vectors = support.embed([direct, *texts.values()])
    shortest, longest = settings.length_ratio
    repairs = []
    for (sentence, text), score, vector in zip(texts.items(), scores, vectors, strict=True):
        gain, preservation, ratio = score - baseline, float(vector @ original), len(text.split()) / len(direct.split())
        passes = {
            "gain": gain >= settings.min_gain,
            "preservation": preservation > settings.min_preservation,
            "length": shortest <= ratio <= longest,
        }
        repairs.append(Repair(sentence, text, gain, preservation, ratio, tuple(n for n in passes if not passes[n])))
    return sorted(repairs, key=lambda repair: -repair.gain)


def propose(
    hotspot: Hotspot,
    question: Question,
    answer: Answer,
    samples: Sequence[str],
    support: Support,
    writer: Callable[[], Writer] | None,
) -> list[str]:
    """Record the answer as evidence, and return what could stand in the claim's place."""
    claim = hotspot.claim.text
    stated = user_sentence(question, answer.correction, support) if answer.correction else None
    if answer.claim_is_right or stated == claim:
        support.accept(claim)
        return [claim]
    support.deny(claim)
    if stated:
        support.accept(stated)
        return [stated]
    offered = alternatives(hotspot, samples, support, writer() if writer else None)
    if question.span:  # "neither" denies the other option too
        offered = [text for text in offered if text != user_sentence(question, question.options[1], support)]
    return [*offered, ""]
