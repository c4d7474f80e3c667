"""The one binary question, and what its answer means."""

import re
from dataclasses import dataclass

from factmend.errors import InputError
from factmend.models.pretrained import Writer
from factmend.summarizing.gate import MIN_CLAIM_WORDS
from factmend.summarizing.sampling import facts
from factmend.text.source import MAX_SUMMARY_CHARACTERS
from factmend.text.spans import Evidence

Reply = str | bool | None
MIN_SHARE_OF_CLAIM_ASKED = 0.7
MAX_VERDICT_WORDS = 6
_AUXILIARY = re.compile(r"(?:is|are|was|were|does|do|did|has|have|had|will|would|can|could|should)\b", re.IGNORECASE)
_UNKNOWN = re.compile(
    r"(?:sorry,? )?(?:i(?:['’]?m| am| have)? )?(?:really )?"
    r"(?:(?:do ?n['’]?o?t|can ?n?['’]?o?t) (?:know|remember|tell|say)|not sure|unsure|no idea|no clue|dunno|idk)\b.*"
    r"|unknown|skip|maybe|[a-mo-xz]|"
)
_YES = "yes|yeah|yep|y|true|right|correct|ok|okay|sure|exactly"
_NO = r"no|nope|nah|n|false|wrong|incorrect|not|never|\w+n't|(?:is|was|did|does)nt"
_FILLER = (
    "it|that|this|he|she|they|s|is|was|are|were|did|does|do|will|has|really|quite|at|all|of|course|way|thanks|sorry"
)
_ONLY_A_VERDICT = re.compile(rf"(?=.*\b(?:{_YES}|{_NO}|is|was|course)\b)(?:(?:{_YES}|{_NO}|{_FILLER})\b\W*)+")
_AGREEMENT = re.compile(rf"(?:{_YES})\s*[,;:.!–—-](?!.*\b(?:but|except|although)\b)")
_PREAMBLE = re.compile(
    rf"^(?:(?:{_YES})\W+but |(?:no|nope|nah|wrong)(?:\s*[,;:.!–—-]+\s*| (?=it|that)))", re.IGNORECASE
)
_LEAD_IN = re.compile(r"^(?:it|that|this)(?:['’]s| is| was| should be) ", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    text: str
    claim: str
    evidence: tuple[Evidence, ...]
    options: tuple[str, str] = ("yes", "no")

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Answer:
    claim_is_right: bool
    correction: str | None = None  # what the user says is true instead


def _words(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"\w+", text.lower())}


def _asks_the_claim(question: str, claim: str) -> bool:
    """A yes must confirm this claim: not a part of it, not more than it, and not its opposite."""
    opening = _AUXILIARY.match(question)
    if not opening or not question.endswith("?"):
        return False
    asked, claimed = _words(question[opening.end() :]), _words(claim)
    covers_it = len(asked) >= MIN_SHARE_OF_CLAIM_ASKED * len(claimed)
    return covers_it and asked <= claimed and facts(question)[1] == facts(claim)[1]


def write_question(claim: str, evidence: tuple[Evidence, ...], writer: Writer | None) -> Question:
    text = writer.answer(f'Generate a question for the answer "yes".\nContext: {claim}') if writer else None
    return Question(text if text and _asks_the_claim(text, claim) else f'Is this right? "{claim}"', claim, evidence)


def read_answer(reply: Reply) -> Answer | None:
    """Yes, no, or a correction in the user's words. None means that they do not know."""
    if reply is None or isinstance(reply, bool):
        return None if reply is None else Answer(reply)
    if not isinstance(reply, str) or len(reply) > MAX_SUMMARY_CHARACTERS:
        raise InputError(
            f"an answer is yes, no, None, or a correction of at most {MAX_SUMMARY_CHARACTERS:,} characters"
        )
    text = " ".join(reply.split()).strip(" .!?")
    plain = text.lower().replace("’", "'")
    if _UNKNOWN.fullmatch(plain):
        return None
    if len(plain.split()) <= MAX_VERDICT_WORDS and _ONLY_A_VERDICT.fullmatch(plain):
        return Answer(claim_is_right=not re.search(rf"\b(?:{_NO})\b", plain))
    if _AGREEMENT.match(plain):
        return Answer(True)
    correction = _PREAMBLE.sub("", text)
    detail = _LEAD_IN.sub("", correction)
    return Answer(False, detail if len(detail.split()) < MIN_CLAIM_WORDS else correction)
