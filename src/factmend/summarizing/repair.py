"""Stage 3: repairs of the sentence that was asked about, and the rule for keeping one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from factmend.models.pretrained import Writer
from factmend.summarizing.gate import MIN_CLAIM_WORDS, Hotspot
from factmend.summarizing.questions import Answer
from factmend.summarizing.settings import SummarizerSettings
from factmend.summarizing.support import Support, claims_of

SAME_TOPIC, SAME_CLAIM = 0.5, 0.8  # cosines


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


def user_sentence(claim: str, correction: str, load_writer: Callable[[], Writer]) -> str | None:
    """The user's correction as a sentence: their own, or the claim rewritten around their few words."""
    if len(correction.split()) >= MIN_CLAIM_WORDS:
        return _as_sentence(correction)
    prompt = f'Sentence: {claim}\n\nOne detail is wrong, and should be "{correction}". Write the corrected sentence.'
    reply = load_writer().answer(prompt) or ""
    takes_it_up = correction.lower() in reply.lower() and len(reply.split()) >= MIN_CLAIM_WORDS
    return _as_sentence(reply) if takes_it_up and reply.rstrip(".") != claim.rstrip(".") else None


def alternatives(hotspot: Hotspot, samples: Sequence[str], support: Support, writer: Writer) -> list[str]:
    """Sentences on the denied claim's topic that neither say it again nor repeat the rest of the summary."""
    claim, evidence = hotspot.claim.text, support.evidence(hotspot.claim.text, 3)
    passages = "\n".join(map(str, evidence))
    rewritten = writer.answer(f"{passages}\n\nThis sentence about the text is wrong: {claim}\nWrite a correct one.")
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
    verdicts = support.entail([(text, claim) for text in related])
    return [text for text, verdict in zip(related, verdicts, strict=True) if verdict.entailment < 0.5]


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
    hotspot: Hotspot, answer: Answer, samples: Sequence[str], support: Support, load_writer: Callable[[], Writer]
) -> list[str]:
    """Record the answer as evidence, and return what could stand in the claim's place."""
    claim = hotspot.claim.text
    stated = user_sentence(claim, answer.correction, load_writer) if answer.correction else None
    if answer.claim_is_right or stated == claim:
        support.accept(claim)
        return [claim]
    support.deny(claim)
    if stated:
        support.accept(stated)
        return [stated]
    offered = alternatives(hotspot, samples, support, load_writer())
    # Where the user named the truth, a sentence without it could contradict them.
    return [*(text for text in offered if (answer.correction or "").lower() in text.lower()), ""]
