"""The one binary question, and what its answer means."""

import re
from dataclasses import dataclass

from factmend.errors import InputError
from factmend.models.pretrained import Writer
from factmend.summarizing.sampling import facts
from factmend.text.source import MAX_SUMMARY_CHARACTERS
from factmend.text.spans import Evidence

Reply = str | bool | None
MIN_SHARE_OF_CLAIM_ASKED = 0.7
_AUXILIARY = re.compile(r"(?:is|are|was|were|does|do|did|has|have|had|will|would|can|could|should)\b", re.IGNORECASE)
_UNKNOWN = re.compile(
    r"(?:i )?(?:do ?n['’]?o?t know|(?:a?m |['’]m )?(?:not sure|unsure))|unknown|no idea|idk|skip|maybe|"
)
_YES = re.compile(r"(?:yes|yeah|yep|y|true|right|correct|a|1)(?:\s*[,;:.!–—-].*)?", re.IGNORECASE | re.DOTALL)
_NO = re.compile(r"(?:no|nope|n|false|wrong|b|2)(?:\s*[,;:.!–—-]+\s+(?P<correction>.*))?", re.IGNORECASE | re.DOTALL)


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
    """A yes must confirm this claim: not a part of it, not another one, and not its opposite."""
    opening = _AUXILIARY.match(question)
    if not opening or not question.endswith("?"):
        return False
    asked = len(_words(question) & _words(claim)) / len(_words(claim))
    (names, negations), (claimed, claimed_negations) = facts(question[opening.end() :]), facts(claim)
    return asked >= MIN_SHARE_OF_CLAIM_ASKED and names <= claimed and negations == claimed_negations


def write_question(claim: str, evidence: tuple[Evidence, ...], writer: Writer | None) -> Question:
    text = writer.answer(f"Rewrite the statement as a yes/no question.\n\nStatement: {claim}") if writer else None
    return Question(text if text and _asks_the_claim(text, claim) else f'Is this right? "{claim}"', claim, evidence)


def read_answer(reply: Reply) -> Answer | None:
    """Yes, no, or a correction in the user's words. None means that they do not know."""
    if reply is None or isinstance(reply, bool):
        return None if reply is None else Answer(reply)
    if not isinstance(reply, str) or len(reply) > MAX_SUMMARY_CHARACTERS:
        raise InputError(
            f"an answer is yes, no, None, or a correction of at most {MAX_SUMMARY_CHARACTERS:,} characters"
        )
    text = " ".join(reply.split())
    bare = text.strip(" .!?")
    if _UNKNOWN.fullmatch(bare.lower()):
        return None
    if _YES.fullmatch(bare) and not re.match(r"\d\S", bare):
        return Answer(True)
    if denial := _NO.fullmatch(bare):
        return Answer(False, denial["correction"] or None)
    return Answer(False, bare)
