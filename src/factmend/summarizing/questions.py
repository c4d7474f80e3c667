"""The one question, and what its answer means."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from factmend.errors import InputError
from factmend.models.pretrained import Writer
from factmend.summarizing.gate import MIN_CLAIM_WORDS
from factmend.summarizing.sampling import facts
from factmend.text.diff import edits_between
from factmend.text.source import MAX_SUMMARY_CHARACTERS
from factmend.text.spans import Evidence, Span, apply_edits

Reply = str | bool | None
MIN_SHARE_OF_CLAIM_ASKED = 0.7
MAX_VERDICT_WORDS = 6
MAX_OPTION_WORDS = 4
_PLURAL_VERB = re.compile(r" (?:and|are|were|have|do)\b|['’,]")
_ORDINALS = (re.compile(r"a|(?:the )?(?:first|former)(?: one)?"), re.compile(r"b|(?:the )?(?:second|latter)(?: one)?"))
_AUXILIARY = re.compile(r"(?:is|are|was|were|does|do|did|has|have|had|will|would|can|could|should)\b", re.IGNORECASE)
_UNKNOWN = re.compile(
    r"(?:sorry,? )?(?:i(?:['’]?m| am| have)? )?(?:really )?"
    r"(?:(?:do ?n['’]?o?t|can ?n?['’]?o?t) (?:know|remember|tell|say)|not sure|unsure|no idea|no clue|dunno|idk)\b.*"
    r"|unknown|skip|maybe|[a-mo-xz]|"
)
_YES = "yes|yeah|yep|y|true|right|correct|ok|okay|sure|exactly"
_NO = r"no|nope|nah|n|neither|false|wrong|incorrect|not|never|\w+n't|(?:is|was|did|does)nt"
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
    options: tuple[str, str] = ("yes", "no")  # the first is what the summary says
    span: Span | None = None  # the words of the claim that the options stand for; none if it is asked as a whole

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


def rival_wordings(claim: str, sentences: Iterable[str]) -> list[Span]:
    """Where another sample says the same thing of another name or number."""
    rivals = []
    for sentence in sentences:
        edits = [edit for edit, _ in edits_between(claim, sentence)]
        swaps = [edit for edit in edits if facts(edit.text)[0] and facts(edit.replacement or "")[0]]
        if len(swaps) == 1 and sum(len(edit.text) for edit in edits) <= len(claim) / 2:
            rivals += swaps
    return rivals


def is_choice(edit: Span) -> bool:
    """Whether the two wordings are short, and really differ."""
    first, second = (set(re.findall(r"\w+", text.lower())) for text in (edit.text, edit.replacement or ""))
    return max(len(first), len(second)) <= MAX_OPTION_WORDS and bool(first - second and second - first)


def write_choice(claim: str, edit: Span, evidence: tuple[Evidence, ...], people: Sequence[str]) -> Question:
    options, rest = (edit.text.strip(), (edit.replacement or "").strip()), claim[edit.end :]
    names = {name for person in people for name in (person, person.split()[0])}
    either = "{} or {}?".format(*options)
    if edit.start == 0 and names.issuperset(options) and not _PLURAL_VERB.match(rest):
        text = f"Who{rest.rstrip('.!')}: {either}"
    else:
        text = f'"{apply_edits(claim, [replace(edit, replacement="___")])}" Which is right: {either}'
    return Question(text, claim, evidence, options, Span(edit.start, edit.end, edit.text))


def _chosen(text: str, options: tuple[str, str]) -> Answer | None:
    said = _LEAD_IN.sub("", text).casefold().strip("\"'“” ")
    named = [said == option.casefold().strip(".") for option in options]
    for first, second in (named, [bool(ordinal.fullmatch(said)) for ordinal in _ORDINALS]):
        if first or second:
            return Answer(True) if first else Answer(False, options[1])
    return None


def read_answer(reply: Reply, question: Question | None = None) -> Answer | None:
    """An option, yes, no, or a correction in the user's words. None means that they do not know."""
    if reply is None or isinstance(reply, bool):
        return None if reply is None else Answer(reply)
    if not isinstance(reply, str) or len(reply) > MAX_SUMMARY_CHARACTERS:
        raise InputError(
            f"an answer is yes, no, None, or a correction of at most {MAX_SUMMARY_CHARACTERS:,} characters"
        )
    text = " ".join(reply.split()).strip(" .!?")
    plain = text.lower().replace("’", "'")
    if question and question.span and (chosen := _chosen(_PREAMBLE.sub("", text), question.options)):
        return chosen
    if _UNKNOWN.fullmatch(plain):
        return None
    if len(plain.split()) <= MAX_VERDICT_WORDS and _ONLY_A_VERDICT.fullmatch(plain):
        return Answer(claim_is_right=not re.search(rf"\b(?:{_NO})\b", plain))
    if _AGREEMENT.match(plain):
        return Answer(True)
    correction = _PREAMBLE.sub("", text)
    detail = _LEAD_IN.sub("", correction)
    return Answer(False, detail if len(detail.split()) < MIN_CLAIM_WORDS else correction)
